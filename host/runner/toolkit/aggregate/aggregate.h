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
    /* A bit for each part of the key that is a system call. */
    uint64_t syscall_parts;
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
    /* What `cell` gave last. */
    ph_cell cell;
};

enum table_format { FORMAT_TEXT, FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON };

/* key_names.c: replaces the ids in the keys with names, and joins the rows that then have one key. */
void aggregate_name_keys(struct toolkit *toolkit, struct aggregate *aggregate);

/* cells.c, for an aggregate whose keys are names. `row` is an index into `rows`. */
ph_cell aggregate_cell(const struct toolkit *toolkit, const struct aggregate *aggregate, uint32_t row, uint32_t column);
void aggregate_sum_totals(struct aggregate *aggregate);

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
