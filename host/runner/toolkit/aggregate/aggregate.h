/* One aggregate, and what the files of this folder do with it. */
#ifndef PERFHOST_TOOLKIT_AGGREGATE_AGGREGATE_H
#define PERFHOST_TOOLKIT_AGGREGATE_AGGREGATE_H

#include "toolkit/aggregate/rows.h"
#include "toolkit/toolkit.h"

struct sort_term {
    uint32_t column;
    bool descending;
};

typedef ARRAY(struct sort_term) sort_terms;

struct aggregate {
    struct rows rows;
    /* Whether the keys are names, and `order`, `totals` and `computed` are those of these rows. */
    bool settled;
    /* The number of inputs, while `add` has nothing to check or to reset; otherwise a number that no call has. */
    uint64_t quick_count;
    /* A bit for each part of the key that is a system call, and for each that is a data symbol. */
    uint64_t syscall_parts;
    uint64_t data_symbol_parts;
    /* By event: a bit for each measure that sums its periods. */
    ARRAY(uint64_t) sums_of_event;
    struct columns columns;

    char *name;
    bool hidden;
    bool saved;
    uint64_t default_top;
    sort_terms default_sort;

    /* The indexes of the rows, sorted. */
    uint32_t *order;
    /* By column: for a share, the total that it is of. */
    double totals[PH_MAX_COLUMNS];
    /* By row, then by computed column. */
    double *computed;
};

struct aggregates {
    ARRAY(struct aggregate *) list;
    bool printed;
    bool has_merged;
    /* Of many additions in a row, only the first counts. */
    uint64_t changes;
    /* For rates: the nanoseconds that the rows cover, and whether a merged state did not tell its own. */
    uint64_t duration;
    bool lacks_duration;
    /* What `cell` gave last. */
    ph_cell cell;
};

enum table_format { FORMAT_TEXT, FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON };

#define NEVER_QUICK UINT64_MAX

/* NULL, with the misuse reported, for a wrong id. */
static inline struct aggregate *aggregate_of(struct toolkit *toolkit, ph_aggregate_id id)
{
    if (LIKELY(toolkit->aggregates && id - 1 < toolkit->aggregates->list.count))
        return toolkit->aggregates->list.items[id - 1];
    toolkit_misuse(toolkit, "used an aggregate that it has not made");
    return NULL;
}

/* adding.c: the services `add` and `add_exact`. */
void aggregate_add(ph_host *host, ph_aggregate_id id, const uint64_t *inputs, uint32_t count, uint64_t times);
void aggregate_add_exact(ph_host *host, ph_aggregate_id id, const uint64_t *inputs, uint32_t count, uint64_t times,
                         uint64_t missing);
/* False, with the misuse reported, if a column of buckets has no bounds. */
bool aggregate_check_buckets(struct toolkit *toolkit, const struct aggregate *aggregate);

/* event_sums.c: fills `sums_of_event` for all the events so far. */
void aggregate_find_events(struct toolkit *toolkit, struct aggregate *aggregate);
/* A sum whose event the recording lacks is a gap. */
void aggregate_check_events(struct toolkit *toolkit, struct aggregate *aggregate);

/* key_names.c: replaces the ids in the keys with names, and joins the rows that then have one key. */
void aggregate_name_keys(struct toolkit *toolkit, struct aggregate *aggregate);
/* The services `text_key` and `key_name`. */
uint64_t key_of_text(ph_host *host, const char *text);
const char *name_of_key(ph_host *host, uint32_t kind, uint64_t input);
/* For an address in the process of the current sample. */
uint64_t data_symbol_key(struct toolkit *toolkit, uint64_t address);

/* cells.c, for an aggregate whose keys are names. `row` is an index into `rows`. */
ph_cell aggregate_cell(const struct toolkit *toolkit, const struct aggregate *aggregate, uint32_t row, uint32_t column);
void aggregate_sum_totals(struct aggregate *aggregate);
ph_cell integer_cell(uint64_t bits, bool is_signed);

/* sorting.c. Adds the terms of a list like "comm,count:asc" that name one of the columns. Returns the first that does
 * not, for the caller to free, or NULL. */
char *sort_terms_parse(sort_terms *terms, const struct columns *columns, const char *text);
/* Refuses a term of --sort that fits none of the aggregates. */
MUST_USE struct error *aggregates_check_sort(const struct aggregates *aggregates, const char *text);
/* Sets `order`. `asked` is the value of --sort, or NULL. */
void aggregate_sort(const struct toolkit *toolkit, struct aggregate *aggregate, const char *asked);

/* aggregate_state.c */
void aggregates_save(struct toolkit *toolkit);
void aggregates_merge(struct toolkit *toolkit, ph_reader *state);

/* printing.c: the first `row_count` rows of a settled aggregate. */
struct printed_table {
    const struct aggregate *aggregate;
    uint64_t row_count;
};

void print_tables(struct toolkit *toolkit, const struct printed_table *tables, size_t count, enum table_format format);

#endif
