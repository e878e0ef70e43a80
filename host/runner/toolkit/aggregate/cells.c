/* The value that a row has in a column. */
#include <math.h>

#include "toolkit/aggregate/aggregate.h"

static const ph_cell blank = {sizeof blank, PH_CELL_BLANK, .text = ""};

ph_cell integer_cell(uint64_t bits, bool is_signed)
{
    return (ph_cell){sizeof blank, is_signed ? PH_CELL_SIGNED : PH_CELL_UNSIGNED, bits,
                     is_signed ? (double)(int64_t)bits : (double)bits, ""};
}

static ph_cell real_cell(double value)
{
    return isfinite(value) ? (ph_cell){sizeof blank, PH_CELL_REAL, 0, value, ""} : blank;
}

static ph_cell wide_cell(wide_sum value, bool is_signed)
{
    const wide_sum lowest = is_signed ? (wide_sum)INT64_MIN : 0;
    const wide_sum highest = is_signed ? (wide_sum)INT64_MAX : (wide_sum)UINT64_MAX;
    return integer_cell((uint64_t)MAX(MIN(value, highest), lowest), is_signed);
}

static ph_cell key_cell(const struct toolkit *toolkit, uint32_t kind, const struct row *row, uint32_t part)
{
    const uint64_t key = row->key[part];
    if (key == PH_NO_VALUE && !(row->exact >> part & 1))
        return blank;
    if (is_named_kind(kind))
        return (ph_cell){sizeof blank, PH_CELL_TEXT, .text = text_of_key(toolkit, key)};
    return integer_cell(key, kind == PH_COLUMN_INTEGER);
}

static ph_cell statistic_cell(const ph_column *column, const struct statistics *statistics, bool is_signed)
{
    const uint64_t flip = is_signed ? SIGN_BIT : 0;
    if (column->kind == PH_COLUMN_COUNT)
        return integer_cell(statistics->count, false);
    if (!statistics->count)
        return blank;
    switch (column->kind) {
    case PH_COLUMN_SUM:
    case PH_COLUMN_EVENT_SUM:
        return wide_cell(statistics->sum, is_signed);
    case PH_COLUMN_MINIMUM:
        return integer_cell(statistics->minimum ^ flip, is_signed);
    case PH_COLUMN_MAXIMUM:
        return integer_cell(statistics->maximum ^ flip, is_signed);
    case PH_COLUMN_MEAN:
        /* A part of a nanosecond or of a byte is not worth showing. */
        if (column->unit != PH_UNIT_NONE && column->unit != PH_UNIT_PERCENT)
            return wide_cell(statistics->sum / (wide_sum)statistics->count, is_signed);
        return real_cell((double)statistics->sum / (double)statistics->count);
    case PH_COLUMN_PERCENTILE:
        return integer_cell(histogram_percentile(statistics->histogram, column->percentile), false);
    case PH_COLUMN_AT_MAXIMUM:
        return statistics->at_maximum == PH_NO_VALUE && !statistics->at_maximum_is_exact
                   ? blank
                   : integer_cell(statistics->at_maximum, column->flags & PH_COLUMN_SIGNED);
    default:
        return blank;
    }
}

static ph_cell summed_cell(const struct aggregate *aggregate, const struct row *row, const struct column *column)
{
    if (column->index == NO_INDEX)
        return integer_cell(row->count, false);
    return statistic_cell(&column->declared, &row_statistics(&aggregate->rows, row)[column->index],
                          aggregate->columns.measures[column->index].is_signed);
}

static ph_cell quotient_cell(ph_cell dividend, double divisor, double factor)
{
    return dividend.type == PH_CELL_BLANK || divisor == 0 ? blank : real_cell(factor * dividend.real / divisor);
}

// NOLINTNEXTLINE(misc-no-recursion): a ratio is of earlier ratios only.
ph_cell aggregate_cell(const struct toolkit *toolkit, const struct aggregate *aggregate, uint32_t row, uint32_t column)
{
    const struct columns *columns = &aggregate->columns;
    const struct column *shown = &columns->list[column];
    const struct row *values = row_at(&aggregate->rows, row);
    if (is_key_kind(shown->declared.kind))
        return key_cell(toolkit, shown->declared.kind, values, shown->index);
    if (shown->declared.kind == PH_COLUMN_COMPUTED)
        return real_cell(aggregate->computed[(size_t)row * columns->computed_count + shown->index]);
    if (shown->declared.kind == PH_COLUMN_RATIO)
        return quotient_cell(aggregate_cell(toolkit, aggregate, row, shown->index),
                             aggregate_cell(toolkit, aggregate, row, shown->divisor).real,
                             shown->declared.unit == PH_UNIT_PERCENT ? 100 : 1);
    if (shown->declared.kind != PH_COLUMN_SHARE && shown->declared.kind != PH_COLUMN_RATE)
        return summed_cell(aggregate, values, shown);
    const ph_cell part = summed_cell(aggregate, values, &columns->list[shown->index]);
    if (shown->declared.kind == PH_COLUMN_SHARE)
        return quotient_cell(part, aggregate->totals[column], 100);
    const double nanoseconds_per_second = 1e9;
    const struct aggregates *all = toolkit->aggregates;
    return quotient_cell(part, all->lacks_duration ? 0 : (double)all->duration, nanoseconds_per_second);
}

void aggregate_sum_totals(struct aggregate *aggregate)
{
    const struct columns *columns = &aggregate->columns;
    for (uint32_t column = 0; column < columns->count; column++) {
        wide_sum total = 0;
        for (uint32_t row = 0; columns->list[column].declared.kind == PH_COLUMN_SHARE && row < aggregate->rows.count;
             row++) {
            const ph_cell part =
                summed_cell(aggregate, row_at(&aggregate->rows, row), &columns->list[columns->list[column].index]);
            total += part.type == PH_CELL_SIGNED ? (wide_sum)(int64_t)part.integer : (wide_sum)part.integer;
        }
        aggregate->totals[column] = (double)total;
    }
}
