#include "toolkit/profile/sides.h"

#include "toolkit/profile/matching.h"

/* Numbers of samples are compared only while the mean periods are within this factor. */
#define MOST_RATIO_OF_PERIODS 1.01

static struct error *check_events(const event_list *events, const char *plugin)
{
    uint64_t only_in_base = 0;
    uint64_t only_in_input = 0;
    for (size_t at = 0; at < events->count; at++) {
        const struct event_total *event = &events->items[at];
        if (event->has_base != event->has_others)
            *(event->has_base ? &only_in_base : &only_in_input) += event->samples;
    }
    const struct event_total *main_event = events->items;
    if (!events->count || !main_event->has_base || !main_event->has_others)
        return error_failed("%s: the base and the input have samples of no event in common.\n"
                            "Record both with the same -e, and check that the filters leave samples of each.",
                            plugin);
    /* Such as cycles in one and cpu-clock in the other, with a few page faults in both. */
    if (only_in_base && only_in_input && !is_clock(main_event) && only_in_base + only_in_input > main_event->samples)
        return error_failed("%s: the base and the input are mostly samples of unlike events.\n"
                            "Record both with the same -e, or choose one that they share with --event.",
                            plugin);
    return NULL;
}

/* At half the frequency, a program that takes twice as long has as many samples. */
static struct error *check_rates(const struct profile_view *view, const char *plugin)
{
    const struct event_total *event = view->events.items;
    if (view->weight != WEIGHT_SAMPLES || (event->flags & LABEL_UNEVEN && !is_clock(event)))
        return NULL;
    double samples[2] = {0};
    double periods[2] = {0};
    EACH_COST(cost, view->profile) {
        if (!is_of_main_event(view, cost))
            continue;
        const bool is_base = profile_labels(view->profile, cost->labels)->flags & LABEL_BASE;
        samples[is_base] += (double)cost->samples;
        periods[is_base] += (double)cost->period;
    }
    const double means[] = {periods[0] / MAX(samples[0], 1), periods[1] / MAX(samples[1], 1)};
    if (MAX(means[0], means[1]) <= MOST_RATIO_OF_PERIODS * MIN(means[0], means[1]))
        return NULL;
    return error_failed("%s: the base and the input were sampled at different rates, so their numbers of samples "
                        "cannot be compared.\nPass --weight period.",
                        plugin);
}

static struct error *check_same_code(const struct profile *profile, const char *plugin)
{
    struct strings names[2] = {0};
    bool shares_function = false;
    EACH_COST(cost, profile) {
        const bool is_base = profile_labels(profile, cost->labels)->flags & LABEL_BASE;
        const struct ids stack = tuples_get(&profile->stacks, cost->stack);
        AUTO_FREE char *name = place_label(profile, profile_place(profile, stack.at[stack.count - 1]));
        strings_intern(&names[is_base], name);
        shares_function |= strings_find(&names[!is_base], name) != NO_ID;
    }
    strings_free(&names[0]);
    strings_free(&names[1]);
    if (shares_function)
        return NULL;
    return error_usage("%s: the sides were saved with unlike --dsos and share no function, so they are not two builds "
                       "of the same code.\nGive both sides the same filters.",
                       plugin);
}

struct error *align_sides(const struct profile_view *view, const char *plugin, bool has_other_modules)
{
    const struct profile *profile = view->profile;
    TRY(check_events(&view->events, plugin));
    TRY(check_rates(view, plugin));
    if (profile->recordings != profile->base_recordings)
        ph_note(view->host,
                "the base has %" PRIu64 " recording%s and the input %" PRIu64
                ", so the base's weights are multiplied by %.4g.",
                profile->base_recordings, profile->base_recordings == 1 ? "" : "s", profile->recordings,
                base_scale(profile));
    match_names(view);
    return has_other_modules ? check_same_code(profile, plugin) : NULL;
}
