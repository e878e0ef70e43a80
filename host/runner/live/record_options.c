#include "live/record_options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "live/events.h"
#include "live/kernel_limits.h"
#include "live/record_arguments.h"
#include "session/fields.h"
#include "system/messages.h"
#include "util/number_list.h"
#include "util/os/cpus.h"
#include "util/os/files.h"

#define STACK_FIELDS (PH_FIELD_CALLCHAIN | PH_FIELD_STACK_USER)

enum {
    STACK_COPY_SIZE = 32768,
    LARGEST_STACK_COPY = 65528,
    COPYING_FREQUENCY = 499,
    LOWEST_COPYING_FREQUENCY = 49,
    /* From all CPUs together. */
    MOST_COPIES_A_SECOND = 8000,
    WANTED_BUFFER_SIZE = 16 << 20,
    PERFS_BUFFER_SIZE = 512 << 10,
};

struct planner {
    struct record_options *options;
    const struct settings *settings;
    struct instance *const *instances;
    size_t count;
    /* The plugins' arguments, then the user's. They come last, and so prevail. */
    word_list given;
    uint64_t fields;
    /* Whether perfhost, not the given arguments, asks for copies of the stack. */
    bool copies_stacks;
};

static uint64_t fields_of(const struct instance *instance)
{
    return instance->requests.needs | instance->requests.wants;
}

static bool any_event(const word_list *events, bool (*test)(const char *))
{
    for (size_t at = 0; at < events->count; at++)
        if (test(events->items[at]))
            return true;
    return false;
}

static bool is_processor_trace(const char *event)
{
    return starts_with(event, "intel_pt/") || starts_with(event, "intel_bts/") || starts_with(event, "cs_etm/") ||
           starts_with(event, "arm_spe");
}

/* Such a trace has a clock and a rate of its own, and its decoder makes the stacks. */
static bool traces_processor(const struct record_options *options)
{
    return any_event(&options->chosen_events, is_processor_trace) ||
           any_event(&options->requested_events, is_processor_trace);
}

/* An event that is recorded twice would be counted twice. */
static void collect_events(struct planner *planner)
{
    struct record_options *options = planner->options;
    for (size_t at = 1; at < planner->given.count; at++)
        if (strcmp(planner->given.items[at - 1], "-e") == 0)
            events_split(&options->chosen_events, planner->given.items[at]);
    for (size_t at = 0; at < planner->count; at++) {
        const string_list *asked = &planner->instances[at]->requests.events;
        for (size_t event = 0; event < asked->count; event++)
            if (!words_have(&options->chosen_events, asked->items[event]) &&
                !words_have(&options->requested_events, asked->items[event]))
                words_add(&options->requested_events, "%s", asked->items[event]);
    }
}

static bool list_has(const char *list, int32_t pid)
{
    for (struct number_span task; *list && number_list_next(&list, false, &task);)
        if (task.first == pid)
            return true;
    return false;
}

/* perf follows the children that a process starts later, but not those that it has. */
static void tell_of_children(int32_t pid, const char *list)
{
    AUTO_FREE char *path = must_format("/proc/%d/task/%d/children", pid, pid);
    AUTO_FREE char *children = read_text(path, NULL, NULL);
    const char *rest = children;
    for (int32_t child; rest && number_list_number(&rest, &child);) {
        if (child != getpid() && !list_has(list, child)) {
            note("the children that %d has already, such as %d, are not recorded.\n"
                 "To record them too: --pid %d,$(pgrep -d, -P %d)",
                 pid, child, pid, pid);
            return;
        }
    }
}

static struct error *add_tasks(word_list *words, const char *option, const char *list)
{
    AUTO_FREE char *tidy = NULL;
    struct number_span task;
    for (const char *rest = list; !tidy || *rest; append_format(&tidy, "%s%d", tidy ? "," : "", task.first)) {
        if (!number_list_next(&rest, false, &task) || task.first <= 0)
            return error_usage("%s '%s' is not a list of ids.\nExample: %s 1200,1234", option, list, option);
        if (kill(task.first, 0) != 0 && errno == ESRCH)
            return error_failed("cannot attach to %s %d, which is not running.\nFind its id with ps or pgrep.", option,
                                task.first);
        if (strcmp(option, "--pid") == 0)
            tell_of_children(task.first, list);
    }
    words_add(words, "%s", option);
    words_add(words, "%s", tidy);
    return NULL;
}

static struct error *add_target(struct planner *planner)
{
    const struct filter_options *filters = &planner->settings->reading.filters;
    word_list *words = &planner->options->words;
    const bool has_target = filters->pids || filters->tids || record_arguments_have(&planner->given, "aCptu");
    /* As in perf, no target means the whole system. */
    const bool all_cpus = planner->settings->all_cpus || !(has_target || *planner->settings->command);
    if (all_cpus)
        words_add(words, "-a");
    if (filters->cpus)
        planner->fields |= PH_FIELD_CPU;
    planner->options->is_whole_system = all_cpus || record_arguments_have(&planner->given, "aCu");
    /* Where more is recorded, --pid and --tid stay filters. */
    if (all_cpus || record_arguments_have(&planner->given, "aCptu") || !(filters->pids || filters->tids))
        return NULL;
    planner->options->attaches = !(filters->pids && filters->tids);
    return filters->tids ? add_tasks(words, "--tid", filters->tids) : add_tasks(words, "--pid", filters->pids);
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

static struct error *add_call_graph(struct planner *planner)
{
    const char *chosen = planner->settings->call_graph;
    word_list *words = &planner->options->words;
    const bool given = record_arguments_have(&planner->given, "g") || words_have(&planner->given, "--call-graph");
    if (chosen && given)
        return error_usage("--call-graph and --record-args both choose how to record stacks.\nLeave one out.");
    const char *usual = !(planner->fields & STACK_FIELDS)    ? "none"
                        : traces_processor(planner->options) ? "fp"
                                                             : "dwarf";
    AUTO_FREE char *kind = tidy_call_graph(chosen ?: usual);
    if (!is_call_graph(kind))
        return error_usage("--call-graph %s is not a way to record stacks.\n"
                           "Give dwarf, dwarf,BYTES with up to %d bytes, fp, lbr or none.",
                           chosen, LARGEST_STACK_COPY);
    if (given ? planner->fields & PH_FIELD_STACK_USER : strcmp(kind, "none") != 0) {
        planner->copies_stacks = starts_with(kind, "dwarf");
        words_add(words, "--call-graph");
        if (strcmp(kind, "dwarf") == 0)
            words_add(words, "dwarf,%d", STACK_COPY_SIZE);
        else
            words_add(words, "%s", kind);
    }
    /* Newer kernels refuse such a user any call chain that could have a kernel part, and perf does not fall back. */
    if ((given || words_have(words, "--call-graph")) && !may_sample_kernel())
        words_add(words, "--user-callchains");
    return NULL;
}

static void add_fields(struct planner *planner)
{
    AUTO_WORDS word_list added = {0};
    for (const struct field_description *field = field_descriptions; field->bit; field++) {
        if (planner->fields & field->bit & ~STACK_FIELDS && !words_have(&added, field->record_arguments)) {
            words_add(&added, "%s", field->record_arguments);
            words_split(&planner->options->words, field->record_arguments);
        }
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
    if (!any_event(&options->requested_events, event_is_traced) &&
        !(frequency && any_event(&options->chosen_events, event_is_traced))) {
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

static void add_event(struct planner *planner, const char *event, const char *rate)
{
    AUTO_FREE char *spelled = rate ? events_with_rate(event, rate) : must_copy(event);
    words_add(&planner->options->words, "-e");
    words_add(&planner->options->words, "%s", spelled);
}

/* One plugin's events must not cost a profile the default, which perf turns into a clock where it has to. */
static void add_default_event(struct planner *planner, const char *rate)
{
    struct record_options *options = planner->options;
    bool for_profile = false;
    for (size_t at = 0; at < planner->count; at++)
        for_profile |= !planner->instances[at]->requests.events.count && fields_of(planner->instances[at]);
    if (!for_profile || options->chosen_events.count || !options->requested_events.count)
        return;
    for (size_t at = 0; at < options->requested_events.count; at++)
        if (event_is_cpu_time(options->requested_events.items[at]))
            words_add(&options->chosen_events, "%s", options->requested_events.items[at]);
    if (options->chosen_events.count)
        return;
    words_add(&options->chosen_events, "cycles");
    add_event(planner, "cycles", rate);
}

static bool is_requested_with_stacks(const struct planner *planner, const char *event)
{
    for (size_t at = 0; at < planner->count; at++) {
        const string_list *asked = &planner->instances[at]->requests.events;
        for (size_t index = 0; index < asked->count; index++)
            if (fields_of(planner->instances[at]) & STACK_FIELDS && strcmp(asked->items[index], event) == 0)
                return true;
    }
    return false;
}

static void add_events(struct planner *planner)
{
    AUTO_FREE char *rate = add_rate(planner);
    add_default_event(planner, rate);
    const word_list *requested = &planner->options->requested_events;
    for (size_t at = 0; at < requested->count; at++) {
        const char *event = requested->items[at];
        /* A copy of the stack at each system call would overflow the buffers, for a plugin that reads none. */
        const bool plain = event_is_traced(event) && !strchr(event, '/') && strchr(event, ':') == strrchr(event, ':');
        const bool spared = plain && planner->copies_stacks && !planner->settings->call_graph &&
                            !is_requested_with_stacks(planner, event);
        AUTO_FREE char *spelled = must_format("%s%s", event, spared ? "/call-graph=no/" : "");
        add_event(planner, spelled, rate);
    }
    for (size_t at = 1; rate && at < planner->given.count; at++) {
        if (strcmp(planner->given.items[at - 1], "-e") == 0) {
            AUTO_FREE char *list = planner->given.items[at];
            planner->given.items[at] = events_with_rate(list, rate);
        }
    }
}

static void add_defaults(struct planner *planner)
{
    word_list *words = &planner->options->words;
    /* A pipe has no table of build ids, without which a file that is rebuilt meanwhile would give wrong names. */
    if (kernel_maps_build_ids())
        words_add(words, "--buildid-mmap");
    planner->options->caches_binaries = !record_arguments_have(&planner->given, "NB");
    /* perf takes a second to stop its thread for BPF events, which only names the BPF programs that are loaded. */
    if (records_series(planner->settings))
        words_add(words, "--no-bpf-event");
    if (traces_processor(planner->options))
        return;
    /* It is the clock of jitdumps, and naming a clock makes perf record the date. */
    if (!record_arguments_have(&planner->given, "k"))
        words_split(words, "-k monotonic");
    const uint64_t buffer_size = lockable_buffer_size(WANTED_BUFFER_SIZE);
    const bool heavy = planner->copies_stacks || any_event(&planner->options->requested_events, event_is_traced);
    if (heavy && buffer_size > PERFS_BUFFER_SIZE && !record_arguments_have(&planner->given, "m")) {
        words_add(words, "-m");
        words_add(words, "%" PRIu64 "K", buffer_size >> 10);
    }
}

static struct error *plan(struct planner *planner)
{
    for (size_t at = 0; at < planner->count; at++) {
        const struct requests *asked = &planner->instances[at]->requests;
        record_arguments_add(&planner->given, asked->record_arguments.items, asked->record_arguments.count);
        planner->fields |= fields_of(planner->instances[at]);
    }
    TRY(record_arguments_add_text(&planner->given, planner->settings->record_arguments));
    if (planner->settings->frequency && record_arguments_have(&planner->given, "Fc"))
        return error_usage("--freq and --record-args both choose how often to sample.\nLeave one out.");
    collect_events(planner);
    TRY(add_target(planner));
    TRY(add_call_graph(planner));
    add_events(planner);
    add_fields(planner);
    add_defaults(planner);
    for (size_t at = 0; at < planner->given.count; at++)
        words_add(&planner->options->words, "%s", planner->given.items[at]);
    return NULL;
}

struct error *record_options_choose(struct record_options *options, const struct settings *settings,
                                    struct instance *const *instances, size_t count)
{
    struct planner planner = {.options = options, .settings = settings, .instances = instances, .count = count};
    struct error *error = plan(&planner);
    words_free(&planner.given);
    return error;
}

void record_options_free(struct record_options *options)
{
    words_free(&options->words);
    words_free(&options->chosen_events);
    words_free(&options->requested_events);
}
