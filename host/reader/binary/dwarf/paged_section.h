/* A large compressed section, of which only the pages that are needed come into memory. It is unpacked once, into the
 * debug cache, and each page is checked as it is read from there. Any thread may call these. */
#ifndef PERFHOST_BINARY_DWARF_PAGED_SECTION_H
#define PERFHOST_BINARY_DWARF_PAGED_SECTION_H

#include "binary/dwarf/debug_cache.h"
#include "util/unpack.h"

struct packed_section {
    enum packing packing;
    struct bytes bytes;
    uint64_t plain_size;
    /* The bytes are those of a mapped file, so their pages can be given up. */
    bool is_mapped;
};

struct paged_section;

/* `room` is zeroed memory for the plain bytes. NULL if the cache cannot take the section. It takes over `entry`. */
struct paged_section *paged_section_open(struct packed_section packed, uint8_t *room, struct cache_entry entry);
/* Call it once. Unless the cache has the section already, this puts it there. False if the section is damaged. */
bool paged_section_unpack(struct paged_section *section);
bool paged_section_is_unpacking(const struct paged_section *section);
/* `section` may be NULL. */
void paged_section_close(struct paged_section *section);

/* Fills in a part of the room, as far as it lies in the section. False if those bytes cannot be had. While another
 * thread unpacks the section, it waits for those bytes, which count only if that thread then succeeds. */
bool paged_section_load(struct paged_section *section, uint64_t offset, uint64_t size);
/* The same for the string at an offset. */
bool paged_section_load_string(struct paged_section *section, uint64_t offset);
/* Whether loads fail from now on. `section` may be NULL. */
bool paged_section_is_lost(const struct paged_section *section);

#endif
