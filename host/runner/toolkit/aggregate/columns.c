#include "toolkit/aggregate/columns.h"

#include <strings.h>

uint32_t columns_find(const struct columns *columns, const char *name)
{
    for (uint32_t at = 0; at < columns->count; at++)
        if (strcasecmp(columns->list[at].declared.name, name) == 0)
            return at;
    return NO_INDEX;
}

static bool is_statistic(uint32_t kind)
{
    return kind >= PH_COLUMN_SUM && kind <= PH_COLUMN_HISTOGRAM;
}

static const char *flaw_of(const struct columns *columns, const ph_column *column)
{
    const bool needs_of = column->kind == PH_COLUMN_SHARE || column->kind == PH_COLUMN_AT_MAXIMUM;
    if (!is_key_kind(column->kind) && (column->kind < PH_COLUMN_COUNT || column->kind > PH_COLUMN_COMPUTED))
        return "is of a kind that this perfhost does not know";
    if (column->unit > PH_UNIT_PERCENT || column->flags & ~(PH_COLUMN_HIDDEN | PH_COLUMN_SIGNED))
        return "has a unit or a flag that this perfhost does not know";
    if (!*column->name || strpbrk(column->name, ",:"))
        return "has a name that --sort cannot take: an empty one, or one with ',' or ':'";
    if (columns_find(columns, column->name) != NO_INDEX)
        return "is declared twice";
    if (column->of ? is_key_kind(column->kind) || column->kind == PH_COLUMN_COMPUTED : needs_of)
        return column->of ? "cannot be `of` another" : "lacks the column that it is `of`";
    if (column->flags & PH_COLUMN_SIGNED && column->of && column->kind != PH_COLUMN_AT_MAXIMUM)
        return "cannot be signed by itself. Give the flag to the column that it is `of`";
    if (column->kind == PH_COLUMN_PERCENTILE && !(column->percentile > 0 && column->percentile <= 100))
        return "needs a percentile above 0 and at most 100";
    return NULL;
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
    else if (is_statistic(declared->kind) && !declared->of)
        columns->measures[column->index = columns->measure_count++] =
            (struct measure){columns->input_count++, NO_INDEX, declared->flags & PH_COLUMN_SIGNED, .name = name};
    else if (declared->kind == PH_COLUMN_AT_MAXIMUM)
        column->index = columns->input_count++;
    else if (declared->kind == PH_COLUMN_COMPUTED)
        column->index = columns->computed_count++;
}

static const char *link_column(struct columns *columns, struct column *column)
{
    const uint32_t kind = column->declared.kind;
    const uint32_t found = columns_find(columns, column->declared.of);
    if (found == NO_INDEX)
        return "is of a column that there is not";
    const struct column *other = &columns->list[found];
    if (kind == PH_COLUMN_SHARE) {
        column->index = found;
        column->declared.unit = PH_UNIT_PERCENT;
        return other->declared.kind == PH_COLUMN_COUNT || other->declared.kind == PH_COLUMN_SUM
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
    column->index = other->index;
    return NULL;
}

static const char *complete_column(struct columns *columns, struct column *column)
{
    const char *flaw = column->declared.of ? link_column(columns, column) : NULL;
    if (flaw || (column->declared.kind != PH_COLUMN_PERCENTILE && column->declared.kind != PH_COLUMN_HISTOGRAM))
        return flaw;
    columns->measures[column->index].has_histogram = true;
    return columns->measures[column->index].is_signed ? "cannot be of signed values" : NULL;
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
    for (uint32_t at = 0; at < count; at++) {
        const char *flaw = complete_column(columns, &columns->list[at]);
        if (flaw)
            return must_format("its column \"%s\" %s", declared[at].name, flaw);
    }
    for (struct measure *measure = columns->measures; measure < columns->measures + columns->measure_count; measure++)
        measure->is_plain = !measure->is_signed && measure->companion == NO_INDEX;
    return NULL;
}
