/* Adding to an aggregate. The usual addition calls nothing, and leaves all others to `add_any`. */
#include "toolkit/aggregate/aggregate.h"
#include "toolkit/system_names.h"

bool aggregate_check_buckets(struct toolkit *toolkit, const struct aggregate *aggregate)
{
    for (uint32_t at = 0; at < aggregate->columns.measure_count; at++) {
        const struct measure *measure = &aggregate->columns.measures[at];
        if (measure->has_buckets && !measure->bounds) {
            toolkit_misuse(toolkit,
                           "gave the column \"%s\" of \"%s\" no bounds. Call PH_SET_BUCKETS (in Rust, "
                           "set_buckets) after making it",
                           measure->name, aggregate->name);
            return false;
        }
    }
    return true;
}

/* For the first addition since it was made or read. */
static bool open_aggregate(struct toolkit *toolkit, struct aggregate *aggregate)
{
    if (toolkit->aggregates->printed) {
        toolkit_misuse(toolkit, "added to \"%s\" after printing its aggregates", aggregate->name);
        return false;
    }
    if (!aggregate_check_buckets(toolkit, aggregate))
        return false;
    toolkit->aggregates->changes++;
    aggregate->settled = false;
    aggregate->quick_count = aggregate->columns.input_count;
    return true;
}

/* The number of a system call and a data address mean something only together with their process. Numbers of calls
 * that stay are later named as native ones. */
static ALWAYS_INLINE uint64_t parts_to_name_now(const struct toolkit *toolkit, const struct aggregate *aggregate)
{
    return aggregate->data_symbol_parts |
           (aggregate->syscall_parts && toolkit->session->machine->has_32_bit_process ? aggregate->syscall_parts : 0);
}

static struct row *row_for(struct toolkit *toolkit, struct aggregate *aggregate, const struct addition *addition)
{
    const uint64_t named_now = parts_to_name_now(toolkit, aggregate);
    const uint32_t key_count = aggregate->columns.key_count;
    uint64_t key[PH_MAX_COLUMNS];
    uint64_t exact = 0;
    for (uint32_t at = 0; at < key_count; at++) {
        const struct key_part *part = &aggregate->columns.keys[at];
        const bool is_exact = addition->exact >> part->input & 1;
        key[at] = addition->inputs[part->input];
        if (named_now >> at & 1 && !is_text_key(key[at]) && (key[at] != PH_NO_VALUE || is_exact))
            key[at] = part->kind == PH_COLUMN_SYSCALL ? syscall_key(toolkit, (int64_t)key[at])
                                                      : data_symbol_key(toolkit, key[at]);
        else
            exact |= (uint64_t)is_exact << at;
    }
    return (exact ? NULL : rows_look_up(&aggregate->rows, key, key_count)) ?: rows_find(&aggregate->rows, key, exact);
}

/* Puts the plugin's inputs into `all`, and the periods of the events after them. */
static void add_periods(struct toolkit *toolkit, struct aggregate *aggregate, struct addition *addition, uint64_t *all)
{
    const struct columns *columns = &aggregate->columns;
    const ph_sample *sample = toolkit->session->current;
    if (toolkit->concluding)
        toolkit_misuse(toolkit, "added to \"%s\" at its end, where no sample has an event to sum", aggregate->name);
    if (sample && sample->event >= aggregate->sums_of_event.count)
        aggregate_find_events(toolkit, aggregate);
    const uint64_t sums =
        sample && sample->event < aggregate->sums_of_event.count ? aggregate->sums_of_event.items[sample->event] : 0;
    for (uint32_t at = 0; at < columns->input_count; at++)
        all[at] = addition->inputs[at];
    for (uint32_t at = 0; at < columns->measure_count; at++) {
        const struct measure *measure = &columns->measures[at];
        if (!measure->event)
            continue;
        all[measure->input] = sums >> at & 1 ? sample->period : PH_NO_VALUE;
        addition->exact |= (uint64_t)(sums >> at & 1 && all[measure->input] == PH_NO_VALUE) << measure->input;
    }
    addition->inputs = all;
}

static ALWAYS_INLINE void add_measures(struct statistics *statistics, const struct measure *measure, uint32_t count,
                                       const struct addition *addition)
{
    for (; count; count--, statistics++, measure++) {
        const uint64_t value = addition->inputs[measure->input];
        if (value == PH_NO_VALUE ? addition->exact
                                 : addition->times > 1 || !statistics_add_quickly(statistics, measure, value))
            statistics_add(statistics, measure, addition);
    }
}

static NEVER_INLINE void add_any(ph_host *host, ph_aggregate_id id, const uint64_t *inputs, uint32_t count,
                                 uint64_t times, uint64_t exact)
{
    struct toolkit *toolkit = toolkit_of(host);
    struct aggregate *aggregate = aggregate_of(toolkit, id);
    if (!aggregate)
        return;
    const struct columns *columns = &aggregate->columns;
    if (count != columns->input_count || (count && !inputs)) {
        toolkit_misuse(toolkit, "gave \"%s\" %" PRIu32 " inputs, and its columns take %" PRIu32, aggregate->name,
                       inputs ? count : 0, columns->input_count);
        return;
    }
    if (toolkit->muted || !times || (aggregate->quick_count == NEVER_QUICK && !open_aggregate(toolkit, aggregate)))
        return;
    struct addition addition = {inputs, exact, times};
    uint64_t with_periods[PH_MAX_COLUMNS];
    if (columns->event_sum_count)
        add_periods(toolkit, aggregate, &addition, with_periods);
    struct row *row = row_for(toolkit, aggregate, &addition);
    row->count = saturating_add(row->count, times);
    add_measures(row_statistics(&aggregate->rows, row), columns->measures, columns->measure_count, &addition);
}

static NEVER_INLINE void add_other_measures(struct statistics *statistics, const struct measure *measure,
                                            uint32_t count, const uint64_t *inputs)
{
    add_measures(statistics, measure, count, &(struct addition){inputs, 0, 1});
}

/* False, with nothing done, for a new row. `key_count` is a constant for the usual keys, which unrolls the loops. */
static ALWAYS_INLINE bool add_once(struct aggregate *aggregate, const uint64_t *inputs, uint32_t key_count)
{
    uint64_t key[PH_MAX_COLUMNS];
#pragma GCC unroll 3
    for (uint32_t part = 0; part < key_count; part++)
        key[part] = inputs[aggregate->columns.keys[part].input];
    struct row *row = rows_look_up(&aggregate->rows, key, key_count);
    if (UNLIKELY(!row || row->count == UINT64_MAX))
        return false;
    row->count++;
    struct statistics *statistics = (struct statistics *)(row->key + key_count);
    const struct measure *measure = aggregate->columns.measures;
    for (uint32_t left = aggregate->columns.measure_count; left; left--, statistics++, measure++) {
        const uint64_t value = inputs[measure->input];
        if (value != PH_NO_VALUE && !statistics_add_quickly(statistics, measure, value)) {
            add_other_measures(statistics, measure, left, inputs);
            break;
        }
    }
    return true;
}

/* Each size of key has a function of its own, which saves only the registers that it needs. */
#define ADDER(name, key_count)                                                               \
    static NEVER_INLINE void name(ph_host *host, ph_aggregate_id id, const uint64_t *inputs, \
                                  struct aggregate *aggregate)                               \
    {                                                                                        \
        if (UNLIKELY(!add_once(aggregate, inputs, key_count)))                               \
            add_any(host, id, inputs, aggregate->columns.input_count, 1, 0);                 \
    }
ADDER(add_by_one, 1)
ADDER(add_by_two, 2)
ADDER(add_by_three, 3)
ADDER(add_by_many, aggregate->columns.key_count)

void aggregate_add(ph_host *host, ph_aggregate_id id, const uint64_t *inputs, uint32_t count, uint64_t times)
{
    const struct toolkit *toolkit = toolkit_of(host);
    const struct aggregates *aggregates = toolkit->aggregates;
    struct aggregate *aggregate = aggregates && id - 1 < aggregates->list.count ? aggregates->list.items[id - 1] : NULL;
    if (UNLIKELY(!aggregate || count != aggregate->quick_count || times != 1 || !inputs || toolkit->muted ||
                 aggregate->columns.event_sum_count || parts_to_name_now(toolkit, aggregate)))
        add_any(host, id, inputs, count, times, 0);
    else if (aggregate->columns.key_count == 1)
        add_by_one(host, id, inputs, aggregate);
    else if (aggregate->columns.key_count == 2)
        add_by_two(host, id, inputs, aggregate);
    else if (aggregate->columns.key_count == 3)
        add_by_three(host, id, inputs, aggregate);
    else
        add_by_many(host, id, inputs, aggregate);
}

void aggregate_add_exact(ph_host *host, ph_aggregate_id id, const uint64_t *inputs, uint32_t count, uint64_t times,
                         uint64_t missing)
{
    if (!inputs || !count || count > PH_MAX_COLUMNS) {
        add_any(host, id, inputs, count, times, 0);
        return;
    }
    uint64_t marked[PH_MAX_COLUMNS];
    uint64_t exact = 0;
    for (uint32_t at = 0; at < count; at++) {
        marked[at] = missing >> at & 1 ? PH_NO_VALUE : inputs[at];
        exact |= (uint64_t)(inputs[at] == PH_NO_VALUE) << at;
    }
    if (UNLIKELY(exact & ~missing))
        add_any(host, id, marked, count, times, exact & ~missing);
    else
        aggregate_add(host, id, marked, count, times);
}
