/* Arrays indexed by id, which grow on demand in memory that the host frees. Zero is the empty table. */
#ifndef PERFHOST_SDK_TABLES_H
#define PERFHOST_SDK_TABLES_H

#include <stdlib.h>
#include <string.h>

#include <perfhost/abi.h>

/* A table of `Row`s. `count` is one past the highest index used, and may be lowered. Rows start as zero. */
#define PH_TABLE(Row)    \
    struct {             \
        Row *rows;       \
        size_t count;    \
        size_t capacity; \
    }

/* An index may lie this far past a table's end. No id of the host's does, but a -1 or a damaged number may. */
#define PH_TABLE_REACH (1U << 26)

/* An index that is out of reach becomes that of a spare row. */
static inline void *ph_table_reach_(ph_host *host, void *rows, size_t *count, size_t *capacity, size_t *index,
                                    size_t row_size)
{
    const size_t first = *count;
    if (__builtin_expect(*index - first < PH_TABLE_REACH, 1)) {
        *count = *index + 1;
    } else {
        host->note(host, PH_NOTE_MISUSE,
                   (uint32_t)*index == UINT32_MAX
                       ? "indexed a table by -1, which stands for a CPU, a task or an id that is not known"
                       : "indexed a table far past its end, by a number that is no id");
        *index = first;
    }
    /* After `count` was lowered, old rows lie there. */
    if (first < *capacity)
        // NOLINTNEXTLINE(clang-analyzer-core.*): a table with a capacity has rows.
        memset((char *)rows + first * row_size, 0, ((*index < *capacity ? *index + 1 : *capacity) - first) * row_size);
    if (*index < *capacity)
        return rows;
    *capacity = *index + *index / 2 + 16;
    return host->resize(host, rows, *capacity * row_size);
}

/* A pointer to the row at `index`, valid until the table next grows. `table` is evaluated more than once. An index
 * that is out of reach, such as a `cpu` of -1, fails the plugin when its callback returns. */
#define PH_ROW(host, table, index)                                                                                   \
    __extension__({                                                                                                  \
        size_t ph_index_ = (index);                                                                                  \
        if (ph_index_ >= (table)->count)                                                                             \
            (table)->rows =                                                                                          \
                (__typeof__((table)->rows))ph_table_reach_(host, (table)->rows, &(table)->count, &(table)->capacity, \
                                                           &ph_index_, sizeof(__typeof__(*(table)->rows)));          \
        (table)->rows + ph_index_;                                                                                   \
    })

/* A pointer to a new row at the end. */
#define PH_APPEND(host, table) PH_ROW(host, table, (table)->count)

/* Unlike a sum that wraps, a hostile period leaves this one large. */
static inline uint64_t ph_saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* A sum for each id. */
typedef PH_TABLE(uint64_t) ph_counts;

/* Always PH_CONTINUE, so that a callback can end with it. */
static inline ph_status ph_counts_add(ph_host *host, ph_counts *counts, uint32_t id, uint64_t amount)
{
    uint64_t *sum = PH_ROW(host, counts, id);
    *sum = ph_saturating_add(*sum, amount);
    return PH_CONTINUE;
}

static inline uint64_t ph_counts_get(const ph_counts *counts, uint32_t id)
{
    return id < counts->count ? counts->rows[id] : 0;
}

typedef struct ph_ranked {
    uint64_t count;
    uint32_t id;
} ph_ranked;

static inline int ph_ranked_compare_(const void *left, const void *right)
{
    const ph_ranked *a = (const ph_ranked *)left;
    const ph_ranked *b = (const ph_ranked *)right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

/* The ids that have a sum, largest first and then by id, ending with a `count` of 0. The host frees the array. */
static inline ph_ranked *ph_counts_ranked(ph_host *host, const ph_counts *counts)
{
    ph_ranked *ranked = (ph_ranked *)host->resize(host, NULL, (counts->count + 1) * sizeof *ranked);
    size_t used = 0;
    for (size_t id = 0; id < counts->count; id++)
        if (counts->rows[id])
            ranked[used++] = (ph_ranked){counts->rows[id], (uint32_t)id};
    qsort(ranked, used, sizeof *ranked, ph_ranked_compare_);
    return ranked;
}

/* A loop in which `row` points to each ph_ranked in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): g++ warns of parentheses around a declared name. */
#define PH_EACH_LARGEST_FIRST(host, row, counts) \
    for (const ph_ranked *row = ph_counts_ranked(host, counts); (row)->count; (row)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
