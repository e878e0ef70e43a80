#include "probes/target.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "system/process.h"
#include "util/number_list.h"
#include "util/os/files.h"

#define DELETED " (deleted)"

static void add_loaded(struct target *target, const char *path, const char *root, const char *name)
{
    *ARRAY_PUSH(&target->loaded) = (struct location){must_copy(path), must_copy(root), must_copy(name)};
}

/* map_files opens the very file that is mapped, also in a container, and after an upgrade has replaced it. */
static void list_mappings(struct target *target, int task)
{
    AUTO_FREE char *maps = must_format("/proc/%d/maps", task);
    AUTO_FREE char *root = must_format("/proc/%d/root", task);
    AUTO_FREE char *text = read_text(maps, NULL, NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        char *name = strchr(line, '/');
        char *after;
        const unsigned long start = strtoul(line, &after, 16);
        const unsigned long end = name ? strtoul(after + 1, &after, 16) : 0;
        if (!name || after[strlen(" rw")] != 'x')
            continue;
        if (ends_with(name, DELETED))
            name[strlen(name) - strlen(DELETED)] = '\0';
        AUTO_FREE char *path = must_format("/proc/%d/map_files/%lx-%lx", task, start, end);
        add_loaded(target, path, root, name);
    }
}

/* The paths in what ldd or ldconfig prints. */
static void list_libraries(word_list *paths, const char *tool, const char *argument)
{
    AUTO_WORDS word_list command = {0};
    words_add(&command, "%s", tool);
    words_add(&command, "%s", argument);
    AUTO_FREE char *said = NULL;
    if (run_program(&command, &said) != 0)
        return;
    for (char *rest = said, *line; (line = strsep(&rest, "\n"));) {
        const char *arrow = strstr(line, " => ");
        const char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
        const char *end = strstr(path, " (0x") ?: path + strlen(path);
        if (*line == '\t' && strchr(path, '/'))
            words_add(paths, "%.*s", (int)(end - path), path);
    }
}

static void list_needed(struct target *target, const char *path)
{
    AUTO_WORDS word_list paths = {0};
    words_add(&paths, "%s", path);
    list_libraries(&paths, "ldd", path);
    for (size_t at = 0; at < paths.count; at++)
        add_loaded(target, paths.items[at], "", paths.items[at]);
}

static void list_loaded(struct target *target)
{
    if (target->is_listed)
        return;
    target->is_listed = true;
    struct number_span task;
    for (const char *rest = target->tasks; rest && *rest && number_list_next(&rest, false, &task);)
        list_mappings(target, task.first);
    AUTO_WORDS word_list programs = {0};
    if (!target->tasks && target->program)
        find_programs(target->program, &programs);
    if (programs.count)
        list_needed(target, programs.items[0]);
}

static struct error *add_file(struct target *target, const struct location *location, code_file_list *files)
{
    struct stat status = {0};
    stat(location->path, &status);
    struct code_file *file = NULL;
    for (size_t at = 0; at < target->opened.count; at++)
        if (target->opened.items[at]->status.st_ino == status.st_ino &&
            target->opened.items[at]->status.st_dev == status.st_dev)
            file = target->opened.items[at];
    if (!file) {
        TRY(code_file_open(location, target->binary_cache, target->account, &file));
        *ARRAY_PUSH(&target->opened) = file;
    }
    for (size_t at = 0; at < files->count; at++)
        if (files->items[at] == file)
            return NULL;
    *ARRAY_PUSH(files) = file;
    return NULL;
}

/* A path below /proc/PID/root must not be resolved: that would lead out of the container. */
static struct error *add_path(struct target *target, const char *path, code_file_list *files)
{
    int root_length = 0;
    /* NOLINTNEXTLINE(cert-err34-c): only the length is used. */
    sscanf(path, "/proc/%*d/root%n", &root_length);
    AUTO_FREE char *root = must_format("%.*s", root_length, path);
    AUTO_FREE char *name = (root_length ? NULL : realpath(path, NULL)) ?: must_copy(path + root_length);
    return add_file(target, &(struct location){(char *)path, root, name}, files);
}

/* "libc" and "c" stand for libc.so.6 and libc-2.31.so. */
static bool stands_for(const char *word, const char *path)
{
    const char *name = base_name(path);
    if (starts_with(name, "lib") && !starts_with(word, "lib") && strcmp(name, word) != 0)
        name += strlen("lib");
    if (!starts_with(name, word))
        return false;
    const char *rest = name + strlen(word);
    return !*rest || starts_with(rest, ".so") ||
           (strstr(name, ".so") && strchr(".-", *rest) && isdigit((unsigned char)rest[1]));
}

static struct error *add_loaded_as(struct target *target, const char *word, code_file_list *files)
{
    AUTO_FREE char *resolved = realpath(word, NULL);
    list_loaded(target);
    for (const struct location *loaded = target->loaded.items; loaded < target->loaded.items + target->loaded.count;
         loaded++) {
        const bool is_path = resolved || strchr(word, '/');
        if (is_path ? strcmp(loaded->name, word) == 0 || strcmp(loaded->name, resolved ?: "") == 0
                    : stands_for(word, loaded->name))
            TRY(add_file(target, loaded, files));
    }
    return NULL;
}

/* A library that a process has yet to load. */
static struct error *add_in_roots(struct target *target, const char *path, code_file_list *files)
{
    struct number_span task;
    for (const char *rest = target->tasks; *rest && number_list_next(&rest, false, &task);) {
        AUTO_FREE char *inside = must_format("/proc/%d/root%s", task.first, path);
        if (access(inside, F_OK) == 0)
            TRY(add_path(target, inside, files));
    }
    return NULL;
}

static struct error *add_installed(struct target *target, const char *word, code_file_list *files)
{
    AUTO_WORDS word_list paths = {0};
    find_programs(word, &paths);
    if (paths.count)
        return add_path(target, paths.items[0], files);
    list_libraries(&paths, "/sbin/ldconfig", "-p");
    /* The cache also lists those of other architectures. */
    for (size_t at = 0; at < paths.count && !files->count; at++)
        if (stands_for(word, paths.items[at]))
            error_free(add_path(target, paths.items[at], files));
    return files->count ? NULL
                        : error_failed("cannot probe %s: it is no file here, no program on PATH and no library.\n"
                                       "Give the path of a program or a library.",
                                       word);
}

struct error *target_find(struct target *target, const char *word, code_file_list *files)
{
    const bool is_path = strchr(word, '/') || access(word, F_OK) == 0;
    if (target->tasks || !is_path)
        TRY(add_loaded_as(target, word, files));
    if (!files->count && target->tasks && *word == '/' && !starts_with(word, "/proc/"))
        TRY(add_in_roots(target, word, files));
    return files->count ? NULL : is_path ? add_path(target, word, files) : add_installed(target, word, files);
}

void target_libraries(struct target *target, const struct code_file *importer, code_file_list *files)
{
    list_loaded(target);
    bool is_loaded = false;
    for (size_t at = 0; at < target->loaded.count; at++)
        is_loaded |= strcmp(target->loaded.items[at].name, importer->name) == 0;
    if (!is_loaded && !target->tasks)
        list_needed(target, importer->name);
    for (size_t at = 0; at < target->loaded.count; at++)
        error_free(add_file(target, &target->loaded.items[at], files));
}

void target_free(struct target *target)
{
    for (size_t at = 0; at < target->loaded.count; at++) {
        free(target->loaded.items[at].path);
        free(target->loaded.items[at].root);
        free(target->loaded.items[at].name);
    }
    free(target->loaded.items);
    for (size_t at = 0; at < target->opened.count; at++)
        code_file_close(target->opened.items[at]);
    free(target->opened.items);
}
