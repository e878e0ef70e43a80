/* How often each event is sampled, and with how much of its stack. */
#include <ctype.h>
#include <inttypes.h>

#include "live/planner/kernel_limits.h"
#include "live/planner/planner.h"
#include "system/messages.h"
#include "util/os/cpus.h"

enum {
    STACK_COPY_SIZE = 32768,
    /* Half as much cuts the stacks of every second page fault of Python. */
    FREQUENT_STACK_COPY_SIZE = 16384,
    LARGEST_STACK_COPY = 65528,
    COPYING_FREQUENCY = 499,
    LOWEST_COPYING_FREQUENCY = 49,
    /* From all CPUs together. */
    MOST_COPIES_A_SECOND = 8000,
    /* Primes, so that they do not keep step with a loop. */
    FAULT_PERIOD = 7,
    FAULT_PERIOD_WITH_LARGE_COPY = 29,
    FAULT_PERIOD_IN_SMALL_BUFFER = 61,
};

static bool is_traced_for_plugin(const struct planned_event *event)
{
    return event->is_requested && is_traced(event);
}

static bool has_stack(const struct planned_event *event)
{
    return event->wants_stack;
}

static bool is_frequent_with_stack(const struct planned_event *event)
{
    return is_unpaced_with_stack(event) && event_is_frequent(event->spelling);
}

static void add_term(struct planned_event *event, const char *term)
{
    AUTO_FREE char *before = event->spelling;
    event->spelling = event_with_term(before, term);
}

/* The kind as perf spells it, for the caller to free. */
static char *tidy_call_graph(const char *text)
{
    char *kind = must_copy(text);
    char *to = kind;
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            *to++ = (char)tolower((unsigned char)*text);
    *to = '\0';
    return kind;
}

static bool is_call_graph(const char *kind)
{
    if (!starts_with(kind, "dwarf,"))
        return strcmp(kind, "dwarf") == 0 || strcmp(kind, "fp") == 0 || starts_with(kind, "fp,") ||
               strcmp(kind, "lbr") == 0 || strcmp(kind, "none") == 0;
    char *end;
    const long size = strtol(kind + strlen("dwarf,"), &end, 10);
    return !*end && size > 0 && size <= LARGEST_STACK_COPY;
}

static struct error *choose_call_graph(struct planner *planner)
{
    const char *chosen = planner->settings->call_graph;
    const bool given = arguments_choose_stacks(planner);
    if (chosen && given)
        return error_usage("--call-graph and --record-args both choose how to record stacks.\nLeave one out.");
    const bool is_wanted =
        planner->fields & STACK_FIELDS && (!planner->plan.events.count || any_event(planner, has_stack));
    const char *usual = !is_wanted ? "none" : any_event(planner, is_processor_trace) ? "fp" : "dwarf";
    AUTO_FREE char *kind = tidy_call_graph(chosen ?: usual);
    if (!is_call_graph(kind))
        return error_usage("--call-graph %s is not a way to record stacks.\n"
                           "Give dwarf, dwarf,BYTES with up to %d bytes, fp, lbr or none.",
                           chosen, LARGEST_STACK_COPY);
    if (given ? planner->fields & PH_FIELD_STACK_USER : strcmp(kind, "none") != 0) {
        planner->copies_stacks = starts_with(kind, "dwarf");
        planner->call_graph = must_copy(kind);
    }
    return NULL;
}

static void add_call_graph(struct planner *planner)
{
    word_list *words = &planner->options->words;
    if (planner->call_graph) {
        const bool lacks_size = strcmp(planner->call_graph, "dwarf") == 0;
        planner->copies_less = lacks_size && any_event(planner, is_frequent_with_stack);
        words_add(words, "--call-graph");
        if (lacks_size)
            words_add(words, "dwarf,%d", planner->copies_less ? FREQUENT_STACK_COPY_SIZE : STACK_COPY_SIZE);
        else
            words_add(words, "%s", planner->call_graph);
    }
    /* Newer kernels refuse such a user any call chain that could have a kernel part, and perf does not fall back. */
    if ((planner->call_graph || arguments_choose_stacks(planner)) && !may_sample_kernel())
        words_add(words, "--user-callchains");
}

/* A profile weighs each sample by its period. Any other plugin may count samples, or pair them. */
static bool makes_only_profiles(const struct planner *planner)
{
    for (size_t at = 0; at < planner->count; at++) {
        const struct instance *instance = planner->instances[at];
        if (!(instance->choice->plugin->descriptor.flags & (PH_PLUGIN_PROFILES | PH_PLUGIN_SAMPLE_PROFILE)) ||
            instance->toolkit.pairs)
            return false;
    }
    return true;
}

/* A program that touches new memory faults faster than perf can write copies of its stack. */
static int period_for(const struct planner *planner, const struct planned_event *event)
{
    const bool is_fault =
        events_share_base(event->spelling, "page-faults") || events_share_base(event->spelling, "minor-faults");
    if (!is_fault || !event->wants_stack || !planner->copies_stacks || !makes_only_profiles(planner))
        return 1;
    if (lockable_buffer_size(WANTED_BUFFER_SIZE) < WANTED_BUFFER_SIZE)
        return FAULT_PERIOD_IN_SMALL_BUFFER;
    const char *comma = strchr(planner->call_graph, ',');
    const long copy_size = comma ? strtol(comma + 1, NULL, 10) : FREQUENT_STACK_COPY_SIZE;
    return copy_size <= FREQUENT_STACK_COPY_SIZE ? FAULT_PERIOD : FAULT_PERIOD_WITH_LARGE_COPY;
}

/* At a frequency, the kernel guesses each period from the last, and so misses the bursts in which such events come. */
static void add_periods(struct planner *planner)
{
    if (planner->settings->frequency || record_arguments_have(&planner->given, "Fc"))
        return;
    for (size_t at = 0; at < planner->plan.events.count; at++) {
        struct planned_event *event = &planner->plan.events.items[at];
        if (event->origin == FROM_RECORD_ARGUMENTS || !event_is_occurrence(event->spelling) ||
            event_has_rate(event->spelling))
            continue;
        const int period = period_for(planner, event);
        AUTO_FREE char *term = must_format("period=%d", period);
        /* Once is enough for a series of runs. */
        static bool has_told;
        if (period > 1 && !has_told)
            note("to keep up, one in %d of the %s is sampled, so a sample stands for %d.\n"
                 "To sample each, pass --call-graph fp if the code has frame pointers, or else -e %.*s/period=1/",
                 period, event->spelling, period, event_parts(event->spelling).base_length, event->spelling);
        has_told |= period > 1;
        add_term(event, term);
    }
}

/* 0 leaves it to perf or to the given arguments. */
static uint32_t own_frequency(const struct planner *planner)
{
    if (planner->settings->frequency)
        return planner->settings->frequency;
    if (!planner->copies_stacks || record_arguments_have(&planner->given, "Fc"))
        return 0;
    return MAX(MIN(COPYING_FREQUENCY, MOST_COPIES_A_SECOND / allowed_cpu_count()), LOWEST_COPYING_FREQUENCY);
}

/* -F and -c thin out tracepoints too, which take no term to undo that. So beside a tracepoint that must be whole, the
 * rate becomes a term of each other event. Returns that term for the caller to free, or NULL. */
static char *add_rate(struct planner *planner)
{
    struct record_options *options = planner->options;
    uint32_t frequency = own_frequency(planner);
    if (!any_event(planner, is_traced_for_plugin) && !(frequency && any_event(planner, is_traced))) {
        if (frequency) {
            words_add(&options->words, "-F");
            words_add(&options->words, "%" PRIu32, frequency);
        }
        return NULL;
    }
    AUTO_FREE char *period = record_arguments_take(&planner->given, "-c");
    AUTO_FREE char *given = record_arguments_take(&planner->given, "-F");
    if (period)
        return must_format("period=%s", period);
    if (given && strcmp(given, "max") != 0 && !isdigit((unsigned char)*given))
        return must_format("freq=%s", given);
    if (given)
        frequency = *given == 'm' ? UINT32_MAX : (uint32_t)strtoul(given, NULL, 10);
    return frequency ? must_format("freq=%" PRIu32, MIN(frequency, highest_frequency())) : NULL;
}

/* Gives each event the terms in which it differs from the options for all. */
static void add_terms(struct planner *planner)
{
    AUTO_FREE char *rate = add_rate(planner);
    AUTO_FREE char *whole_copy = must_format("call-graph=dwarf,stack-size=%d", STACK_COPY_SIZE);
    const bool records_stacks = planner->call_graph || arguments_choose_stacks(planner);
    for (size_t at = 0; at < planner->plan.events.count; at++) {
        struct planned_event *event = &planner->plan.events.items[at];
        struct record_options *options = planner->options;
        words_add(is_chosen(event) ? &options->chosen_events : &options->requested_events, "%s", event->spelling);
        AUTO_FREE char *own_call_graph = event_term(event->spelling, "call-graph");
        if (rate && !is_traced(event) && !event_has_rate(event->spelling))
            add_term(event, rate);
        if (!own_call_graph && records_stacks && !event->wants_stack)
            add_term(event, "call-graph=no");
        else if (!own_call_graph && planner->copies_less && !is_frequent_with_stack(event))
            add_term(event, whole_copy);
    }
}

struct error *planner_add_sampling(struct planner *planner)
{
    if (planner->settings->frequency && record_arguments_have(&planner->given, "Fc"))
        return error_usage("--freq and --record-args both choose how often to sample.\nLeave one out.");
    TRY(choose_call_graph(planner));
    add_periods(planner);
    add_call_graph(planner);
    add_terms(planner);
    return NULL;
}
