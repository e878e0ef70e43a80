/* Saving and merging aggregates, in the numbers and strings of <perfhost/sdk/state.h>:
 *
 *   the number of aggregates, and for each: its name, its shape, the number of rows
 *     for each row: its key, its count
 *       for each measure: its count, and unless that is 0: the halves of its sum, its minimum, its maximum, what came
 *       with the maximum, and with a histogram the number of buckets and each one's largest value and count
 *   in a plugin that has a rate: the nanoseconds that the rows cover
 *
 * A part of a key is a number; a name is 0 for a blank, or 1 and a string. Where PH_NO_VALUE is a number, the row's
 * count follows a 0, the bits of those parts of the key, and the bits of the measures that have it at their maximum. */
#include "toolkit/aggregate/aggregate.h"

/* What the rows hold, as opposed to how they are shown. The caller frees it. */
static char *shape_of(const struct columns *columns, uint32_t measure_count)
{
    char *shape = must_copy("");
    for (const struct key_part *part = columns->keys; part < columns->keys + columns->key_count; part++)
        append_format(&shape, "%s:%s,", part->name, is_named_kind(part->kind) ? "name" : "number");
    for (const struct measure *measure = columns->measures; measure < columns->measures + measure_count; measure++) {
        append_format(&shape, "%s:%s%s%s", measure->name, measure->is_signed ? "signed" : "unsigned",
                      measure->has_histogram ? "+histogram" : "", measure->companion != NO_INDEX ? "+at-maximum" : "");
        for (uint32_t at = 0; at < measure->bound_count; at++)
            append_format(&shape, "+%" PRIu64, measure->bounds[at]);
        append_format(&shape, "%s%s,", measure->event ? "+event=" : "", measure->event ?: "");
    }
    return shape;
}

static void save_statistics(ph_host *host, const struct statistics *statistics, bool has_histogram)
{
    ph_save_number(host, statistics->count);
    if (!statistics->count)
        return;
    ph_save_number(host, (uint64_t)statistics->sum);
    ph_save_number(host, (uint64_t)((__uint128_t)statistics->sum >> 64));
    ph_save_number(host, statistics->minimum);
    ph_save_number(host, statistics->maximum);
    ph_save_number(host, statistics->at_maximum);
    if (!has_histogram)
        return;
    size_t count;
    AUTO_FREE struct bucket *buckets = histogram_sorted(statistics->histogram, &count);
    ph_save_number(host, count);
    for (size_t at = 0; at < count; at++) {
        ph_save_number(host, buckets[at].largest);
        ph_save_number(host, buckets[at].count);
    }
}

static void merge_statistics(struct statistics *into, bool has_histogram, bool is_exact, ph_reader *state)
{
    struct statistics saved = {.count = ph_read_number(state), .at_maximum_is_exact = is_exact};
    if (!saved.count)
        return;
    const uint64_t low = ph_read_number(state);
    saved.sum = (wide_sum)((__uint128_t)ph_read_number(state) << 64 | low);
    saved.minimum = ph_read_number(state);
    saved.maximum = ph_read_number(state);
    saved.at_maximum = ph_read_number(state);
    statistics_merge(into, &saved);
    for (uint64_t left = has_histogram ? ph_read_number(state) : 0; left && !state->failed; left--) {
        const uint64_t largest = ph_read_number(state);
        const uint64_t count = ph_read_number(state);
        if (count)
            histogram_add(&into->histogram, largest, count);
    }
}

static void save_row(struct toolkit *toolkit, const struct rows *rows, const struct row *row)
{
    ph_host *host = toolkit->host;
    const struct columns *columns = rows->columns;
    for (uint32_t part = 0; part < columns->key_count; part++) {
        const bool named = is_named_kind(columns->keys[part].kind);
        ph_save_number(host, named ? row->key[part] != PH_NO_VALUE : row->key[part]);
        if (named && row->key[part] != PH_NO_VALUE)
            ph_save_string(host, text_of_key(toolkit, row->key[part]));
    }
    uint64_t exact_measures = 0;
    for (uint32_t at = 0; at < columns->measure_count; at++)
        exact_measures |= (uint64_t)row_statistics(rows, row)[at].at_maximum_is_exact << at;
    if (row->exact || exact_measures || !row->count) {
        ph_save_number(host, 0);
        ph_save_number(host, row->exact);
        ph_save_number(host, exact_measures);
    }
    ph_save_number(host, row->count);
    for (uint32_t at = 0; at < columns->measure_count; at++)
        save_statistics(host, &row_statistics(rows, row)[at], columns->measures[at].has_histogram);
}

static void merge_row(struct toolkit *toolkit, struct rows *rows, uint32_t measure_count, ph_reader *state)
{
    const struct columns *columns = rows->columns;
    uint64_t key[PH_MAX_COLUMNS];
    uint64_t may_be_exact = 0;
    for (uint32_t part = 0; part < columns->key_count; part++) {
        key[part] = ph_read_number(state);
        if (is_named_kind(columns->keys[part].kind))
            key[part] = key[part] ? text_key(toolkit, ph_read_string(state)) : PH_NO_VALUE;
        else
            may_be_exact |= (uint64_t)(key[part] == PH_NO_VALUE) << part;
    }
    const uint64_t count = ph_read_number(state);
    const uint64_t exact = count ? 0 : ph_read_number(state);
    const uint64_t exact_measures = count ? 0 : ph_read_number(state);
    struct row *row = rows_find(rows, key, exact & may_be_exact);
    row->count = saturating_add(row->count, count ?: ph_read_number(state));
    for (uint32_t at = 0; at < measure_count; at++)
        merge_statistics(&row_statistics(rows, row)[at], columns->measures[at].has_histogram, exact_measures >> at & 1,
                         state);
}

/* Those that `configure` made come first. */
static size_t saved_count(const struct aggregates *aggregates)
{
    size_t count = 0;
    while (aggregates && count < aggregates->list.count && aggregates->list.items[count]->saved)
        count++;
    return count;
}

/* One without rows is left out, so that a state does not depend on columns that are only printed. */
void aggregates_save(struct toolkit *toolkit)
{
    const size_t count = saved_count(toolkit->aggregates);
    size_t with_rows = 0;
    for (size_t at = 0; at < count; at++)
        with_rows += toolkit->aggregates->list.items[at]->rows.count > 0;
    ph_save_number(toolkit->host, with_rows);
    for (size_t at = 0; at < count; at++) {
        struct aggregate *aggregate = toolkit->aggregates->list.items[at];
        if (!aggregate->rows.count)
            continue;
        AUTO_FREE char *shape = shape_of(&aggregate->columns, aggregate->columns.measure_count);
        if (!aggregate->settled)
            aggregate_name_keys(toolkit, aggregate);
        ph_save_string(toolkit->host, aggregate->name);
        ph_save_string(toolkit->host, shape);
        ph_save_number(toolkit->host, aggregate->rows.count);
        for (uint32_t row = 0; row < aggregate->rows.count; row++)
            save_row(toolkit, &aggregate->rows, row_at(&aggregate->rows, row));
    }
    if (toolkit->times_records && !toolkit->aggregates->lacks_duration)
        ph_save_number(toolkit->host, toolkit->aggregates->duration);
}

/* A later version of a plugin may have more measures at the end. `*measure_count` gets how many the state has. */
static struct aggregate *aggregate_like(const struct toolkit *toolkit, const char *name, const char *shape,
                                        uint32_t *measure_count)
{
    const struct aggregates *aggregates = toolkit->aggregates;
    for (size_t at = 0; at < saved_count(aggregates); at++) {
        struct aggregate *aggregate = aggregates->list.items[at];
        const uint32_t all = aggregate->columns.measure_count;
        for (*measure_count = toolkit->merges_earlier_version ? 0 : all; *measure_count <= all; ++*measure_count) {
            AUTO_FREE char *own_shape = shape_of(&aggregate->columns, *measure_count);
            if (strcmp(aggregate->name, name) == 0 && strcmp(own_shape, shape) == 0)
                return aggregate;
        }
    }
    return NULL;
}

void aggregates_merge(struct toolkit *toolkit, ph_reader *state)
{
    if (!toolkit->aggregates)
        toolkit->aggregates = NEW(struct aggregates);
    toolkit->aggregates->has_merged = true;
    for (uint64_t left = ph_read_number(state); left && !state->failed; left--) {
        const char *name = ph_read_string(state);
        uint32_t measure_count;
        struct aggregate *aggregate = aggregate_like(toolkit, name, ph_read_string(state), &measure_count);
        if (!aggregate) {
            if (!state->failed)
                ph_fail(toolkit->host,
                        "the saved state has an aggregate \"%s\" whose columns this run does not have.\n"
                        "Merge it with the version of the plugin, and the options, that saved it.",
                        name);
            state->failed = true;
            return;
        }
        aggregate->settled = false;
        for (uint64_t rows = ph_read_number(state); rows && !state->failed; rows--)
            merge_row(toolkit, &aggregate->rows, measure_count, state);
    }
    const bool has_duration = state->left;
    const uint64_t duration = has_duration ? ph_read_number(state) : 0;
    toolkit->aggregates->lacks_duration |= !has_duration;
    toolkit->aggregates->duration = saturating_add(toolkit->aggregates->duration, duration);
}
