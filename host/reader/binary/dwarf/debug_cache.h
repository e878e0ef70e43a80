/* The debug cache: files that keep what was learned of a build's debug data for later runs. */
#ifndef PERFHOST_BINARY_DWARF_DEBUG_CACHE_H
#define PERFHOST_BINARY_DWARF_DEBUG_CACHE_H

#include "util/os/cache_files.h"

struct binary_cache;
struct elf_file;

struct cache_entry {
    /* NULL if there can be no entry. Otherwise free it. */
    char *path;
    /* It stands for all that the contents depend on. Checksums start from it, so no other entry's bytes pass. */
    uint64_t seed;
    const struct binary_cache *binary_cache;
};

/* Stands for a file as it is now, and for `others`. */
uint64_t debug_cache_stamp(const struct elf_file *file, uint64_t others);
/* The entry of one `kind` for a debug file. `others` stands for what else it depends on. */
struct cache_entry debug_cache_entry(const struct binary_cache *binary_cache, const struct elf_file *file,
                                     const char *kind, uint64_t others);

/* A descriptor, or -1. It marks the entry as used. */
int debug_cache_open(const struct cache_entry *entry, uint64_t *size);
/* As cache_draft_begin and cache_draft_end. Past the cache's limit, the entries that were used longest ago go. */
bool debug_cache_begin(const struct cache_entry *entry, struct cache_draft *draft, uint64_t size);
void debug_cache_end(const struct cache_entry *entry, struct cache_draft *draft, bool is_whole);

#endif
