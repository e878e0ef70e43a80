/* The arguments that a live run gives `perf record`. Those that depend on the machine are left open. */
#include <unistd.h>

#include "live/planner/record_arguments.h"
#include "live/planner/record_options.h"

/* After the host, since cmocka has a macro named fail. */
#include "unit.h"

static const struct requests profile = {.wants = PH_FIELD_CALLCHAIN};
static const char *switches[] = {"sched:sched_switch"};
static const struct requests tracer = {.events = {switches, 1, 1}};

/* `*line` gets the words, with a space before and after each. `second` may be NULL. */
static struct error *choose(struct settings settings, const struct requests *first, const struct requests *second,
                            char **line)
{
    struct loaded_plugin plugins[] = {{.descriptor.flags = first == &profile ? PH_PLUGIN_SAMPLE_PROFILE : 0}, {0}};
    const struct plugin_choice choices[] = {{.plugin = plugins}, {.plugin = plugins + 1}};
    struct instance instances[] = {{.choice = choices, .requests = *first},
                                   {.choice = choices + 1, .requests = second ? *second : *first}};
    static const char *const command[] = {"true", NULL}, *const no_command[] = {NULL};
    settings.command = settings.live ? no_command : command;
    struct record_options options = {0};
    struct error *error =
        record_options_choose(&options, &settings, (struct instance *[]){instances, instances + 1}, second ? 2 : 1);
    *line = must_copy(" ");
    for (size_t at = 0; at < options.words.count; at++)
        append_format(line, "%s ", options.words.items[at]);
    record_options_free(&options);
    return error;
}

static char *line_for(struct settings settings, const struct requests *first, const struct requests *second)
{
    char *line;
    assert_no_error(choose(settings, first, second, &line));
    return line;
}

static void assert_times(const char *line, const char *words, size_t expected)
{
    AUTO_FREE char *spaced = must_format(" %s ", words);
    size_t times = 0;
    for (const char *at = line; (at = strstr(at, spaced)); at++)
        times++;
    if (times != expected)
        fail_msg("expected \"%s\" %zu times in:%s", words, expected, line);
}

TEST(stacks_are_copied_only_for_a_plugin_that_wants_them)
{
    AUTO_FREE char *with = line_for((struct settings){0}, &profile, NULL);
    assert_times(with, "--call-graph dwarf,32768", 1);
    assert_times(with, "-F", 1);
    AUTO_FREE char *without = line_for((struct settings){0}, &tracer, NULL);
    assert_times(without, "--call-graph", 0);
    assert_times(without, "-e", 1);
}

TEST(a_call_graph_is_taken_as_users_type_it)
{
    AUTO_FREE char *line = line_for((struct settings){.call_graph = " DWARF, 4096"}, &profile, NULL);
    assert_times(line, "--call-graph dwarf,4096", 1);
}

TEST(a_rate_never_thins_out_a_tracepoint)
{
    const struct settings ways[] = {{.frequency = 9}, {.record_arguments = "-F9"}, {.record_arguments = "--freq=9"}};
    for (size_t at = 0; at < LENGTH_OF(ways); at++) {
        AUTO_FREE char *line = line_for(ways[at], &profile, &tracer);
        assert_times(line, "-F", 0);
        assert_times(line, "-e cycles/freq=9,name='cycles'/", 1);
        assert_times(line, "-e sched:sched_switch/call-graph=no/", 1);
    }
    AUTO_FREE char *line = line_for((struct settings){.record_arguments = "-c 5 -e cs"}, &tracer, NULL);
    assert_times(line, "-c", 0);
    assert_times(line, "-e cs/period=5,name='cs'/", 1);
}

TEST(no_event_is_recorded_twice)
{
    AUTO_FREE char *of_plugins = line_for((struct settings){0}, &tracer, &tracer);
    assert_times(of_plugins, "-e", 1);
    AUTO_FREE char *of_user =
        line_for((struct settings){.record_arguments = "--event={cs,sched:sched_switch}"}, &tracer, NULL);
    assert_times(of_user, "-e", 1);
}

TEST(the_users_arguments_take_the_place_of_the_defaults)
{
    AUTO_FREE char *line = line_for((struct settings){.record_arguments = "-gF7 --clockid=boot -m8"}, &profile, NULL);
    assert_times(line, "-g -F 7 -k boot -m 8", 1);
    assert_times(line, "--call-graph", 0);
    assert_times(line, "-F", 1);
    assert_times(line, "-k", 1);
    assert_times(line, "-m", 1);
}

TEST(a_processor_trace_gets_no_copies_of_the_stack_and_no_clock)
{
    AUTO_FREE char *line = line_for((struct settings){.record_arguments = "-e intel_pt//u"}, &profile, NULL);
    assert_times(line, "--call-graph fp", 1);
    assert_times(line, "-k", 0);
}

TEST(a_pid_is_attached_to_unless_more_is_recorded)
{
    AUTO_FREE char *tid = must_format(" %d", getpid());
    AUTO_FREE char *attached = must_format("--tid%s", tid);
    AUTO_FREE char *alone = line_for((struct settings){.reading.filters.tids = tid}, &profile, NULL);
    assert_times(alone, attached, 1);
    AUTO_FREE char *all =
        line_for((struct settings){.reading.filters.tids = tid, .record_arguments = "--all-cpus"}, &profile, NULL);
    assert_times(all, "--tid", 0);
}

#define REQUESTS(fields, ...)              \
    (&(struct requests){.wants = (fields), \
                        .events = {(const char *[]){__VA_ARGS__}, LENGTH_OF(((const char *[]){__VA_ARGS__}))}})

static struct settings naming(const char *events)
{
    return (struct settings){.reading.filters.events = events};
}

TEST(the_event_option_chooses_what_is_recorded_unless_perfs_arguments_do)
{
    AUTO_FREE char *line = line_for(naming(" CPU-Clock:u,, {cycles, instructions}:u"), &tracer, NULL);
    assert_times(line, "-e cpu-clock:u,{cycles,instructions}:u", 1);
    assert_times(line, "-e sched:sched_switch", 1);
    struct settings both = naming("cs");
    both.record_arguments = "-e cs,cycles";
    AUTO_FREE char *filtered = line_for(both, &(struct requests){0}, NULL);
    assert_times(filtered, "-e cs,cycles", 1);
    assert_times(filtered, "-e", 1);
    AUTO_FREE char *pattern = line_for(naming("cpu-*"), &profile, NULL);
    assert_times(pattern, "-e", 0);
}

TEST(groups_that_share_an_event_stay_whole)
{
    const char *groups = "{cycles,instructions}:u,{cycles,branches}:k,{branch-misses,instructions}:u,cycles";
    AUTO_FREE char *line = line_for(naming(groups), &(struct requests){0}, NULL);
    assert_times(line, groups, 1);
}

TEST(an_event_that_the_user_names_by_two_aliases_is_recorded_once)
{
    AUTO_FREE char *line = line_for(naming("cycles,cpu-cycles,cpu-cycles:u"), &(struct requests){0}, NULL);
    assert_times(line, "-e cycles,cpu-cycles:u", 1);
}

TEST(an_event_has_a_stack_if_any_request_for_it_wants_one)
{
    const struct requests *mixed =
        REQUESTS(PH_FIELD_CALLCHAIN, "x:one/call-graph=no/", "x:two/call-graph=no/", "x:two", "x:three/call-graph=no/");
    AUTO_FREE char *line = line_for((struct settings){0}, mixed, REQUESTS(PH_FIELD_CALLCHAIN, "x:three"));
    assert_times(line, "-e x:one/call-graph=no/ -e x:two -e x:three", 1);
    assert_times(line, "-e", 3);
    AUTO_FREE char *none = line_for((struct settings){0}, REQUESTS(PH_FIELD_CALLCHAIN, "x:one/call-graph=no/"), NULL);
    assert_times(none, "-e x:one", 1);
    assert_times(none, "--call-graph", 0);
}

TEST(a_filter_by_stack_needs_stacks)
{
    AUTO_FREE char *line = line_for((struct settings){.reading.filters.in_stack = "main"}, REQUESTS(0, "x:one"), NULL);
    assert_times(line, "--call-graph dwarf,32768", 1);
    assert_times(line, "-e x:one", 1);
}

TEST(of_several_periods_the_users_holds_or_else_the_shortest)
{
    const struct requests *each = REQUESTS(0, "page-faults/period=1/");
    AUTO_FREE char *plugins = line_for((struct settings){0}, REQUESTS(0, "page-faults/period=100/"), each);
    assert_times(plugins, "-e page-faults/period=1,name='page-faults'/", 1);
    assert_times(plugins, "-e", 1);
    AUTO_FREE char *users = line_for(naming("page-faults/period=9/"), each, NULL);
    assert_times(users, "-e page-faults/period=9/", 1);
    assert_times(users, "-e", 1);
    AUTO_FREE char *alias = line_for(naming("faults:u"), each, each);
    assert_times(alias, "-e page-faults/period=1,name='page-faults:u'/u", 1);
    assert_times(alias, "-e", 1);
}

TEST(faults_are_thinned_out_only_for_copies_of_stacks_in_profiles)
{
    const char *each = "page-faults/period=1,name='page-faults'/";
    AUTO_FREE char *thinned = line_for(naming("page-faults"), &profile, NULL);
    assert_times(thinned, each, 0);
    AUTO_FREE char *counted = line_for(naming("page-faults"), &profile, &(struct requests){0});
    assert_times(counted, each, 1);
    struct settings settings = naming("page-faults");
    settings.call_graph = "fp";
    AUTO_FREE char *cheap = line_for(settings, &profile, NULL);
    assert_times(cheap, each, 1);
}

TEST(only_a_frequent_event_gets_the_smaller_copy)
{
    AUTO_FREE char *line = line_for(naming("sched:sched_switch,cpu-clock/freq=9/,x:rare"), &profile, NULL);
    assert_times(line, "--call-graph dwarf,16384", 1);
    assert_times(line,
                 "sched:sched_switch,cpu-clock/freq=9,call-graph=dwarf,stack-size=32768/,"
                 "x:rare/call-graph=dwarf,stack-size=32768/",
                 1);
}

TEST(the_whole_system_is_recorded_without_the_system_calls_of_the_recorder)
{
    struct settings settings = naming("syscalls:sys_enter_read,sched:sched_switch");
    settings.live = true;
    settings.record_arguments = "--filter=common_pid>1";
    AUTO_FREE char *line = line_for(settings, &(struct requests){0}, NULL);
    assert_times(line, "-a", 1);
    assert_times(line, "-e syscalls:sys_enter_read --filter COMM", 1);
    assert_times(line, "--filter common_pid>1 -e sched:sched_switch --filter common_pid>1", 1);
}

static void assert_refused(struct settings settings, const char *reason)
{
    AUTO_FREE char *line = NULL;
    assert_error_says(choose(settings, &profile, NULL, &line), reason);
}

TEST(what_cannot_work_is_refused_in_any_spelling)
{
    assert_refused((struct settings){.record_arguments = "-gofile"}, "cannot have -o");
    assert_refused((struct settings){.record_arguments = "--output=file"}, "cannot have -o");
    assert_refused((struct settings){.record_arguments = "--threads=core"}, "cannot have --threads");
    assert_refused((struct settings){.record_arguments = "-g -- ls"}, "options alone");
    assert_refused((struct settings){.record_arguments = "-e 'cs"}, "not closed");
    assert_refused((struct settings){.record_arguments = "--count 5", .frequency = 9}, "both choose how often");
    assert_refused((struct settings){.record_arguments = "-ag", .call_graph = "fp"}, "both choose how to record");
    assert_refused((struct settings){.call_graph = "dwarf,65529"}, "not a way to record stacks");
    assert_refused((struct settings){.reading.filters.pids = "self"}, "not a list of ids");
}

TEST(the_value_of_a_short_option_is_not_read_as_more_options)
{
    AUTO_WORDS word_list words = {0};
    assert_no_error(record_arguments_add_text(&words, "-gecpu-clock -z3 -F1 -Iax -F 2"));
    assert_false(record_arguments_have(&words, "cpuoa"));
    AUTO_FREE char *last = record_arguments_take(&words, "-F");
    assert_string_equal(last, "2");
    AUTO_FREE char *rest = words_joined(&words);
    assert_string_equal(rest, "-g -e cpu-clock -z3 -Iax");
}

RUN_TESTS(cmocka_unit_test(stacks_are_copied_only_for_a_plugin_that_wants_them),
          cmocka_unit_test(a_call_graph_is_taken_as_users_type_it),
          cmocka_unit_test(a_rate_never_thins_out_a_tracepoint), cmocka_unit_test(no_event_is_recorded_twice),
          cmocka_unit_test(the_users_arguments_take_the_place_of_the_defaults),
          cmocka_unit_test(a_processor_trace_gets_no_copies_of_the_stack_and_no_clock),
          cmocka_unit_test(a_pid_is_attached_to_unless_more_is_recorded),
          cmocka_unit_test(the_event_option_chooses_what_is_recorded_unless_perfs_arguments_do),
          cmocka_unit_test(groups_that_share_an_event_stay_whole),
          cmocka_unit_test(an_event_that_the_user_names_by_two_aliases_is_recorded_once),
          cmocka_unit_test(an_event_has_a_stack_if_any_request_for_it_wants_one),
          cmocka_unit_test(a_filter_by_stack_needs_stacks),
          cmocka_unit_test(of_several_periods_the_users_holds_or_else_the_shortest),
          cmocka_unit_test(faults_are_thinned_out_only_for_copies_of_stacks_in_profiles),
          cmocka_unit_test(only_a_frequent_event_gets_the_smaller_copy),
          cmocka_unit_test(the_whole_system_is_recorded_without_the_system_calls_of_the_recorder),
          cmocka_unit_test(what_cannot_work_is_refused_in_any_spelling),
          cmocka_unit_test(the_value_of_a_short_option_is_not_read_as_more_options))
