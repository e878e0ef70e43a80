#include <inttypes.h>

#include "symbols/binary_private.h"
#include "symbols/kallsyms_file.h"
#include "symbols/library_private.h"

static char *without_final_slashes(const char *path)
{
    char *copy = must_copy(path);
    for (size_t length = strlen(copy); length > 0 && copy[length - 1] == '/';)
        copy[--length] = '\0';
    return copy;
}

static char *choose_build_id_folder(const struct library *library)
{
    if (library->options.build_id_folder)
        return must_copy(library->options.build_id_folder);
    /* As in perf, --symfs moves the cache too. */
    const char *home = *library->symfs ? library->symfs : getenv("HOME");
    return home && *home ? must_format("%s/.debug", home) : NULL;
}

struct library *library_new(const struct symbol_options *options)
{
    struct library *library = NEW(struct library);
    library->options = *options;
    library->symfs = without_final_slashes(options->symfs ? options->symfs : "");
    library->build_id_folder = choose_build_id_folder(library);
    library->system_root = "";
    library->background = background_new();
    debuginfod_init(&library->debuginfod);
    pthread_mutex_init(&library->lock, NULL);
    return library;
}

void library_free(struct library *library)
{
    if (!library)
        return;
    atomic_store(&library->abandoned, true);
    background_free(library->background);
    for (size_t at = 0; at < library->binaries.count; at++)
        binary_free(library->binaries.items[at]);
    for (size_t at = 0; at < library->kallsyms_files.count; at++)
        kallsyms_file_free(library->kallsyms_files.items[at]);
    strings_free(&library->binary_keys);
    strings_free(&library->kallsyms_paths);
    pthread_mutex_destroy(&library->lock);
    free(library->binaries.items);
    free(library->kallsyms_files.items);
    free(library->build_id_folder);
    free(library->symfs);
    free(library);
}

static size_t size_of(const struct elf_file *file)
{
    return file ? file->image.size : 0;
}

/* A stripped copy has the build id of its original. The sizes tell them apart, so that the names in one recording do
 * not depend on which others were read before it. */
static char *key_of(const struct found_files *files, enum binary_kind kind)
{
    const struct elf_file *file = found_layout(files);
    char *key = must_format("%d %zu %zu %zu %s", kind, size_of(files->code), size_of(files->symbols),
                            size_of(files->debug), build_id_text(&file->build_id).digits);
    if (file->build_id.size == 0)
        append_format(&key, " %ju %ju %jd.%ld", (uintmax_t)file->status.st_dev, (uintmax_t)file->status.st_ino,
                      (intmax_t)file->status.st_mtim.tv_sec, file->status.st_mtim.tv_nsec);
    return key;
}

struct binary *library_binary(struct library *library, struct found_files *files, enum binary_kind kind)
{
    AUTO_FREE char *key = key_of(files, kind);
    pthread_mutex_lock(&library->lock);
    struct binary **slot = ARRAY_REACH(&library->binaries, strings_intern(&library->binary_keys, key));
    if (!*slot)
        *slot = binary_new(library, files, kind);
    struct binary *binary = *slot;
    pthread_mutex_unlock(&library->lock);
    found_files_close(files);
    return binary;
}

struct kallsyms_file *library_kallsyms(struct library *library, const char *path)
{
    pthread_mutex_lock(&library->lock);
    const uint32_t id = strings_intern(&library->kallsyms_paths, path ? path : "");
    struct kallsyms_file **slot = ARRAY_REACH(&library->kallsyms_files, id);
    if (!*slot)
        *slot = kallsyms_file_new(library, path);
    struct kallsyms_file *file = *slot;
    pthread_mutex_unlock(&library->lock);
    return file;
}
