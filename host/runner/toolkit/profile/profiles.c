/* The profile as parts of the toolkit: gathering, saving and merging it. */
#include <linux/perf_event.h>

#include "toolkit/profile/profile_state.h"
#include "toolkit/profile/profiles_private.h"
#include "toolkit/profile/sides.h"
#include "util/words.h"

enum { OPTION_MARK, OPTION_NO_MARK };
static const ph_option options[] = {
    [OPTION_MARK] =
        PH_FLAG("mark-truncated", "Put [truncated] at the root of each stack that was cut short (the default)"),
    [OPTION_NO_MARK] = PH_FLAG("no-mark-truncated", "Show a stack that was cut short as if it were whole"),
    {0},
};

enum { OPTION_WEIGHT, OPTION_PREEMPTED, OPTION_NO_PREEMPTED };
static const ph_option sample_options[] = {
    [OPTION_WEIGHT] = PH_CHOICE("weight", "auto|samples|period|wall",
                                "Count samples, sum their periods, or sum the nanoseconds on and off the CPU; auto "
                                "counts only samples of one period",
                                .default_value = "auto"),
    [OPTION_PREEMPTED] = PH_FLAG("include-preempted", "With --weight wall, show the waits for a CPU (the default)"),
    [OPTION_NO_PREEMPTED] = PH_FLAG("no-include-preempted", "With --weight wall, leave out the waits for a CPU"),
    {0},
};

static const char *const weight_names[] = {
    [WEIGHT_AUTO] = "auto", [WEIGHT_SAMPLES] = "samples", [WEIGHT_PERIOD] = "period", [WEIGHT_WALL] = "wall"};

struct profiles *profiles_of(struct toolkit *toolkit)
{
    if (!toolkit->profiles) {
        struct profiles *profiles = toolkit->profiles = NEW(struct profiles);
        profiles->tally.session = toolkit->session;
        profiles->sampling = (struct sampling){toolkit, &profiles->tally};
        profiles->view = (struct profile_view){toolkit->host, &profiles->profile};
    }
    return toolkit->profiles;
}

static struct error *configure(struct toolkit *toolkit)
{
    const struct stack_tally *tally = &profiles_of(toolkit)->tally;
    if (tally->keys & PH_PROFILE_STEP_RANGES &&
        (tally->steps_grow || toolkit->choice->plugin->descriptor.flags & PH_PLUGIN_PROFILES))
        toolkit_misuse(toolkit, "asked for PH_PROFILE_STEP_RANGES, with steps that grow or a profile that is written");
    profiles_of(toolkit)->unmarked = toolkit_option(toolkit, &options[OPTION_NO_MARK]);
    const uint32_t keys = toolkit->profiles->tally.keys;
    /* A state may be merged for another view. */
    const bool shows_stacks =
        !(keys & PH_PROFILE_HIDES_CALLERS) || !(keys & PH_PROFILE_HIDES_NAMES) || toolkit->choice->save_state;
    toolkit->host->declare_fields(toolkit->host, 0,
                                  (shows_stacks ? PH_FIELD_CALLCHAIN : PH_FIELD_IP) |
                                      (keys & PH_PROFILE_BY_CPU ? PH_FIELD_CPU : 0));
    toolkit->observes_samples = true;
    return NULL;
}

static struct error *configure_samples(struct toolkit *toolkit)
{
    struct profiles *profiles = profiles_of(toolkit);
    const char *weight = toolkit_option(toolkit, &sample_options[OPTION_WEIGHT]) ?: "auto";
    while (profiles->weight < WEIGHT_WALL && strcmp(weight, weight_names[profiles->weight]) != 0)
        profiles->weight++;
    profiles->without_preempted = toolkit_option(toolkit, &sample_options[OPTION_NO_PREEMPTED]);
    if (profiles->weight == WEIGHT_WALL)
        profiles->sampling.wall = wall_new(toolkit, &profiles->tally);
    else if (profiles->without_preempted || toolkit_option(toolkit, &sample_options[OPTION_PREEMPTED]))
        return error_usage("%s: waits for a CPU are part of wall time. Pass --weight wall too.",
                           toolkit_plugin_name(toolkit));
    return NULL;
}

static struct error *begin(struct toolkit *toolkit)
{
    struct profiles *profiles = toolkit->profiles;
    profiles->is_reading = true;
    const struct interval *interval = &toolkit->interval;
    if (interval->origin)
        tally_start_interval(&profiles->tally, interval->origin, saturating_add(interval->origin, interval->start));
    frames_expect_lookups(toolkit->session->frames, profiles->tally.keys & PH_PROFILE_BY_LINE ? LOOK_UP_LINES
                                                    : toolkit->session->settings->inlines     ? LOOK_UP_INLINES
                                                                                              : LOOK_UP_SYMBOLS);
    profiles->profile.saved_weights |= 1U << profiles->weight;
    return profiles->sampling.wall ? wall_begin(profiles->sampling.wall) : NULL;
}

void profiles_see_sample(struct toolkit *toolkit, const ph_sample *sample, bool kept)
{
    struct profiles *profiles = toolkit->profiles;
    tally_see_time(&profiles->tally, sample->time);
    if (toolkit->choice->plugin->descriptor.flags & PH_PLUGIN_SAMPLE_PROFILE)
        sampling_add(&profiles->sampling, sample, kept);
}

void profiles_see_record(struct toolkit *toolkit, const ph_record *record)
{
    if (toolkit->profiles->sampling.wall)
        wall_record(toolkit->profiles->sampling.wall, record);
}

static void finish(struct toolkit *toolkit)
{
    const struct interval *interval = &toolkit->interval;
    if (interval->has_next)
        tally_see_time(&toolkit->profiles->tally, saturating_add(interval->origin, interval->end) - 1);
    if (toolkit->profiles->sampling.wall)
        wall_finish(toolkit->profiles->sampling.wall);
}

static void refuse_steps(struct toolkit *toolkit, const char *subject)
{
    toolkit_fail(toolkit, error_usage("%s: %s has more than %d steps of that length.\nChoose a longer step%s.",
                                      toolkit_plugin_name(toolkit), subject, PH_MAX_PROFILE_STEPS,
                                      toolkit->profiles->profile.has_step_ranges ? ", or a part with --time" : ""));
}

/* Not in `finish`, since the plugin may add more in its own. */
static void take_tally(struct toolkit *toolkit)
{
    struct profiles *profiles = toolkit->profiles;
    if (profiles->is_reading)
        tally_finish(&profiles->tally, &profiles->profile);
    profiles->is_reading = false;
    if (profiles->tally.has_too_many_steps)
        refuse_steps(toolkit, toolkit->session->recording->label);
}

static void save(struct toolkit *toolkit)
{
    take_tally(toolkit);
    /* A state that is kept has the same bytes in whatever order its parts came. */
    if (toolkit->choice->save_state) {
        profile_even_steps(&toolkit->profiles->profile, 0);
        profile_sort(&toolkit->profiles->profile);
    }
    profile_save(toolkit->host, &toolkit->profiles->profile);
}

static void merge_as(struct toolkit *toolkit, ph_reader *state, struct merge_options how)
{
    struct profiles *profiles = toolkit->profiles;
    how.as_base = toolkit->is_merging_base;
    profile_merge(&profiles->profile, state, how);
    const uint32_t wall = 1U << WEIGHT_WALL;
    if (state->failed || !(profiles->profile.saved_weights & (profiles->weight == WEIGHT_WALL ? ~wall : wall)))
        return;
    ph_fail(toolkit->host,
            "the state was saved %s --weight wall, unlike this run.\nMerge it with the options that it was saved with.",
            profiles->weight == WEIGHT_WALL ? "without" : "with");
    state->failed = true;
}

static void merge(struct toolkit *toolkit, ph_reader *state)
{
    merge_as(toolkit, state, (struct merge_options){0});
}

/* Its header lists only the options that differed from the defaults of that release. */
void profiles_merge_first_version(struct toolkit *toolkit, ph_reader *state)
{
    const char *header = toolkit->merging_options ?: "";
    enum weight weight = strcmp(toolkit_plugin_name(toolkit), "collapse") == 0 ? WEIGHT_SAMPLES : WEIGHT_PERIOD;
    for (enum weight named = WEIGHT_SAMPLES; named <= WEIGHT_WALL; named++) {
        AUTO_FREE char *option = must_format("--weight=%s", weight_names[named]);
        weight = strstr(header, option) ? named : weight;
    }
    merge_as(toolkit, state, (struct merge_options){.is_first_version = true, .first_version_weight = weight});
    if (!state->failed && weight == WEIGHT_WALL && !strstr(header, "--include-preempted") &&
        !toolkit->profiles->without_preempted)
        ph_note(toolkit->host,
                "a state from perfhost 1.0 has no waits for a CPU. Save it again, or pass --no-include-preempted.");
}

static void drop_preempted(struct profile *profile)
{
    size_t kept = 0;
    EACH_COST(cost, profile) {
        if (!(profile_labels(profile, cost->labels)->flags & LABEL_PREEMPTED))
            profile->costs.list.items[kept++] = *cost;
    }
    profile->costs.list.count = kept;
}

static void keep_one_measure(struct toolkit *toolkit, struct profiles *profiles)
{
    struct profile *profile = &profiles->profile;
    const event_list events = profile_events(profile);
    AUTO_FREE char *wanted = must_copy(profiles->only_measure);
    const char *name = trimmed(wanted);
    AUTO_FREE char *names = NULL;
    uint32_t found = NO_ID;
    for (size_t at = 0; at < events.count; at++) {
        const char *text = events.items[at].text;
        if (strcmp(text, name) == 0 || (found == NO_ID && strcasecmp(text, name) == 0))
            found = events.items[at].name;
        append_format(&names, "%s'%s'", at ? ", " : "", text);
    }
    if (found == NO_ID && names)
        toolkit_fail(toolkit, error_usage("%s: the profile has nothing of '%s'.\nGive --measure one of: %s",
                                          toolkit_plugin_name(toolkit), name, names));
    size_t kept = 0;
    EACH_COST(cost, profile) {
        if (found == NO_ID || profile_labels(profile, cost->labels)->event == found)
            profile->costs.list.items[kept++] = *cost;
    }
    profile->costs.list.count = kept;
    free(events.items);
}

static enum weight choose_weight(const struct profiles *profiles, bool prefers_counts)
{
    const struct profile *profile = &profiles->profile;
    if (profiles->weight != WEIGHT_AUTO)
        return profiles->weight;
    /* States that agree on a weight keep it. */
    if (profile->saved_weights == 1U << WEIGHT_SAMPLES)
        return WEIGHT_SAMPLES;
    const bool counts = prefers_counts && profile->saved_weights != 1U << WEIGHT_PERIOD &&
                        profiles->view.events.count && profile_has_even_periods(profile, profiles->view.events.items);
    return counts ? WEIGHT_SAMPLES : WEIGHT_PERIOD;
}

static bool has_varying_periods(const struct recording *recording)
{
    for (size_t at = 0; at < recording->events.count; at++) {
        const ph_event *event = &recording->events.items[at]->view;
        const bool is_dummy = event->type == PH_EVENT_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_DUMMY;
        if (event->flags & PH_EVENT_FREQUENCY && !ph_event_is_clock(event) && !is_dummy)
            return true;
    }
    return false;
}

/* The intervals add up only if all show one event with one weight, whatever each would choose. */
static void choose_as_earlier_intervals(struct toolkit *toolkit, bool prefers_counts)
{
    struct profiles *profiles = toolkit->profiles;
    struct profile_view *view = &profiles->view;
    struct main_event *main_event = &toolkit->interval.main_event;
    if (!view->events.count)
        return;
    if (!main_event->has_weight) {
        const bool may_count = is_clock(view->events.items) || !has_varying_periods(toolkit->session->recording);
        main_event->is_counted = choose_weight(profiles, prefers_counts && may_count) == WEIGHT_SAMPLES;
        main_event->has_weight = true;
    }
    keep_to_main_event(main_event, &view->events, &profiles->profile.strings);
    if (profiles->weight == WEIGHT_AUTO)
        view->weight = main_event->is_counted ? WEIGHT_SAMPLES : WEIGHT_PERIOD;
}

struct profile_view *profiles_complete(struct toolkit *toolkit, bool prefers_counts)
{
    struct profiles *profiles = profiles_of(toolkit);
    struct profile *profile = &profiles->profile;
    if (profiles->is_complete)
        return &profiles->view;
    profiles->is_complete = true;
    take_tally(toolkit);
    if (profile->has_step_ranges && !profile_move_origin(profile))
        refuse_steps(toolkit, "the merged result");
    if (profiles->without_preempted)
        drop_preempted(profile);
    if (profiles->unmarked)
        profile_unmark_stacks(profile);
    profile_join_events(profile);
    if (profiles->only_measure)
        keep_one_measure(toolkit, profiles);
    profiles->view.events = profile_events(profile);
    profiles->view.weight = choose_weight(profiles, prefers_counts);
    if (profile->base_recordings)
        toolkit_fail(toolkit,
                     align_sides(&profiles->view, toolkit_plugin_name(toolkit), toolkit->compares_other_modules));
    else if (toolkit->settings->interval)
        choose_as_earlier_intervals(toolkit, prefers_counts);
    else if (!profiles->view.events.count)
        ph_note(toolkit->host, "the result is empty: no sample was recorded, or none passed the filters.");
    return &profiles->view;
}

static void free_all(struct toolkit *toolkit)
{
    struct profiles *profiles = toolkit->profiles;
    if (!profiles)
        return;
    tally_free(&profiles->tally);
    wall_free(profiles->sampling.wall);
    free(profiles->sampling.source_of_event.items);
    free(profiles->measures.items);
    free(profiles->costs_of_main_event.items);
    free(profiles->view.events.items);
    strings_free(&profiles->module_labels);
    profile_free(&profiles->profile);
    free(profiles);
}

const struct toolkit_part profile_part = {
    .flag = PROFILE_FLAGS,
    .name = PH_EXTENSION_PROFILES,
    .is_compared_with_base = true,
    .options = options,
    .configure = configure,
    .begin = begin,
    .finish = finish,
    .save = save,
    .merge = merge,
    .free = free_all,
};

const struct toolkit_part sample_profile_part = {
    .flag = PH_PLUGIN_SAMPLE_PROFILE,
    .options = sample_options,
    .configure = configure_samples,
};
