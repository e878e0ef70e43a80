/* The order of an aggregate's rows. It is total, so the order of merging never shows. */
#include <strings.h>

#include "toolkit/aggregate/aggregate.h"
#include "util/words.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool add_term(sort_terms *terms, const struct columns *columns, const char *term)
{
    AUTO_FREE char *copy = must_copy(term);
    char *direction = copy;
    const uint32_t column = columns_find(columns, trimmed(strsep(&direction, ":")));
    if (column == NO_INDEX || is_histogram_kind(columns->list[column].declared.kind))
        return false;
    bool descending = !is_key_kind(columns->list[column].declared.kind);
    if (direction) {
        direction = trimmed(direction);
        descending = strcasecmp(direction, "desc") == 0;
        if (!descending && strcasecmp(direction, "asc") != 0)
            return false;
    }
    *ARRAY_PUSH(terms) = (struct sort_term){column, descending};
    return true;
}

char *sort_terms_parse(sort_terms *terms, const struct columns *columns, const char *text)
{
    AUTO_FREE char *copy = must_copy(text);
    char *unknown = NULL;
    for (char *rest = copy, *term; (term = strsep(&rest, ","));) {
        term = trimmed(term);
        if (*term && !add_term(terms, columns, term) && !unknown)
            unknown = must_copy(term);
    }
    return unknown;
}

static bool any_takes(const struct aggregates *aggregates, const char *term)
{
    sort_terms terms = {0};
    for (size_t at = 0; at < aggregates->list.count; at++)
        add_term(&terms, &aggregates->list.items[at]->columns, term);
    free(terms.items);
    return terms.count;
}

static struct error *unknown_term(const struct aggregates *aggregates, const char *term)
{
    struct strings names = {0};
    AUTO_FREE char *listed = must_copy("");
    for (size_t at = 0; at < aggregates->list.count; at++) {
        const struct columns *columns = &aggregates->list.items[at]->columns;
        for (const struct column *column = columns->list; column < columns->list + columns->count; column++) {
            const size_t count = names.by_id.count;
            if (!(column->declared.flags & PH_COLUMN_HIDDEN) && !is_histogram_kind(column->declared.kind) &&
                strings_intern(&names, column->declared.name) == count)
                append_format(&listed, "%s%s", count ? ", " : "", column->declared.name);
        }
    }
    strings_free(&names);
    return error_usage("--sort cannot sort by '%s'.\nThe columns are: %s. Each may be followed by :asc or :desc.", term,
                       listed);
}

struct error *aggregates_check_sort(const struct aggregates *aggregates, const char *text)
{
    AUTO_FREE char *copy = must_copy(text);
    for (char *rest = copy, *term; (term = strsep(&rest, ","));) {
        term = trimmed(term);
        if (*term && !any_takes(aggregates, term))
            return unknown_term(aggregates, term);
    }
    return NULL;
}

/* A blank comes before every value. */
static int compare_cells(const ph_cell *a, const ph_cell *b)
{
    if (a->type != b->type)
        return COMPARE(a->type, b->type);
    if (a->type == PH_CELL_TEXT)
        return a->text == b->text ? 0 : strcmp(a->text, b->text);
    if (a->type == PH_CELL_SIGNED)
        return COMPARE((int64_t)a->integer, (int64_t)b->integer);
    return a->type == PH_CELL_REAL ? COMPARE(a->real, b->real) : COMPARE(a->integer, b->integer);
}

struct sorting {
    sort_terms terms;
    /* By row, then by term. */
    ph_cell *cells;
};

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    const ph_cell *a = sorting->cells + *(const uint32_t *)left * sorting->terms.count;
    const ph_cell *b = sorting->cells + *(const uint32_t *)right * sorting->terms.count;
    for (size_t at = 0; at < sorting->terms.count; at++) {
        const int order =
            sorting->terms.items[at].descending ? compare_cells(b + at, a + at) : compare_cells(a + at, b + at);
        if (order)
            return order;
    }
    return 0;
}

static void add_default_terms(sort_terms *terms, const struct aggregate *aggregate)
{
    const struct columns *columns = &aggregate->columns;
    for (size_t at = 0; at < aggregate->default_sort.count; at++)
        *ARRAY_PUSH(terms) = aggregate->default_sort.items[at];
    for (uint32_t at = 0; !aggregate->default_sort.count && at < columns->count; at++) {
        const uint32_t kind = columns->list[at].declared.kind;
        if (!is_key_kind(kind) && !is_histogram_kind(kind)) {
            *ARRAY_PUSH(terms) = (struct sort_term){at, true};
            break;
        }
    }
    for (uint32_t at = 0; at < columns->count; at++)
        if (is_key_kind(columns->list[at].declared.kind))
            *ARRAY_PUSH(terms) = (struct sort_term){at, false};
}

void aggregate_sort(const struct toolkit *toolkit, struct aggregate *aggregate, const char *asked)
{
    const uint32_t count = aggregate->rows.count;
    struct sorting sorting = {0};
    free(sort_terms_parse(&sorting.terms, &aggregate->columns, asked ?: ""));
    add_default_terms(&sorting.terms, aggregate);

    free(aggregate->order);
    aggregate->order = must_allocate(count, sizeof *aggregate->order);
    ph_cell *cell = sorting.cells = must_allocate(count * sorting.terms.count, sizeof *cell);
    for (uint32_t row = 0; row < count; row++) {
        aggregate->order[row] = row;
        for (size_t at = 0; at < sorting.terms.count; at++)
            *cell++ = aggregate_cell(toolkit, aggregate, row, sorting.terms.items[at].column);
    }
    qsort_r(aggregate->order, count, sizeof *aggregate->order, compare_rows, &sorting);
    free(sorting.cells);
    free(sorting.terms.items);
}
