/* An aggregate's columns: which inputs make up the key, and which are measured. */
#ifndef PERFHOST_TOOLKIT_AGGREGATE_COLUMNS_H
#define PERFHOST_TOOLKIT_AGGREGATE_COLUMNS_H

#include <perfhost/abi/aggregates.h>

#include "util/arena.h"

#define NO_INDEX UINT32_MAX
#define SIGN_BIT (1ULL << 63)

struct column {
    ph_column declared;
    /* For a key, its place in the key; for a statistic, its measure; for a share, a rate or a ratio, the column that it
     * is of; for a computed column, its place among those. NO_INDEX for a plain count. */
    uint32_t index;
    /* For a ratio, the column that it divides by. */
    uint32_t divisor;
};

struct key_part {
    uint32_t input;
    uint32_t kind;
    const char *name;
};

/* One input of which statistics are kept. Any number of columns show them. The periods of events count as inputs, and
 * follow those that the plugin gives. */
struct measure {
    uint32_t input;
    /* The input of its PH_COLUMN_AT_MAXIMUM, or NO_INDEX. */
    uint32_t companion;
    bool is_signed;
    bool has_histogram;
    /* It is unsigned, and has neither a companion nor buckets. */
    bool is_plain;
    /* Its histogram then counts the numbers of buckets, in place of values. `bounds` is NULL until they are set. */
    bool has_buckets;
    uint32_t bound_count;
    const uint64_t *bounds;
    const char *name;
    /* The event whose periods it sums, or NULL. */
    const char *event;
};

struct columns {
    uint32_t count;
    uint32_t input_count;
    uint32_t key_count;
    uint32_t measure_count;
    uint32_t computed_count;
    uint32_t event_sum_count;
    bool has_rate;
    struct key_part keys[PH_MAX_COLUMNS];
    struct measure measures[PH_MAX_COLUMNS];
    struct column list[PH_MAX_COLUMNS];
    struct arena names;
};

static inline bool is_key_kind(uint32_t kind)
{
    return kind >= PH_COLUMN_INTEGER && kind <= PH_COLUMN_DATA_LOCK;
}

/* Whether the result has a name in place of the input. */
static inline bool is_named_kind(uint32_t kind)
{
    return kind >= PH_COLUMN_TEXT && kind <= PH_COLUMN_DATA_LOCK;
}

static inline bool is_histogram_kind(uint32_t kind)
{
    return kind == PH_COLUMN_HISTOGRAM || kind == PH_COLUMN_BUCKETS;
}

/* `columns` starts as zero. Returns what is wrong with the declarations, for the caller to free, or NULL. */
char *columns_declare(struct columns *columns, const ph_column *declared, uint32_t count);
/* Returns what is wrong, or NULL. */
const char *columns_set_buckets(struct columns *columns, const char *name, const uint64_t *bounds, uint32_t count);
/* Ignores letter case. NO_INDEX when there is none of that name. */
uint32_t columns_find(const struct columns *columns, const char *name);

#endif
