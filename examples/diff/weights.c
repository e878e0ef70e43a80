#include "weights.h"

static enum side side_of(const ph_profile_stack *stack)
{
    return stack->flags & PH_STACK_IN_BASE ? BASE : NEW;
}

static void add_stack(struct sum *sum, const ph_profile_stack *stack)
{
    sum->weight += (double)stack->weight;
    sum->variance += stack->variance;
    if (!(stack->flags & PH_STACK_PERIODIC))
        return;
    sum->tick_weight += (double)stack->weight;
    sum->tick_variance += stack->variance;
    sum->ticks += (double)stack->samples;
}

void weights_read(struct weights *weights, ph_host *host, ph_profile profile)
{
    weights->sides[BASE].recording_count = profile.summary->base_recordings;
    weights->sides[NEW].recording_count = profile.summary->recordings;
    for (uint64_t at = 0; at < profile.summary->stack_count; at++) {
        const ph_profile_stack stack = ph_profile_stack_at(host, profile, at);
        weights->sides[side_of(&stack)].is_pooled |= stack.recording < 0;
    }
    PH_TABLE(uint32_t) function_of_frame = {0};
    ph_dictionary cell_ids = {0};
    for (uint64_t at = 0; at < profile.summary->stack_count; at++) {
        const ph_profile_stack stack = ph_profile_stack_at(host, profile, at);
        const uint32_t leaf = stack.frames[stack.frame_count - 1];
        uint32_t *function_plus_one = PH_ROW(host, &function_of_frame, leaf);
        if (!*function_plus_one)
            *function_plus_one =
                ph_dictionary_name_id(host, &weights->names, ph_profile_frame_at(host, profile, leaf).label) + 1;
        struct weights_of_side *side = &weights->sides[side_of(&stack)];
        const int64_t number = side->is_pooled ? 0 : stack.recording;
        const uint32_t recording = ph_dictionary_id(host, &side->recordings, &number, sizeof number);

        const uint64_t key[] = {*function_plus_one, (uint64_t)recording * SIDES + side_of(&stack)};
        const uint32_t cell = ph_dictionary_id(host, &cell_ids, key, sizeof key);
        if (cell == weights->cells.count) {
            uint32_t *first = PH_ROW(host, &weights->first_cell_plus_one, *function_plus_one - 1);
            *PH_APPEND(host, &weights->cells) = (struct cell){.side = side_of(&stack), recording, *first};
            *first = cell + 1;
        }
        add_stack(&PH_ROW(host, &weights->cells, cell)->sum, &stack);
        add_stack(PH_ROW(host, &side->totals, recording), &stack);
    }
}

/* A clock's ticks are exact in number, but for the last one. They are shared out among the functions by chance, so a
 * function's part is binomial. Other samples come as a Poisson process does. */
static struct run run_of(const struct sum *sum, const struct sum *total, double recordings)
{
    double variance = sum->variance;
    if (sum->ticks > 0 && total->tick_weight > 0)
        variance += sum->tick_variance * (recordings / sum->ticks - sum->tick_weight / total->tick_weight);
    return (struct run){sum->weight / recordings, variance / (recordings * recordings)};
}

#define EACH_CELL(cell, weights, function)                                                                      \
    for (const struct cell *(cell) = &(weights)->cells.rows[(weights)->first_cell_plus_one.rows[function] - 1]; \
         (cell); (cell) = (cell)->next_plus_one ? &(weights)->cells.rows[(cell)->next_plus_one - 1] : NULL)

struct comparison weights_compare(struct weights *weights, ph_host *host, uint32_t function)
{
    struct runs runs[SIDES];
    for (int at = 0; at < SIDES; at++) {
        struct weights_of_side *side = &weights->sides[at];
        side->scratch.count = 0;
        (void)PH_ROW(host, &side->scratch, side->totals.count - 1);
        runs[at] =
            (struct runs){side->scratch.rows, side->totals.count, side->is_pooled ? (double)side->recording_count : 1};
        for (size_t run = 0; function == THE_TOTAL && run < side->totals.count; run++)
            runs[at].each[run] = run_of(&side->totals.rows[run], &side->totals.rows[run], runs[at].recordings);
    }
    if (function == THE_TOTAL)
        return compare_runs(runs);
    EACH_CELL(cell, weights, function)
    runs[cell->side].each[cell->recording] =
        run_of(&cell->sum, &weights->sides[cell->side].totals.rows[cell->recording], runs[cell->side].recordings);
    return compare_part_of_runs(runs);
}

double weights_sum(const struct weights *weights, uint32_t function, enum side side)
{
    double sum = 0;
    if (function == THE_TOTAL) {
        for (size_t run = 0; run < weights->sides[side].totals.count; run++)
            sum += weights->sides[side].totals.rows[run].weight;
        return sum;
    }
    EACH_CELL(cell, weights, function)
    sum += cell->side == side ? cell->sum.weight : 0;
    return sum;
}

struct caller weights_find_caller(ph_host *host, ph_profile profile, const char *function)
{
    const double base_scale = (double)profile.summary->recordings / (double)profile.summary->base_recordings;
    PH_TABLE(bool) is_function = {0};
    for (uint64_t at = 0; at < profile.summary->frame_count; at++)
        *PH_APPEND(host, &is_function) = strcmp(ph_profile_frame_at(host, profile, at).label, function) == 0;
    ph_dictionary names = {0};
    PH_TABLE(double) growth = {0};
    for (uint64_t at = 0; at < profile.summary->stack_count; at++) {
        const ph_profile_stack stack = ph_profile_stack_at(host, profile, at);
        uint32_t depth = stack.frame_count;
        while (depth && *PH_ROW(host, &is_function, stack.frames[depth - 1]))
            depth--;
        if (!depth || depth == stack.frame_count)
            continue;
        const char *name = ph_profile_frame_at(host, profile, stack.frames[depth - 1]).label;
        *PH_ROW(host, &growth, ph_dictionary_name_id(host, &names, name)) +=
            (double)stack.weight * (side_of(&stack) == BASE ? -base_scale : 1);
    }
    struct caller most = {0};
    for (uint32_t id = 0; id < growth.count; id++) {
        const char *name = ph_dictionary_name(&names, id);
        if (growth.rows[id] > most.growth ||
            (most.name && growth.rows[id] == most.growth && strcmp(name, most.name) < 0))
            most = (struct caller){name, growth.rows[id]};
    }
    return most;
}
