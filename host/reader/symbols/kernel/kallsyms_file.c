#include "symbols/kernel/kallsyms_file.h"

#include <errno.h>
#include <unistd.h>

#include "binary/system.h"
#include "util/os/cache_files.h"
#include "util/os/files.h"

struct kallsyms_file {
    struct binary_cache *binary_cache;
    char *path;
    /* For the running kernel, where its symbols are kept; otherwise NULL. */
    char *cache_path;
    atomic_bool queued;

    pthread_mutex_t lock;
    bool tried;
    int failure;
    /* They are in one of the two below. */
    const struct kallsyms *symbols;
    struct kallsyms *parsed;
    struct bytes cached;
};

static struct kallsyms_file *kallsyms_file_new(struct binary_cache *binary_cache, const char *path)
{
    struct kallsyms_file *file = NEW(struct kallsyms_file);
    file->binary_cache = binary_cache;
    file->path = path ? must_copy(path) : must_format("%s/proc/kallsyms", binary_cache->system_root);
    if (!path && binary_cache->cache_folder)
        file->cache_path = must_format("%s/kernel-symbols", binary_cache->cache_folder);
    pthread_mutex_init(&file->lock, NULL);
    return file;
}

static void kallsyms_file_free(void *content)
{
    struct kallsyms_file *file = content;
    pthread_mutex_destroy(&file->lock);
    unmap_file(&file->cached);
    free(file->parsed);
    free(file->cache_path);
    free(file->path);
    free(file);
}

static struct shared_file make_shared(struct binary_cache *binary_cache, const char *path)
{
    return (struct shared_file){kallsyms_file_new(binary_cache, *path ? path : NULL), kallsyms_file_free};
}

struct kallsyms_file *kallsyms_file_of(struct binary_cache *binary_cache, const char *path)
{
    return binary_cache_share(binary_cache, path ? path : "", make_shared);
}

const char *kallsyms_file_path(const struct kallsyms_file *file)
{
    return file->path;
}

static void read_cache(struct kallsyms_file *file, uint64_t stamp)
{
    const int descriptor = cache_file_open(file->cache_path, &(uint64_t){0});
    if (descriptor < 0)
        return;
    if (map_descriptor(descriptor, &file->cached))
        file->symbols = kallsyms_in_block(file->cached, stamp);
    close(descriptor);
}

/* The file must be private, since the kernel's addresses are a secret. */
static void write_cache(const struct kallsyms_file *file, uint64_t stamp)
{
    const struct bytes block = kallsyms_to_block(file->parsed, stamp);
    struct cache_draft draft;
    if (!cache_draft_begin(&draft, file->binary_cache->cache_folder, file->cache_path, block.size))
        return;
    cache_draft_end(&draft, file->cache_path, write_all(draft.descriptor, block.data, block.size));
    close(draft.descriptor);
}

static void load(struct kallsyms_file *file)
{
    const char *root = file->binary_cache->system_root;
    const uint64_t stamp = file->cache_path ? running_kernel_stamp(root) : 0;
    if (stamp)
        read_cache(file, stamp);
    if (file->symbols)
        return;
    size_t size;
    char *text = read_text(file->path, &size, &file->binary_cache->abandoned);
    if (!text) {
        file->failure = errno;
        return;
    }
    file->symbols = file->parsed = kallsyms_parse((struct bytes){(const uint8_t *)text, size});
    free(text);
    if (stamp && !kallsyms_is_empty(file->parsed) && running_kernel_stamp(root) == stamp)
        write_cache(file, stamp);
}

const struct kallsyms *kallsyms_file_symbols(struct kallsyms_file *file)
{
    pthread_mutex_lock(&file->lock);
    if (!file->tried)
        load(file);
    file->tried = true;
    pthread_mutex_unlock(&file->lock);
    errno = file->failure;
    return file->symbols;
}

struct watch *kallsyms_file_watch(const struct kallsyms_file *file)
{
    return file->parsed ? NULL : watch_of(file->cached);
}

static void load_early(void *file)
{
    kallsyms_file_symbols(file);
}

void kallsyms_file_prefetch(struct kallsyms_file *file)
{
    if (!atomic_exchange(&file->queued, true))
        background_add(file->binary_cache->background, load_early, file);
}

uint64_t kallsyms_file_module_address(const struct kallsyms_file *file, const char *module)
{
    AUTO_FREE char *folder = folder_name(file->path);
    AUTO_FREE char *path = must_format("%s/modules", folder);
    AUTO_FREE char *modules = read_text(path, NULL, NULL);
    return module_address_in(modules, module);
}
