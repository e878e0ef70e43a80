#include "toolkit/profile/profile.h"

#include "util/os/files.h"
#include "util/sort.h"

void costs_append(struct costs *costs, struct cost cost)
{
    struct first_cost *first = ARRAY_REACH(&costs->first_of_stack, cost.stack);
    if (first->index_plus_one)
        hash_index_add(&costs->index, hash_of_cost(cost), (uint32_t)costs->list.count);
    else
        *first = (struct first_cost){cost.labels, (uint32_t)costs->list.count + 1};
    *ARRAY_PUSH(&costs->list) = cost;
}

void costs_drop_indexes(struct costs *costs)
{
    free(costs->first_of_stack.items);
    hash_index_free(&costs->index);
    *costs = (struct costs){costs->list};
}

void costs_free(struct costs *costs)
{
    costs_drop_indexes(costs);
    free(costs->list.items);
    *costs = (struct costs){0};
}

void profile_free(struct profile *profile)
{
    strings_free(&profile->strings);
    tuples_free(&profile->places);
    tuples_free(&profile->labels);
    tuples_free(&profile->stacks);
    costs_free(&profile->costs);
}

char *place_label(const struct profile *profile, const struct place *place)
{
    const char *function = profile_string(profile, place->function);
    const char *module = profile_string(profile, place->module);
    if (!*module || !is_unnamed(profile, place))
        return must_copy(function);
    return must_format(module[0] == '[' ? "%s" : "[%s]", module[0] == '[' ? module : base_name(module));
}

void profile_cover(struct profile *profile, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    profile->start = profile->end ? MIN(profile->start, start) : start;
    profile->end = MAX(profile->end, end);
}

bool profile_move_origin(struct profile *profile)
{
    const uint64_t first = profile->step ? profile->start / profile->step : 0;
    profile->origin = first * profile->step;
    profile->start -= profile->origin;
    profile->end -= profile->origin;
    bool fits = !profile->step || profile->end / profile->step <= PH_MAX_PROFILE_STEPS;
    EACH_LABELS(labels, profile) {
        if (labels->step < 0)
            continue;
        const uint64_t step = first_step_of(labels) - first;
        fits &= step < PH_MAX_PROFILE_STEPS && step + labels->more_steps < PH_MAX_PROFILE_STEPS;
        labels->step = (int32_t)(step % PH_MAX_PROFILE_STEPS);
        labels->step_rounds = 0;
    }
    return fits;
}

int32_t profile_even_steps(struct profile *profile, int32_t doublings)
{
    EACH_LABELS(labels, profile)
        doublings = MAX(doublings, labels->doublings);
    EACH_LABELS(labels, profile) {
        if (labels->step < 0)
            continue;
        labels->step = (int32_t)((int64_t)labels->step >> (doublings - labels->doublings));
        labels->doublings = doublings;
    }
    return doublings;
}

void profile_unmark_stacks(struct profile *profile)
{
    const uint32_t mark = strings_find(&profile->strings, PH_TRUNCATED_NAME);
    if (mark == NO_ID)
        return;
    struct tuples unmarked = {0};
    for (size_t at = 0; at < profile->costs.list.count; at++) {
        uint32_t *id = &profile->costs.list.items[at].stack;
        const struct ids stack = tuples_get(&profile->stacks, *id);
        const bool is_marked = stack.count > 1 && profile_place(profile, stack.at[0])->function == mark;
        *id = tuples_intern(&unmarked, stack.at + is_marked, (stack.count - is_marked) * sizeof *stack.at);
    }
    tuples_free(&profile->stacks);
    profile->stacks = unmarked;
}

/* Returns the new id of each old one. */
static uint32_t *sort_strings(struct strings *strings)
{
    const size_t count = strings->by_id.count;
    AUTO_FREE const char **order = strings_in_order(strings);
    struct strings sorted = {0};
    uint32_t *new_ids = must_allocate(count, sizeof *new_ids);
    for (size_t at = 0; at < count; at++)
        new_ids[strings_find(strings, order[at])] = strings_intern(&sorted, order[at]);
    strings_free(strings);
    *strings = sorted;
    return new_ids;
}

/* The first `references` words of each tuple are ids that have just changed. */
static void renumber(struct tuples *tuples, size_t references, const uint32_t *new_ids)
{
    for (uint32_t id = 0; id < tuples_count(tuples); id++) {
        const struct ids tuple = tuples_get(tuples, id);
        for (size_t at = 0; at < tuple.count && at < references; at++)
            ((uint32_t *)tuple.at)[at] = new_ids[tuple.at[at]];
    }
}

void profile_sort_labels(struct profile *profile)
{
    AUTO_FREE uint32_t *new_ids = tuples_sort(&profile->labels);
    struct costs unsorted = profile->costs;
    AUTO_FREE struct keyed *order = must_allocate(unsorted.list.count, sizeof *order);
    for (uint32_t at = 0; at < unsorted.list.count; at++) {
        struct cost *cost = &unsorted.list.items[at];
        cost->labels = new_ids[cost->labels];
        order[at] = (struct keyed){(uint64_t)cost->stack << 32 | cost->labels, at};
    }
    sort_by_key(order, unsorted.list.count);
    profile->costs = (struct costs){0};
    for (size_t at = 0; at < unsorted.list.count; at++)
        costs_add(&profile->costs, unsorted.list.items[order[at].id]);
    costs_free(&unsorted);
}

void profile_sort(struct profile *profile)
{
    AUTO_FREE uint32_t *strings = sort_strings(&profile->strings);
    renumber(&profile->labels, LABEL_STRINGS, strings);
    renumber(&profile->places, PLACE_STRINGS, strings);
    AUTO_FREE uint32_t *places = tuples_sort(&profile->places);
    renumber(&profile->stacks, SIZE_MAX, places);
    AUTO_FREE uint32_t *stacks = tuples_sort(&profile->stacks);
    for (size_t at = 0; at < profile->costs.list.count; at++)
        profile->costs.list.items[at].stack = stacks[profile->costs.list.items[at].stack];
    profile_sort_labels(profile);
}
