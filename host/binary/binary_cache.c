#include <inttypes.h>

#include "binary/binary_cache_private.h"
#include "binary/binary_private.h"

static char *without_final_slashes(const char *path)
{
    char *copy = must_copy(path);
    for (size_t length = strlen(copy); length > 0 && copy[length - 1] == '/';)
        copy[--length] = '\0';
    return copy;
}

static char *choose_build_id_folder(const struct binary_cache *binary_cache)
{
    if (binary_cache->options.build_id_folder)
        return must_copy(binary_cache->options.build_id_folder);
    /* As in perf, --symfs moves the cache too. */
    const char *home = *binary_cache->symfs ? binary_cache->symfs : getenv("HOME");
    return home && *home ? must_format("%s/.debug", home) : NULL;
}

struct binary_cache *binary_cache_new(const struct symbol_options *options)
{
    struct binary_cache *binary_cache = NEW(struct binary_cache);
    binary_cache->options = *options;
    binary_cache->symfs = without_final_slashes(options->symfs ? options->symfs : "");
    binary_cache->build_id_folder = choose_build_id_folder(binary_cache);
    binary_cache->system_root = "";
    binary_cache->background = background_new();
    debuginfod_init(&binary_cache->debuginfod);
    pthread_mutex_init(&binary_cache->lock, NULL);
    return binary_cache;
}

void binary_cache_free(struct binary_cache *binary_cache)
{
    if (!binary_cache)
        return;
    atomic_store(&binary_cache->abandoned, true);
    background_free(binary_cache->background);
    for (size_t at = 0; at < binary_cache->binaries.count; at++)
        binary_free(binary_cache->binaries.items[at]);
    for (size_t at = 0; at < binary_cache->shared_files.count; at++)
        binary_cache->shared_files.items[at].release(binary_cache->shared_files.items[at].content);
    strings_free(&binary_cache->binary_keys);
    strings_free(&binary_cache->shared_keys);
    pthread_mutex_destroy(&binary_cache->lock);
    free(binary_cache->binaries.items);
    free(binary_cache->shared_files.items);
    free(binary_cache->build_id_folder);
    free(binary_cache->symfs);
    free(binary_cache);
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

struct binary *binary_cache_intern(struct binary_cache *binary_cache, struct found_files *files, enum binary_kind kind)
{
    AUTO_FREE char *key = key_of(files, kind);
    pthread_mutex_lock(&binary_cache->lock);
    struct binary **slot = ARRAY_REACH(&binary_cache->binaries, strings_intern(&binary_cache->binary_keys, key));
    if (!*slot)
        *slot = binary_new(binary_cache, files, kind);
    struct binary *binary = *slot;
    pthread_mutex_unlock(&binary_cache->lock);
    found_files_close(files);
    return binary;
}

void *binary_cache_share(struct binary_cache *binary_cache, const char *key,
                         struct shared_file (*make)(struct binary_cache *binary_cache, const char *key))
{
    pthread_mutex_lock(&binary_cache->lock);
    struct shared_file *slot =
        ARRAY_REACH(&binary_cache->shared_files, strings_intern(&binary_cache->shared_keys, key));
    if (!slot->content)
        *slot = make(binary_cache, key);
    void *content = slot->content;
    pthread_mutex_unlock(&binary_cache->lock);
    return content;
}
