#include "binary/dwarf/debug_cache.h"

#include <inttypes.h>
#include <unistd.h>

#include "binary/binary_cache_private.h"
#include "binary/elf_file.h"
#include "util/hash.h"
#include "util/os/files.h"
#include "util/os/folders.h"
#include "util/os/inode.h"
#include "util/sort.h"
#include "util/temporary.h"

/* Raise it when an entry's layout changes, or the answers that debug data gives. */
#define CACHE_VERSION "1"
#define ENDING ".cached"

/* The number of entries is limited too, since writing one looks at them all. */
enum { MAX_ENTRIES = 1000 };

uint64_t debug_cache_stamp(const struct elf_file *file, uint64_t others)
{
    const struct stat *status = &file->status;
    /* Nobody can set the time of a change, but debuginfod's client renews it whenever it hands out a file. */
    const struct timespec changed = file->was_downloaded ? (struct timespec){0} : status->st_ctim;
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size,         (int64_t)file->offset_in_archive,
                             status->st_mtim.tv_sec,  status->st_mtim.tv_nsec, changed.tv_sec,
                             changed.tv_nsec};
    return hash_bytes(facts, sizeof facts, hash_bytes(file->build_id.bytes, file->build_id.size, others));
}

struct cache_entry debug_cache_entry(const struct binary_cache *binary_cache, const struct elf_file *file,
                                     const char *kind, uint64_t others)
{
    if (!binary_cache->cache_folder || !binary_cache->cache_limit || !file->build_id.size || !file->status.st_ino)
        return (struct cache_entry){0};
    AUTO_FREE char *maker = must_format(PERFHOST_VERSION " " CACHE_VERSION " %d %s", __BYTE_ORDER__, kind);
    const uint64_t seed = hash_bytes(maker, strlen(maker), debug_cache_stamp(file, others));
    /* The name ends in one number for the file's path, and one for its state. */
    const uint32_t place = (uint32_t)hash_bytes(file->path, strlen(file->path), file->offset_in_archive);
    char *path = must_format("%s/binaries/%s-%s-%08" PRIx32 "%08" PRIx32 ENDING, binary_cache->cache_folder,
                             build_id_text(&file->build_id).digits, kind, place, (uint32_t)seed);
    return (struct cache_entry){path, seed, binary_cache};
}

int debug_cache_open(const struct cache_entry *entry, uint64_t *size)
{
    const int descriptor = entry->path ? cache_file_open(entry->path, size) : -1;
    if (descriptor >= 0)
        futimens(descriptor, NULL);
    return descriptor;
}

static bool is_for_earlier_state(const char *path, const char *latest)
{
    return strcmp(path, latest) != 0 && strncmp(path, latest, strlen(latest) - strlen("01234567" ENDING)) == 0;
}

/* Leaves the newest entries, up to `room` bytes. What a killed run may have left counts as an entry. */
static void trim(const char *latest, uint64_t room)
{
    AUTO_FREE char *folder = folder_name(latest);
    AUTO_WORDS word_list names = {0};
    list_folder(folder, &names);
    AUTO_FREE struct keyed *by_age = must_allocate(names.count, sizeof *by_age);
    AUTO_FREE uint64_t *sizes = must_allocate(names.count, sizeof *sizes);
    size_t count = 0;
    for (uint32_t at = 0; at < names.count; at++) {
        AUTO_FREE char *path = must_format("%s/%s", folder, names.items[at]);
        struct stat status;
        if (is_for_earlier_state(path, latest))
            unlink(path);
        if ((ends_with(path, ENDING) || starts_with(names.items[at], TEMPORARY_PREFIX)) && lstat(path, &status) == 0) {
            by_age[count++] = (struct keyed){~(uint64_t)time_written(&status), at};
            sizes[at] = (uint64_t)status.st_size;
        }
    }
    sort_by_key(by_age, count);
    uint64_t total = 0;
    for (size_t at = 0; at < count; at++) {
        total = saturating_add(total, sizes[by_age[at].id]);
        if (total > room || at + 1 >= MAX_ENTRIES) {
            AUTO_FREE char *path = must_format("%s/%s", folder, names.items[by_age[at].id]);
            unlink(path);
        }
    }
}

bool debug_cache_begin(const struct cache_entry *entry, struct cache_draft *draft, uint64_t size)
{
    /* A larger entry would push out the others of its own build, on every run. */
    return entry->path && size <= entry->binary_cache->cache_limit / 2 &&
           cache_draft_begin(draft, entry->binary_cache->cache_folder, entry->path, size);
}

void debug_cache_end(const struct cache_entry *entry, struct cache_draft *draft, bool is_whole)
{
    cache_draft_end(draft, entry->path, is_whole);
    trim(entry->path, entry->binary_cache->cache_limit);
}
