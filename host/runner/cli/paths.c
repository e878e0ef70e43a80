#include "cli/paths.h"

#include <dirent.h>
#include <elf.h>
#include <fnmatch.h>
#include <link.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "input/source.h"
#include "output/output.h"
#include "output/pattern.h"
#include "system/messages.h"
#include "util/os/files.h"
#include "util/os/files_read.h"

enum { MAX_FOLDER_DEPTH = 32 };

/* It stands for the output of each plugin without an -o. Those write to it in turn. */
static const char standard_output[] = "/dev/stdout";

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* A file counts when it starts like a recording, or is named like one: then its fault is worth a message.
 * perf record renames the previous recording to NAME.old, which is seldom meant. */
static void add_folder(const char *folder, unsigned depth, struct arena *arena, string_list *recordings)
{
    AUTO_FREE struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0)
        *ARRAY_PUSH(recordings) = arena_string(arena, folder);
    for (int at = 0; at < count; at++) {
        AUTO_FREE struct dirent *entry = entries[at];
        AUTO_FREE char *path = must_format("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", entry->d_name);
        struct stat status;
        if (entry->d_name[0] == '.' || ends_with(path, ".old") || lstat(path, &status) != 0)
            continue;
        if (source_is_recording(path) || (S_ISREG(status.st_mode) && ends_with(path, ".data")))
            *ARRAY_PUSH(recordings) = arena_string(arena, path);
        else if (S_ISDIR(status.st_mode) && depth < MAX_FOLDER_DEPTH)
            add_folder(path, depth + 1, arena, recordings);
    }
}

/* A link in a folder, such as "latest", must not count its recording again. */
static void drop_repeats(string_list *recordings, size_t first)
{
    struct number_map seen = {0};
    size_t kept = first;
    for (size_t at = first; at < recordings->count; at++) {
        struct stat status;
        const uint64_t identity =
            stat(recordings->items[at], &status) == 0 ? hash_pair(status.st_dev, status.st_ino) : at;
        if (number_map_get(&seen, identity) == NO_ID)
            recordings->items[kept++] = recordings->items[at];
        number_map_set(&seen, identity, 0);
    }
    recordings->count = kept;
    number_map_free(&seen);
}

struct error *list_recordings(const string_list *inputs, struct arena *arena, string_list *recordings)
{
    for (size_t at = 0; at < inputs->count; at++) {
        const char *path = inputs->items[at];
        const size_t before = recordings->count;
        if (is_folder(path) && !source_is_recording(path))
            add_folder(path, 0, arena, recordings);
        else
            *ARRAY_PUSH(recordings) = path;
        drop_repeats(recordings, before);
        if (recordings->count == before)
            return error_failed(
                "%s is a folder without a recording in it.\nGive -i a perf.data file, or a folder of them.", path);
    }
    return NULL;
}

static void add_recording(const char *path)
{
    AUTO_WORDS word_list files = {0};
    source_list_files(path, &files);
    for (size_t at = 0; at < files.count; at++)
        files_read_add_path(files.items[at]);
}

static int add_loaded_code(struct dl_phdr_info *object, size_t size, void *unused)
{
    files_read_add_path(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe");
    return 0;
}

/* What the run is known to read. Plugins, their sources and the lists of names have been read already. */
static void add_inputs(const struct settings *settings, const string_list *recordings)
{
    const char *const named[] = {settings->dlfilter, settings->reading.symbols.kallsyms,
                                 settings->reading.symbols.vmlinux};
    for (size_t at = 0; at < LENGTH_OF(named); at++)
        if (named[at])
            files_read_add_path(named[at]);
    for (size_t at = 0; at < recordings->count; at++)
        add_recording(recordings->items[at]);
    dl_iterate_phdr(add_loaded_code, NULL);
}

/* Which code a command runs shows only once it has started, so a run with a command replaces no code at all. */
static bool is_code(const char *path)
{
    char start[SELFMAG + 1] = "";
    const int descriptor = peek_at_regular_file(path);
    if (descriptor < 0)
        return false;
    const bool has_start = read(descriptor, start, SELFMAG) > 0;
    close(descriptor);
    AUTO_FREE char *target = follow_links(path);
    return (has_start && (starts_with(start, ELFMAG) || starts_with(start, "#!"))) ||
           fnmatch("perf-[0-9]*.map", base_name(target), 0) == 0 ||
           fnmatch("jit-[0-9]*.dump", base_name(target), 0) == 0;
}

/* As it does the script of an interpreter. A plain word, as in "make test", is seldom meant as a file. */
static bool command_names(const char *const *command, const struct stat *file)
{
    for (struct stat named; *command; command++)
        if (strpbrk(*command, "./") && stat(*command, &named) == 0 && is_same_inode(&named, file))
            return true;
    return false;
}

static struct error *check_not_read(const struct settings *settings, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return NULL;
    if (files_read_have(&file))
        return output_is_input(ERROR_USAGE, path);
    /* The shell has opened that one, and it is not replaced. */
    if (path == standard_output)
        return NULL;
    if (command_names(settings->command, &file))
        return output_is_input(ERROR_USAGE, path);
    if (is_live(settings) && is_code(path))
        return error_usage("%s holds code or its names, which the command may use, and is not overwritten.\n"
                           "Name another file to write, or remove it first.",
                           path);
    return NULL;
}

/* The files need not exist yet. Devices can be shared. */
static bool is_same_output(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    if (stat(a, &first) == 0)
        return S_ISREG(first.st_mode) && stat(b, &second) == 0 && is_same_inode(&first, &second);
    AUTO_FREE char *a_target = follow_links(a);
    AUTO_FREE char *b_target = follow_links(b);
    AUTO_FREE char *a_folder = folder_name(a_target);
    AUTO_FREE char *b_folder = folder_name(b_target);
    return strcmp(base_name(a_target), base_name(b_target)) == 0 && stat(a_folder, &first) == 0 &&
           stat(b_folder, &second) == 0 && is_same_inode(&first, &second);
}

static const char *path_written(const struct plugin_choice *choice)
{
    return path_of_result(choice) ?: standard_output;
}

static bool names_many(const struct settings *settings, const char *path)
{
    return settings->interval && is_pattern(path);
}

static char *first_path(const struct settings *settings, const char *path)
{
    const struct pattern_values values = {0, (uint64_t)time(NULL) * 1000 * 1000 * 1000, settings->interval};
    return names_many(settings, path) ? pattern_fill(path, values) : must_copy(path);
}

char *first_path_of_result(const struct settings *settings, const struct plugin_choice *choice)
{
    return path_of_result(choice) ? first_path(settings, path_of_result(choice)) : NULL;
}

/* The file of that name beside a pattern. The caller frees it. */
static char *path_beside(const char *pattern, const char *name)
{
    return must_format("%.*s%s", (int)(base_name(pattern) - pattern), pattern, name);
}

static bool may_come_to(const struct settings *settings, const char *pattern, const char *other)
{
    AUTO_FREE char *path = first_path(settings, other);
    AUTO_FREE char *target = follow_links(path);
    AUTO_FREE char *beside = path_beside(pattern, base_name(target));
    return names_many(settings, pattern) && pattern_matches(base_name(pattern), base_name(target)) &&
           is_same_output(beside, path);
}

static bool may_be_same_output(const struct settings *settings, const char *a, const char *b)
{
    return is_same_output(a, b) || may_come_to(settings, a, b) || may_come_to(settings, b, a);
}

static struct error *check_none_read(const struct settings *settings, const char *pattern)
{
    AUTO_FREE char *folder = folder_name(pattern);
    DIR *listing = opendir(folder);
    struct error *error = NULL;
    for (const struct dirent *entry; listing && !error && (entry = readdir(listing));) {
        AUTO_FREE char *path = path_beside(pattern, entry->d_name);
        if (pattern_matches(base_name(pattern), entry->d_name))
            error = check_not_read(settings, path);
    }
    if (listing)
        closedir(listing);
    return error;
}

static struct error *check_gaps_file(const struct settings *settings)
{
    const char *path = settings->gaps_file;
    if (strcmp(path, "-") == 0)
        return error_usage("--gaps takes the name of a file.\nFor standard output, name /dev/stdout.");
    TRY(check_not_read(settings, path));
    bool is_taken = settings->keep && is_same_output(path, settings->keep);
    for (size_t at = 0; at < settings->plugins.count; at++)
        is_taken |= may_be_same_output(settings, path, path_written(&settings->plugins.items[at]));
    return is_taken ? error_usage("--gaps would write %s, as another output does.\nGive each a file of its own.", path)
                    : NULL;
}

struct error *check_outputs(const struct settings *settings, const string_list *recordings)
{
    add_inputs(settings, recordings);
    TRY(settings->gaps_file ? check_gaps_file(settings) : NULL);
    const char *keep = settings->keep;
    TRY(keep ? check_not_read(settings, keep) : NULL);
    for (size_t at = 0; at < settings->plugins.count; at++) {
        const char *path = path_written(&settings->plugins.items[at]);
        TRY(names_many(settings, path) ? check_none_read(settings, path) : check_not_read(settings, path));
        if (keep && may_be_same_output(settings, path, keep))
            return error_usage("--keep and a plugin would both write %s.\nGive each a file of its own.", keep);
        for (size_t earlier = 0; earlier < at; earlier++) {
            const char *other = path_written(&settings->plugins.items[earlier]);
            if ((path != standard_output || other != standard_output) && may_be_same_output(settings, path, other))
                return error_usage("two plugins would write %s.\nGive each an -o of its own.",
                                   path == standard_output ? other : path);
        }
    }
    return NULL;
}
