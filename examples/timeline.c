/* What happened when: a row for each step of time, with its weight and the function that had the most. */
#include <perfhost/plugin.h>

/* With more empty steps than this, a stretch of them is one row. */
enum { BAR_WIDTH = 30, MOST_EMPTY_ROWS = 100000 };

/* Wide enough for any sum of weights. */
__extension__ typedef __int128 amount;

/* From a step on, a function has so much more or less in each step. */
struct change {
    uint32_t step;
    uint32_t function;
    amount samples;
    amount weight;
};

/* Steps in a row that are all alike. */
struct stretch {
    uint32_t first;
    uint32_t end;
    uint64_t samples;
    uint64_t weight;
    /* The function with the most, as an id of `functions`. */
    uint32_t top;
};

struct timeline {
    uint64_t step;
    ph_dictionary functions;
    /* By a profile's frame: its id in `functions`, plus 1. */
    PH_TABLE(uint32_t) function_of_frame;
    /* Until they are sorted, by the id of their step and function in `places`. */
    PH_TABLE(struct change) changes;
    ph_dictionary places;
    PH_TABLE(struct stretch) stretches;
    /* While the changes are gone through: the weight of each function, and the functions that may have some. */
    PH_TABLE(amount) weights;
    PH_TABLE(bool) is_active;
    PH_TABLE(uint32_t) active;
};

static ph_aggregate make_rows(ph_host *host, uint32_t unit, bool counts_samples)
{
    const bool for_people = !ph_option_is(host, "format", "csv") && !ph_option_is(host, "format", "json");
    return PH_AGGREGATE(host, "steps", PH_BY_UNSIGNED("start", .unit = PH_UNIT_SECONDS), PH_SUM("samples"),
                        PH_SUM("weight", .unit = unit, .flags = counts_samples && for_people ? PH_COLUMN_HIDDEN : 0),
                        PH_BY_TEXT("activity", .flags = for_people ? 0 : PH_COLUMN_HIDDEN), PH_BY_TEXT("function"));
}

static ph_status configure(struct timeline *self, ph_host *host)
{
    self->step = ph_option_duration(host, "step");
    if (self->step == 0)
        return ph_fail_as(host, PH_USAGE_ERROR, "--step must be at least 1ns.");
    ph_profile_set_step(host, self->step);
    ph_profile_group_by(host, PH_PROFILE_STEP_RANGES);
    /* For the host to check --sort. The unit is known only in `end`. */
    make_rows(host, 0, false);
    return PH_CONTINUE;
}

static int earliest_first(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    return (a->step > b->step) - (a->step < b->step);
}

static void add_change(struct timeline *self, ph_host *host, struct change change)
{
    const uint32_t place[] = {change.step, change.function};
    struct change *sum = PH_ROW(host, &self->changes, ph_dictionary_id(host, &self->places, place, sizeof place));
    change.samples += sum->samples;
    change.weight += sum->weight;
    *sum = change;
}

static void read_changes(struct timeline *self, ph_host *host, ph_profile profile)
{
    for (uint64_t at = 0; at < profile.summary->stack_count; at++) {
        const ph_profile_stack stack = ph_profile_stack_at(host, profile, at);
        if (stack.step < 0)
            continue;
        const uint32_t frame = stack.frames[stack.frame_count - 1];
        uint32_t *function = PH_ROW(host, &self->function_of_frame, frame);
        if (!*function)
            *function =
                1 + ph_dictionary_name_id(host, &self->functions, ph_profile_frame_at(host, profile, frame).label);
        const amount samples = stack.samples;
        const amount weight = stack.weight / stack.step_count;
        add_change(self, host, (struct change){(uint32_t)stack.step, *function - 1, samples, weight});
        add_change(self, host,
                   (struct change){(uint32_t)(stack.step + stack.step_count), *function - 1, -samples, -weight});
    }
    if (self->changes.count)
        qsort(self->changes.rows, self->changes.count, sizeof *self->changes.rows, earliest_first);
}

/* Of equal weights, the first name. It also takes the functions without weight off the list. */
static uint32_t find_top(struct timeline *self)
{
    const amount *weights = self->weights.rows;
    uint32_t top = 0;
    size_t kept = 0;
    for (size_t at = 0; at < self->active.count; at++) {
        const uint32_t function = self->active.rows[at];
        if (!(self->is_active.rows[function] = weights[function]))
            continue;
        if (!kept || weights[function] > weights[top] ||
            (weights[function] == weights[top] &&
             strcmp(ph_dictionary_name(&self->functions, function), ph_dictionary_name(&self->functions, top)) < 0))
            top = function;
        self->active.rows[kept++] = function;
    }
    self->active.count = kept;
    return top;
}

static uint64_t saturated(amount sum)
{
    return sum < UINT64_MAX ? (uint64_t)sum : UINT64_MAX;
}

static void find_stretches(struct timeline *self, ph_host *host, uint32_t first, uint32_t end)
{
    amount samples = 0;
    amount weight = 0;
    for (size_t at = 0; first < end;) {
        for (; at < self->changes.count && self->changes.rows[at].step <= first; at++) {
            const struct change *change = &self->changes.rows[at];
            samples += change->samples;
            weight += change->weight;
            *PH_ROW(host, &self->weights, change->function) += change->weight;
            if (!*PH_ROW(host, &self->is_active, change->function))
                *PH_APPEND(host, &self->active) = change->function;
            self->is_active.rows[change->function] = true;
        }
        const uint32_t next =
            at < self->changes.count && self->changes.rows[at].step < end ? self->changes.rows[at].step : end;
        *PH_APPEND(host, &self->stretches) =
            (struct stretch){first, next, saturated(samples), saturated(weight), find_top(self)};
        first = next;
    }
}

static bool is_empty(const struct stretch *stretch)
{
    return !stretch->samples && !stretch->weight;
}

static ph_status end(struct timeline *self, ph_host *host)
{
    const ph_profile profile = ph_profile_read(host);
    read_changes(self, host, profile);
    find_stretches(self, host, profile.summary->first_step, profile.summary->end_step);
    uint64_t heaviest = 1;
    uint64_t empty_steps = 0;
    for (size_t at = 0; at < self->stretches.count; at++) {
        const struct stretch *stretch = &self->stretches.rows[at];
        heaviest = stretch->weight > heaviest ? stretch->weight : heaviest;
        empty_steps += is_empty(stretch) ? stretch->end - stretch->first : 0;
    }
    const bool folds = empty_steps > MOST_EMPTY_ROWS;
    if (folds)
        ph_note(host, "%" PRIu64 " steps are empty, so each stretch of them has only its first row.", empty_steps);

    const ph_aggregate rows =
        make_rows(host, profile.summary->unit, profile.summary->flags & PH_PROFILE_COUNTS_SAMPLES);
    ph_aggregate_set_sort(host, rows, "start");
    for (size_t at = 0; at < self->stretches.count; at++) {
        const struct stretch *stretch = &self->stretches.rows[at];
        char bar[BAR_WIDTH + 1] = {0};
        memset(bar, '#',
               stretch->weight ? 1 + (size_t)((double)stretch->weight / (double)heaviest * (BAR_WIDTH - 1)) : 0);
        const uint64_t activity = ph_text_key(host, bar);
        const uint64_t function =
            ph_text_key(host, stretch->weight ? ph_dictionary_name(&self->functions, stretch->top) : NULL);
        const uint32_t last = folds && is_empty(stretch) ? stretch->first : stretch->end - 1;
        for (uint64_t step = stretch->first; step <= last; step++)
            PH_ADD(host, rows, profile.summary->step_origin + step * self->step, stretch->samples,
                   ph_clamp_value(stretch->weight), activity, function);
    }
    return PH_CONTINUE;
}

PH_PLUGIN(struct timeline, .name = "timeline",
          .summary = "What happened when: the weight and the top function of each step of time",
          .description = "A row's start counts from the first sample, as --time +1s,+2.5s does.",
          .flags = PH_PLUGIN_AGGREGATES | PH_PLUGIN_SAMPLE_PROFILE, .state_version = 2, .configure = configure,
          .end = end,
          .options = PH_OPTIONS(PH_DURATION("step", "The length of a step", .default_value = "100ms",
                                            .flags = PH_OPTION_SHAPES_STATE)));
