#include "toolkit/aggregate/columns.h"

#include <strings.h>

#include "util/words.h"

uint32_t columns_find(const struct columns *columns, const char *name)
{
    for (uint32_t at = 0; at < columns->count; at++)
        if (strcasecmp(columns->list[at].declared.name, name) == 0)
            return at;
    return NO_INDEX;
}

static bool is_statistic(uint32_t kind)
{
    return (kind >= PH_COLUMN_SUM && kind <= PH_COLUMN_HISTOGRAM) || kind == PH_COLUMN_EVENT_SUM;
}

static const char *flaw_of(const struct columns *columns, const ph_column *column)
{
    const bool needs_of = column->kind == PH_COLUMN_SHARE || column->kind == PH_COLUMN_AT_MAXIMUM ||
                          column->kind == PH_COLUMN_RATIO || column->kind == PH_COLUMN_RATE;
    if (!is_key_kind(column->kind) && (column->kind < PH_COLUMN_COUNT || column->kind > PH_COLUMN_BUCKETS))
        return "is of a kind that this perfhost does not know";
    if (column->unit > PH_UNIT_PERCENT || column->flags & ~(PH_COLUMN_HIDDEN | PH_COLUMN_SIGNED))
        return "has a unit or a flag that this perfhost does not know";
    if (!*column->name || strpbrk(column->name, ",:"))
        return "has a name that --sort cannot take: an empty one, or one with ',' or ':'";
    if (columns_find(columns, column->name) != NO_INDEX)
        return "is declared twice";
    if (column->of ? is_key_kind(column->kind) || column->kind == PH_COLUMN_COMPUTED : needs_of)
        return column->of ? "cannot be `of` another" : "lacks the column that it is `of`";
    if (column->flags & PH_COLUMN_SIGNED && column->kind == PH_COLUMN_EVENT_SUM)
        return "cannot be signed";
    if (column->flags & PH_COLUMN_SIGNED && column->of && column->kind != PH_COLUMN_AT_MAXIMUM)
        return "cannot be signed by itself. Give the flag to the column that it is `of`";
    if (column->kind == PH_COLUMN_PERCENTILE && !(column->percentile > 0 && column->percentile <= 100))
        return "needs a percentile above 0 and at most 100";
    return NULL;
}

static struct measure *add_measure(struct columns *columns, struct column *column, bool takes_input)
{
    struct measure *measure = &columns->measures[column->index = columns->measure_count++];
    *measure = (struct measure){takes_input ? columns->input_count++ : NO_INDEX, NO_INDEX,
                                column->declared.flags & PH_COLUMN_SIGNED, .name = column->declared.name};
    return measure;
}

/* A column that is of another gets its index once all are known. */
static void add_column(struct columns *columns, const ph_column *declared)
{
    struct column *column = &columns->list[columns->count++];
    *column = (struct column){*declared, NO_INDEX};
    const char *name = column->declared.name = arena_string(&columns->names, declared->name);
    if (declared->of)
        column->declared.of = arena_string(&columns->names, declared->of);
    if (is_key_kind(declared->kind))
        columns->keys[column->index = columns->key_count++] =
            (struct key_part){columns->input_count++, declared->kind, name};
    else if (declared->kind == PH_COLUMN_EVENT_SUM)
        add_measure(columns, column, false)->event = column->declared.of ?: name;
    else if (declared->kind == PH_COLUMN_BUCKETS)
        add_measure(columns, column, !declared->of)->has_buckets = true;
    else if (is_statistic(declared->kind) && !declared->of)
        add_measure(columns, column, true);
    else if (declared->kind == PH_COLUMN_AT_MAXIMUM)
        column->index = columns->input_count++;
    else if (declared->kind == PH_COLUMN_COMPUTED)
        column->index = columns->computed_count++;
    if (declared->kind == PH_COLUMN_EVENT_SUM)
        column->declared.of = NULL;
}

/* A ratio of ratios names earlier ones, so that none is of itself. */
static bool is_operand(const struct columns *columns, const struct column *ratio, uint32_t index)
{
    const uint32_t kind = columns->list[index].declared.kind;
    return !is_named_kind(kind) && !is_histogram_kind(kind) &&
           (kind != PH_COLUMN_RATIO || &columns->list[index] < ratio);
}

static const char *link_ratio(const struct columns *columns, struct column *column)
{
    AUTO_FREE char *names = must_copy(column->declared.of);
    char *divisor = names;
    column->index = columns_find(columns, trimmed(strsep(&divisor, ":")));
    if (!divisor)
        return "must be of two columns, as \"first:second\"";
    column->divisor = columns_find(columns, trimmed(divisor));
    if (column->index == NO_INDEX || column->divisor == NO_INDEX)
        return "is of a column that there is not";
    return is_operand(columns, column, column->index) && is_operand(columns, column, column->divisor)
               ? NULL
               : "must be of numbers, and of no ratio that comes after it";
}

static const char *link_column(struct columns *columns, struct column *column)
{
    const uint32_t kind = column->declared.kind;
    const uint32_t found = columns_find(columns, column->declared.of);
    if (found == NO_INDEX)
        return "is of a column that there is not";
    const struct column *other = &columns->list[found];
    if (kind == PH_COLUMN_SHARE || kind == PH_COLUMN_RATE) {
        column->index = found;
        column->declared.unit = kind == PH_COLUMN_SHARE ? PH_UNIT_PERCENT : column->declared.unit ?: other->declared.unit;
        columns->has_rate |= kind == PH_COLUMN_RATE;
        return other->declared.kind == PH_COLUMN_COUNT || other->declared.kind == PH_COLUMN_SUM ||
                       other->declared.kind == PH_COLUMN_EVENT_SUM
                   ? NULL
                   : "must be of a count or a sum";
    }
    if (!is_statistic(other->declared.kind) || other->declared.of)
        return "must be of a statistic that has an input of its own";
    struct measure *measure = &columns->measures[other->index];
    if (kind == PH_COLUMN_AT_MAXIMUM) {
        if (measure->companion != NO_INDEX)
            return "is the second to be at the maximum of one column";
        measure->companion = column->index;
    } else if (kind != PH_COLUMN_COUNT && !column->declared.unit) {
        column->declared.unit = other->declared.unit;
    }
    if (kind == PH_COLUMN_BUCKETS) {
        columns->measures[column->index].input = measure->input;
        columns->measures[column->index].is_signed = measure->is_signed;
    } else {
        column->index = other->index;
    }
    return NULL;
}

static const char *complete_column(struct columns *columns, struct column *column)
{
    const uint32_t kind = column->declared.kind;
    if (kind == PH_COLUMN_RATIO)
        return link_ratio(columns, column);
    const char *flaw = column->declared.of ? link_column(columns, column) : NULL;
    if (flaw || (kind != PH_COLUMN_PERCENTILE && !is_histogram_kind(kind)))
        return flaw;
    columns->measures[column->index].has_histogram = true;
    return columns->measures[column->index].is_signed && kind != PH_COLUMN_BUCKETS ? "cannot be of signed values"
                                                                                   : NULL;
}

char *columns_declare(struct columns *columns, const ph_column *declared, uint32_t count)
{
    if (!declared || count == 0 || count > PH_MAX_COLUMNS)
        return must_format("it must have 1 to %d columns", PH_MAX_COLUMNS);
    for (uint32_t at = 0; at < count; at++) {
        if (!declared[at].name)
            return must_format("its column %u has no name", at + 1);
        const char *flaw = flaw_of(columns, &declared[at]);
        if (flaw)
            return must_format("its column \"%s\" %s", declared[at].name, flaw);
        add_column(columns, &declared[at]);
    }
    for (struct measure *measure = columns->measures; measure < columns->measures + columns->measure_count; measure++)
        if (measure->event)
            measure->input = columns->input_count + columns->event_sum_count++;
    for (uint32_t at = 0; at < count; at++) {
        const char *flaw = complete_column(columns, &columns->list[at]);
        if (flaw)
            return must_format("its column \"%s\" %s", declared[at].name, flaw);
    }
    for (struct measure *measure = columns->measures; measure < columns->measures + columns->measure_count; measure++)
        measure->is_plain = !measure->is_signed && measure->companion == NO_INDEX && !measure->has_buckets;
    return NULL;
}

const char *columns_set_buckets(struct columns *columns, const char *name, const uint64_t *bounds, uint32_t count)
{
    const uint32_t found = name ? columns_find(columns, name) : NO_INDEX;
    if (found == NO_INDEX || columns->list[found].declared.kind != PH_COLUMN_BUCKETS)
        return "that is no column of buckets";
    _Static_assert(PH_MAX_BUCKET_BOUNDS == 500, "the message has the number");
    if (!bounds || !count || count > PH_MAX_BUCKET_BOUNDS)
        return "it takes 1 to 500 bounds";
    struct measure *measure = &columns->measures[columns->list[found].index];
    const uint64_t flip = measure->is_signed ? SIGN_BIT : 0;
    for (uint32_t at = 1; at < count; at++)
        if ((bounds[at - 1] ^ flip) >= (bounds[at] ^ flip))
            return "the bounds must ascend";
    measure->bounds = memcpy(arena_allocate(&columns->names, count * sizeof *bounds), bounds, count * sizeof *bounds);
    measure->bound_count = count;
    return NULL;
}
