/* What happened when: a row for each step of time, with its weight and the function that had the most. */
#include <perfhost/plugin.h>

enum { BAR_WIDTH = 30 };

struct step {
    uint64_t samples;
    uint64_t weight;
    /* The function with the most, as an id of `functions`. */
    uint32_t top;
    uint64_t top_weight;
};

struct timeline {
    uint64_t step;
    PH_TABLE(struct step) steps;
    ph_dictionary functions;
    /* By the id of a step and a function. */
    ph_dictionary pairs;
    ph_counts weights;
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
    /* For the host to check --sort. The unit is known only in `end`. */
    make_rows(host, 0, false);
    return PH_CONTINUE;
}

static void add_stack(struct timeline *self, ph_host *host, const ph_profile_stack *stack, const char *function)
{
    const uint32_t pair[] = {(uint32_t)stack->step, ph_dictionary_name_id(host, &self->functions, function)};
    uint64_t *weight = PH_ROW(host, &self->weights, ph_dictionary_id(host, &self->pairs, pair, sizeof pair));
    struct step *step = PH_ROW(host, &self->steps, pair[0]);
    step->samples = ph_saturating_add(step->samples, stack->samples);
    step->weight = ph_saturating_add(step->weight, stack->weight);
    *weight = ph_saturating_add(*weight, stack->weight);
    if (*weight > step->top_weight ||
        (*weight == step->top_weight && strcmp(function, ph_dictionary_name(&self->functions, step->top)) < 0)) {
        step->top = pair[1];
        step->top_weight = *weight;
    }
}

static ph_status end(struct timeline *self, ph_host *host)
{
    const ph_profile profile = ph_profile_read(host);
    uint64_t heaviest = 1;
    for (uint64_t at = 0; at < profile.summary->stack_count; at++) {
        const ph_profile_stack stack = ph_profile_stack_at(host, profile, at);
        if (stack.step >= 0)
            add_stack(self, host, &stack,
                      ph_profile_frame_at(host, profile, stack.frames[stack.frame_count - 1]).label);
    }
    for (size_t at = 0; at < self->steps.count; at++)
        heaviest = self->steps.rows[at].weight > heaviest ? self->steps.rows[at].weight : heaviest;

    const ph_aggregate rows =
        make_rows(host, profile.summary->unit, profile.summary->flags & PH_PROFILE_COUNTS_SAMPLES);
    ph_aggregate_set_sort(host, rows, "start");
    for (uint64_t at = profile.summary->first_step; at < profile.summary->end_step; at++) {
        const struct step step = *PH_ROW(host, &self->steps, at);
        char bar[BAR_WIDTH + 1] = {0};
        memset(bar, '#', step.weight ? 1 + (size_t)((double)step.weight / (double)heaviest * (BAR_WIDTH - 1)) : 0);
        PH_ADD(host, rows, at * self->step, step.samples, ph_clamp_value(step.weight), ph_text_key(host, bar),
               ph_text_key(host, step.weight ? ph_dictionary_name(&self->functions, step.top) : NULL));
    }
    return PH_CONTINUE;
}

PH_PLUGIN(struct timeline, .name = "timeline",
          .summary = "What happened when: the weight and the top function of each step of time",
          .description = "A row's start counts from the first sample, as --time +1s,+2.5s does.",
          .flags = PH_PLUGIN_AGGREGATES | PH_PLUGIN_SAMPLE_PROFILE, .state_version = 1, .configure = configure,
          .end = end,
          .options = PH_OPTIONS(PH_DURATION("step", "The length of a step", .default_value = "100ms",
                                            .flags = PH_OPTION_SHAPES_STATE)));
