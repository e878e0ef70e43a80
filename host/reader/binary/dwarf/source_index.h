/* Which compilation unit of a binary holds an address. */
#ifndef PERFHOST_BINARY_DWARF_SOURCE_INDEX_H
#define PERFHOST_BINARY_DWARF_SOURCE_INDEX_H

#include <pthread.h>

#include "binary/dwarf/debug_data.h"
#include "binary/dwarf/lines.h"
#include "binary/dwarf/scopes.h"
#include "util/number_map.h"

struct unit {
    /* Of its entry. With split data this is the skeleton, which has the line table. */
    Dwarf_Off offset;
    /* It guards the rest, so that one thread at a time reads the unit. */
    pthread_mutex_t lock;
    struct unit_scopes scopes;
    /* Why its .dwo file could not be read, or NULL. */
    char *split_failure;
    bool lines_were_read;
    struct line_table *lines;
    const char *lines_failure;
};

struct source_index {
    struct binary *binary;
    /* It guards the rest. Once the data is open, only the units and `unlisted` change. */
    pthread_mutex_t lock;
    bool is_open;
    /* NULL when the binary has no debug data, or it cannot be read. */
    struct debug_data *data;
    /* Why all or a part of the data is missing, or NULL. */
    char *failure;
    /* What to say of damage in the data. */
    char *damage;
    uint64_t code_start;
    /* The binary's addresses less those in the data. */
    uint64_t displacement;
    /* The units that .debug_aranges lists, and the others. The values are the complements of their offsets: of several
     * copies of a function, the linker keeps the first. */
    struct range_table listed;
    struct range_table unlisted;
    bool unlisted_were_read;
    bool unlisted_are_damaged;
    ARRAY(struct unit *) units;
    struct number_map unit_by_offset;
};

/* It reads nothing until asked. */
struct source_index *source_index_of(struct binary *binary);
/* NULL when no unit holds the link address. `*failure` is why an answer may be missing or partial, or NULL. */
struct unit *source_index_find(struct source_index *index, uint64_t address, const char **failure);

#endif
