#include "cli/paths.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/source.h"
#include "util/os/files.h"

enum { MAX_FOLDER_DEPTH = 32 };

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

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat status;
    return path && (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
           is_same(&status, file);
}

static bool is_part_of_recording(const char *recording, const char *output, const struct stat *file)
{
    struct stat folder;
    AUTO_FREE char *real = realpath(output, NULL);
    AUTO_FREE char *parent = real ? folder_name(real) : NULL;
    const bool is_thread_file = real && starts_with(base_name(real), "data") && stat(parent, &folder) == 0;
    return is_same_file(recording, file) || (is_thread_file && is_same_file(recording, &folder));
}

static bool is_input(const struct settings *settings, const string_list *recordings, const char *output)
{
    struct stat file;
    if (stat(output, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    bool found = is_same_file(settings->dlfilter, &file) || is_same_file(settings->symbols.kallsyms, &file) ||
                 is_same_file(settings->symbols.vmlinux, &file);
    for (size_t at = 0; at < recordings->count; at++)
        found |= is_part_of_recording(recordings->items[at], output, &file);
    for (size_t at = 0; at < settings->plugins.count; at++) {
        const struct plugin_choice *choice = &settings->plugins.items[at];
        found |= is_same_file(choice->plugin->path, &file) || is_same_file(choice->wanted, &file);
    }
    return found;
}

/* The files need not exist yet. Devices can be shared. */
static bool is_same_output(const char *a, const char *b)
{
    struct stat status;
    if (stat(a, &status) == 0)
        return S_ISREG(status.st_mode) && is_same_file(b, &status);
    AUTO_FREE char *a_target = follow_links(a);
    AUTO_FREE char *b_target = follow_links(b);
    AUTO_FREE char *a_folder = folder_name(a_target);
    AUTO_FREE char *b_folder = folder_name(b_target);
    return strcmp(base_name(a_target), base_name(b_target)) == 0 && stat(a_folder, &status) == 0 &&
           is_same_file(b_folder, &status);
}

static const char *path_written(const struct plugin_choice *choice)
{
    const char *path = choice->save_state ? choice->save_state : choice->output;
    return path && strcmp(path, "-") != 0 ? path : NULL;
}

struct error *check_outputs(const struct settings *settings, const string_list *recordings)
{
    for (size_t at = 0; at < settings->plugins.count; at++) {
        const char *path = path_written(&settings->plugins.items[at]);
        if (path && is_input(settings, recordings, path))
            return error_usage("%s is an input of this run, and is not overwritten.\nName another file to write.",
                               path);
        if (path && settings->keep && is_same_output(path, settings->keep))
            return error_usage("--keep and a plugin would both write %s.\nGive each a file of its own.", path);
        for (size_t earlier = 0; path && earlier < at; earlier++) {
            const char *other = path_written(&settings->plugins.items[earlier]);
            if (other && is_same_output(path, other))
                return error_usage("two plugins would write %s.\nGive each an -o of its own.", path);
        }
    }
    return NULL;
}
