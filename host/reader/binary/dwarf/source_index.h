/* Which compilation unit of a binary holds an address. */
#ifndef PERFHOST_BINARY_DWARF_SOURCE_INDEX_H
#define PERFHOST_BINARY_DWARF_SOURCE_INDEX_H

#include <pthread.h>

#include "binary/dwarf/answers.h"
#include "binary/dwarf/debug_data.h"
#include "binary/dwarf/lines.h"
#include "binary/dwarf/scopes.h"
#include "util/number_map.h"
#include "util/os/background.h"

struct unit {
    /* Of its header. With split data this is the skeleton, which has the line table. */
    Dwarf_Off offset;
    /* The index's lock guards these two. A worker that finds another at the unit leaves its addresses to that one. */
    bool has_worker;
    ARRAY(struct queued_place) parked;
    /* It guards the rest, so that one thread at a time reads the unit. */
    pthread_mutex_t lock;
    struct unit_scopes scopes;
    /* Why its .dwo file could not be read, or NULL. */
    char *split_failure;
    bool is_split;
    bool lines_were_read;
    struct line_table *lines;
    const char *lines_failure;
};

struct source_index {
    struct binary *binary;
    /* NULL when the binary has no debug data. */
    struct debug_data *data;
    /* Why all or a part of the data was not found, or NULL. */
    char *failure;
    /* By address in the data. NULL without data, and with that failure. */
    struct answers *answers;
    /* The binary's addresses less those in the data. */
    uint64_t displacement;

    /* It sets the next five, and the listed units. */
    struct background_once opening;
    atomic_bool is_open;
    bool is_readable;
    /* Why all or a part of the data cannot be read, or NULL. */
    char *open_failure;
    /* What to say of damage in the data. */
    char *damage;
    uint64_t code_start;

    /* It guards the rest. */
    pthread_mutex_t lock;
    /* The units that .debug_aranges lists, and the others. The values are the complements of their offsets: of several
     * copies of a function, the linker keeps the first. */
    struct range_table listed;
    struct range_table unlisted;
    bool unlisted_were_read;
    bool unlisted_are_damaged;
    ARRAY(struct unit *) units;
    struct number_map unit_by_offset;
};

/* It finds the files and reads the answers of earlier runs, but no debug data. */
struct source_index *source_index_of(struct binary *binary);
/* For an index that has data. */
void source_index_open(struct source_index *index);
/* For the same, and an address in the data. NULL when no unit holds it. `*failure` is why an answer may be missing or
 * partial, or NULL. */
struct unit *source_index_find(struct source_index *index, uint64_t address, const char **failure);
/* The same among the listed units, for the thread that reads units while the data is being opened. */
struct unit *source_index_find_listed(struct source_index *index, uint64_t address);

#endif
