/* The cache, as the finders of symbols see it. */
#ifndef PERFHOST_BINARY_BINARY_CACHE_PRIVATE_H
#define PERFHOST_BINARY_BINARY_CACHE_PRIVATE_H

#include <pthread.h>
#include <sys/queue.h>

#include "binary/binary_cache.h"
#include "binary/debuginfod.h"
#include "binary/elf_symbols.h"
#include "util/os/background.h"
#include "util/strings.h"

struct found_files;

struct shared_file {
    void *content;
    void (*release)(void *content);
};

struct binary_cache {
    struct symbol_options options;
    /* What stands before a recorded path: "" without --symfs. */
    char *symfs;
    /* perf's build-id cache, or NULL. */
    char *build_id_folder;
    /* perfhost's own cache on the disk, or NULL; and how many bytes of debug data it may hold. */
    char *cache_folder;
    uint64_t cache_limit;
    /* What stands before /proc and /sys: "" outside tests. */
    const char *system_root;
    struct debuginfod debuginfod;
    struct background *background;
    /* Set when the cache is being freed, so that work in the background stops. */
    atomic_bool abandoned;

    /* It guards the rest. */
    pthread_mutex_t lock;
    /* The ids of the keys index the arrays. */
    struct strings binary_keys;
    ARRAY(struct binary *) binaries;
    /* Those that no recording uses, the longest idle first. */
    TAILQ_HEAD(, binary) idle;
    /* In bytes: all binaries, the idle ones, and the most that were in use at once. */
    size_t weight;
    size_t idle_weight;
    size_t peak_busy_weight;
    struct strings shared_keys;
    ARRAY(struct shared_file) shared_files;
};

/* The binary made of these files, or of equal ones found earlier. It takes them over. Give it back with
 * binary_release. */
struct binary *binary_cache_intern(struct binary_cache *binary_cache, struct found_files *files, enum binary_kind kind);
/* A symbol file that is not ELF, which the cache then owns. Only the first call with a key has it made. */
void *binary_cache_share(struct binary_cache *binary_cache, const char *key,
                         struct shared_file (*make)(struct binary_cache *binary_cache, const char *key));

#endif
