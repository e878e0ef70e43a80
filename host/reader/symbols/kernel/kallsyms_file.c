#include "symbols/kernel/kallsyms_file.h"

#include <errno.h>
#include <unistd.h>

#include "binary/system.h"
#include "util/os/files.h"
#include "util/temporary.h"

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

static char *choose_cache_path(void)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache && cache[0] == '/')
        return must_format("%s/perfhost/kernel-symbols", cache);
    return home && home[0] == '/' ? must_format("%s/.cache/perfhost/kernel-symbols", home) : NULL;
}

static struct kallsyms_file *kallsyms_file_new(struct binary_cache *binary_cache, const char *path)
{
    struct kallsyms_file *file = NEW(struct kallsyms_file);
    file->binary_cache = binary_cache;
    file->path = path ? must_copy(path) : must_format("%s/proc/kallsyms", binary_cache->system_root);
    file->cache_path = path ? NULL : choose_cache_path();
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
    const int descriptor = open_regular_file(file->cache_path);
    if (descriptor < 0)
        return;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
        map_descriptor(descriptor, &file->cached))
        file->symbols = kallsyms_in_block(file->cached, stamp);
    close(descriptor);
}

/* Makes up to `missing` folders. Under sudo it leaves nothing in another user's home. */
static bool have_own_folder(const char *path, int missing)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && status.st_uid != geteuid() && status.st_uid != 0)
        return false;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) && (status.st_uid == geteuid() || status.st_mode & S_ISVTX);
    AUTO_FREE char *parent = folder_name(path);
    return missing > 0 && have_own_folder(parent, missing - 1) && (mkdir(path, S_IRWXU) == 0 || errno == EEXIST);
}

/* The file is private, since the kernel's addresses are a secret. If this fails, the next run is merely slower. */
static void write_cache(const struct kallsyms_file *file, uint64_t stamp)
{
    AUTO_FREE char *folder = folder_name(file->cache_path);
    char *temporary = NULL;
    const int descriptor = have_own_folder(folder, 2) ? temporary_create(folder, &temporary) : -1;
    if (descriptor < 0)
        return;
    const struct bytes block = kallsyms_to_block(file->parsed, stamp);
    const bool written = write_all(descriptor, block.data, block.size);
    if (close(descriptor) != 0 || !written || !temporary_keep(temporary, file->cache_path))
        temporary_remove(temporary);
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
