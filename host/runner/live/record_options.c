#include "live/record_options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "filter/filter_lists.h"
#include "live/event_plan.h"
#include "live/events.h"
#include "live/kernel_limits.h"
#include "live/own_calls.h"
#include "live/record_arguments.h"
#include "session/fields.h"
#include "system/messages.h"
#include "util/number_list.h"
#include "util/os/cpus.h"
#include "util/os/files.h"

#define STACK_FIELDS (PH_FIELD_CALLCHAIN | PH_FIELD_STACK_USER)

enum {
    STACK_COPY_SIZE = 32768,
    FREQUENT_STACK_COPY_SIZE = 8192,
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
    /* The lists among those arguments come first, in their order. */
    struct event_plan plan;
    size_t given_lists;
    uint64_t fields;
    /* Whether perfhost, not the given arguments, asks for copies of the stack. */
    bool copies_stacks;
    /* Whether it chose the smaller copy, for the sake of a frequent event. */
    bool copies_less;
};

static uint64_t fields_of(const struct instance *instance)
{
    return instance->requests.needs | instance->requests.wants;
}

static bool any_event(const struct planner *planner, bool (*test)(const struct planned_event *))
{
    for (size_t at = 0; at < planner->plan.events.count; at++)
        if (test(&planner->plan.events.items[at]))
            return true;
    return false;
}

static bool is_traced(const struct planned_event *event)
{
    return event_is_traced(event->spelling);
}

static bool is_traced_for_plugin(const struct planned_event *event)
{
    return event->is_requested && is_traced(event);
}

static bool is_chosen(const struct planned_event *event)
{
    return event->origin != FROM_PLUGIN;
}

static bool has_stack(const struct planned_event *event)
{
    return event->wants_stack;
}

/* Whether it is sampled by its hits, so that nothing bounds the samples of a second. */
static bool is_unpaced(const struct planned_event *event)
{
    AUTO_FREE char *period = event_term(event->spelling, "period");
    return is_traced(event) || (period && event_is_occurrence(event->spelling));
}

static bool is_unpaced_with_stack(const struct planned_event *event)
{
    return event->wants_stack && is_unpaced(event);
}

static bool is_frequent_with_stack(const struct planned_event *event)
{
    return is_unpaced_with_stack(event) && event_is_frequent(event->spelling);
}

/* Such a trace has a clock and a rate of its own, and its decoder makes the stacks. */
static bool is_processor_trace(const struct planned_event *event)
{
    const char *name = event->spelling;
    return starts_with(name, "intel_pt/") || starts_with(name, "intel_bts/") || starts_with(name, "cs_etm/") ||
           starts_with(name, "arm_spe");
}

static void add_term(struct planned_event *event, const char *term)
{
    AUTO_FREE char *before = event->spelling;
    event->spelling = event_with_term(before, term);
}

static bool arguments_choose_stacks(const struct planner *planner)
{
    return record_arguments_have(&planner->given, "g") || words_have(&planner->given, "--call-graph");
}

/* perf takes a pattern for tracepoints, and for little else. */
static bool is_only_a_filter(const char *name)
{
    return strpbrk(name, "*?[") && !strpbrk(name, ":/");
}

/* Sets `*list` to what --event tells perf to record. Beside an -e among perf's arguments, it stays a filter. */
static struct error *list_named_events(const struct planner *planner, const word_list *users, char **list)
{
    const char *text = planner->settings->reading.filters.events;
    if (!text || record_arguments_have(users, "e"))
        return NULL;
    struct strings names = {0};
    struct error *error = name_list_parse(&names, "--event", text, QUOTED_BY_SLASHES);
    bool filters = false;
    for (size_t at = 0; at < names.by_id.count; at++)
        filters |= is_only_a_filter(names.by_id.items[at]);
    for (size_t at = 0; !filters && at < names.by_id.count; at++)
        append_format(list, "%s%s", at ? "," : "", names.by_id.items[at]);
    strings_free(&names);
    return error;
}

/* --event comes just before the user's arguments, so that a --filter among them applies to it. */
static struct error *collect_arguments(struct planner *planner, size_t *named_list_at)
{
    for (size_t at = 0; at < planner->count; at++) {
        const string_list *asked = &planner->instances[at]->requests.record_arguments;
        record_arguments_add(&planner->given, asked->items, asked->count);
    }
    AUTO_WORDS word_list users = {0};
    AUTO_FREE char *named = NULL;
    TRY(record_arguments_add_text(&users, planner->settings->record_arguments));
    TRY(list_named_events(planner, &users, &named));
    planner->options->records_named_events = named;
    if (named) {
        words_add(&planner->given, "-e");
        *named_list_at = planner->given.count;
        words_add(&planner->given, "%s", named);
    }
    for (size_t at = 0; at < users.count; at++)
        words_add(&planner->given, "%s", users.items[at]);
    return NULL;
}

/* One plugin's events must not cost a profile the default, which perf turns into a clock where it has to. */
static void add_default_event(struct planner *planner, bool wants_stacks)
{
    bool for_profile = false;
    for (size_t at = 0; at < planner->count; at++)
        for_profile |= !planner->instances[at]->requests.events.count && fields_of(planner->instances[at]);
    if (!for_profile || !planner->plan.events.count || any_event(planner, is_chosen))
        return;
    for (size_t at = 0; at < planner->plan.events.count; at++) {
        struct planned_event *event = &planner->plan.events.items[at];
        if (event_is_cpu_time(event->spelling)) {
            event->origin = FROM_EVENT_OPTION;
            event->wants_stack |= wants_stacks;
        }
    }
    if (any_event(planner, is_chosen))
        return;
    event_plan_add(&planner->plan, "cycles", FROM_EVENT_OPTION, wants_stacks);
    /* It goes first, where a recording's main event is expected. */
    struct planned_event *events = planner->plan.events.items;
    const struct planned_event added = events[planner->plan.events.count - 1];
    memmove(events + 1, events, (planner->plan.events.count - 1) * sizeof *events);
    events[0] = added;
}

static void collect_events(struct planner *planner, size_t named_list_at)
{
    const bool user_wants_stacks = planner->settings->call_graph || arguments_choose_stacks(planner);
    const bool any_wants_stacks = user_wants_stacks || planner->fields & STACK_FIELDS;
    for (size_t at = 1; at < planner->given.count; at++)
        if (strcmp(planner->given.items[at - 1], "-e") == 0)
            event_plan_add(&planner->plan, planner->given.items[at],
                           at == named_list_at ? FROM_EVENT_OPTION : FROM_RECORD_ARGUMENTS, any_wants_stacks);
    planner->given_lists = planner->plan.list_count;
    for (size_t at = 0; at < planner->count; at++) {
        const struct instance *instance = planner->instances[at];
        for (size_t event = 0; event < instance->requests.events.count; event++)
            event_plan_add(&planner->plan, instance->requests.events.items[event], FROM_PLUGIN,
                           user_wants_stacks || fields_of(instance) & STACK_FIELDS);
    }
    add_default_event(planner, any_wants_stacks);
}

/* At a frequency, the kernel guesses each period from the last, and so misses the bursts in which such events come. */
static void count_each_occurrence(struct planner *planner)
{
    if (planner->settings->frequency || record_arguments_have(&planner->given, "Fc"))
        return;
    for (size_t at = 0; at < planner->plan.events.count; at++) {
        struct planned_event *event = &planner->plan.events.items[at];
        if (event->origin != FROM_RECORD_ARGUMENTS && event_is_occurrence(event->spelling) &&
            !event_has_rate(event->spelling))
            add_term(event, "period=1");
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
        planner->copies_less = strcmp(kind, "dwarf") == 0 && any_event(planner, is_frequent_with_stack);
        words_add(words, "--call-graph");
        if (strcmp(kind, "dwarf") == 0)
            words_add(words, "dwarf,%d", planner->copies_less ? FREQUENT_STACK_COPY_SIZE : STACK_COPY_SIZE);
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
    const bool records_stacks =
        words_have(&planner->options->words, "--call-graph") || arguments_choose_stacks(planner);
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

static bool is_own_call(const struct planner *planner, const struct planned_event *event)
{
    return planner->options->is_whole_system && event_is_system_call(event->spelling);
}

/* How many events from `first` on go into one -e. A --filter holds for all of an -e, so system calls get their own. */
static size_t count_alike(const struct planner *planner, size_t first, bool *are_own_calls)
{
    const struct planned_event *events = planner->plan.events.items;
    *are_own_calls = is_own_call(planner, &events[first]);
    size_t end = first + 1;
    for (; end < planner->plan.events.count && events[end].list == events[first].list; end++) {
        const bool is_own = is_own_call(planner, &events[end]);
        if (is_own != *are_own_calls && !(events[end].group && events[end].group == events[end - 1].group))
            break;
        *are_own_calls &= is_own;
    }
    return end - first;
}

/* `after` are the arguments that followed the list. Where it is split, each part needs the filters among them. */
static void add_list(struct planner *planner, size_t list, char *const *after)
{
    word_list *words = &planner->options->words;
    const struct planned_event *events = planner->plan.events.items;
    bool is_split = false;
    for (size_t first = 0, count = 1; first < planner->plan.events.count; first += count, count = 1) {
        if (events[first].list != list)
            continue;
        for (char *const *word = after; is_split && *word && strcmp(*word, "-e") != 0; word++) {
            if (strcmp(*word, "--filter") == 0 || strcmp(*word, "--exclude-perf") == 0 ||
                strcmp(word[-1], "--filter") == 0)
                words_add(words, "%s", *word);
        }
        bool are_own_calls;
        count = count_alike(planner, first, &are_own_calls);
        AUTO_FREE char *spelled = event_plan_spell(events + first, count);
        words_add(words, "-e");
        words_add(words, "%s", spelled);
        if (are_own_calls)
            exclude_own_calls(words);
        is_split = true;
    }
}

static void add_requested_events(struct planner *planner)
{
    const struct planned_event *events = planner->plan.events.items;
    for (size_t at = 0; at < planner->plan.events.count; at++)
        if (events[at].list > planner->given_lists && (!at || events[at].list != events[at - 1].list))
            add_list(planner, events[at].list, (char *const[]){NULL});
}

static void add_given(struct planner *planner)
{
    char *const *given = planner->given.items;
    for (size_t at = 0, lists = 0; at < planner->given.count; at++) {
        if (strcmp(given[at], "-e") == 0 && given[at + 1]) {
            add_list(planner, ++lists, given + at + 2);
            at++;
        } else {
            words_add(&planner->options->words, "%s", given[at]);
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
    if (any_event(planner, is_processor_trace))
        return;
    /* It is the clock of jitdumps, and naming a clock makes perf record the date. */
    if (!record_arguments_have(&planner->given, "k"))
        words_split(words, "-k monotonic");
    const uint64_t buffer_size = lockable_buffer_size(WANTED_BUFFER_SIZE);
    const bool heavy = planner->copies_stacks || any_event(planner, is_unpaced);
    if (heavy && buffer_size > PERFS_BUFFER_SIZE && !record_arguments_have(&planner->given, "m")) {
        words_add(words, "-m");
        words_add(words, "%" PRIu64 "K", buffer_size >> 10);
    }
}

static struct error *plan(struct planner *planner)
{
    for (size_t at = 0; at < planner->count; at++)
        planner->fields |= fields_of(planner->instances[at]);
    size_t named_list_at = 0;
    TRY(collect_arguments(planner, &named_list_at));
    if (planner->settings->frequency && record_arguments_have(&planner->given, "Fc"))
        return error_usage("--freq and --record-args both choose how often to sample.\nLeave one out.");
    collect_events(planner, named_list_at);
    count_each_occurrence(planner);
    TRY(add_target(planner));
    TRY(add_call_graph(planner));
    add_terms(planner);
    add_requested_events(planner);
    add_fields(planner);
    add_defaults(planner);
    add_given(planner);
    return NULL;
}

struct error *record_options_choose(struct record_options *options, const struct settings *settings,
                                    struct instance *const *instances, size_t count)
{
    struct planner planner = {.options = options, .settings = settings, .instances = instances, .count = count};
    struct error *error = plan(&planner);
    words_free(&planner.given);
    event_plan_free(&planner.plan);
    return error;
}

void record_options_free(struct record_options *options)
{
    words_free(&options->words);
    words_free(&options->chosen_events);
    words_free(&options->requested_events);
}
