/* Lists of events, in the syntax of perf-list(1). */
#include "unit.h"

#include <linux/perf_event.h>

#include "live/events.h"

static void assert_splits(const char *list, const char *expected)
{
    AUTO_WORDS word_list events = {0};
    AUTO_FREE char *found = must_copy("");
    events_split(&events, list);
    for (size_t at = 0; at < events.count; at++)
        append_format(&found, "<%s>", events.items[at]);
    assert_string_equal(found, expected);
}

TEST(a_list_splits_at_commas_outside_terms)
{
    assert_splits("", "");
    assert_splits("cycles:u, sched:sched_switch", "<cycles:u><sched:sched_switch>");
    assert_splits("cpu/event=0x3c,umask=0/u,faults", "<cpu/event=0x3c,umask=0/u><faults>");
    assert_splits("mem:0x1000/8:w,faults", "<mem:0x1000/8:w><faults>");
}

TEST(a_group_gives_its_members_without_its_modifiers)
{
    assert_splits("{cycles,instructions}:S,{faults,cs}", "<cycles><instructions><faults><cs>");
}

TEST(a_tracepoint_is_told_from_an_event_with_modifiers)
{
    assert_true(event_is_traced("sched:sched_switch"));
    assert_true(event_is_traced("mem:0x1000:w"));
    assert_false(event_is_traced("cycles"));
    assert_false(event_is_traced("cycles:ppu"));
    assert_false(event_is_traced("cpu/name='a:b'/"));
}

TEST(cpu_time_is_known_by_its_whole_name)
{
    assert_true(event_is_cpu_time("cycles"));
    assert_true(event_is_cpu_time("cpu-clock:u"));
    assert_true(event_is_cpu_time("task-clock/freq=9/"));
    assert_false(event_is_cpu_time("cycles-ct"));
}

static void assert_rated(const char *list, const char *expected)
{
    AUTO_FREE char *rated = events_with_rate(list, "freq=99");
    assert_string_equal(rated, expected);
}

TEST(a_rate_becomes_a_term_and_the_event_keeps_its_name)
{
    assert_rated("cycles:u", "cycles/freq=99,name='cycles:u'/u");
    assert_rated("cpu/event=1/k,intel_pt//", "cpu/event=1,freq=99/k,intel_pt/freq=99/");
    assert_rated("{cs,sched:sched_switch}:S", "{cs/freq=99,name='cs'/,sched:sched_switch}:S");
}

TEST(an_event_keeps_a_rate_of_its_own)
{
    assert_rated("cycles/period=1000/,cs/freq=5/", "cycles/period=1000/,cs/freq=5/");
}

static bool stems_from(uint32_t type, const char *name, const char *asked)
{
    const struct event event = {.view.name = name, .attr.type = type};
    return event_stems_from(&event, asked);
}

TEST(a_recorded_event_is_known_whatever_perf_added_to_its_name)
{
    assert_true(stems_from(PERF_TYPE_HARDWARE, "cpu_core/cycles/u", "cycles"));
    assert_true(stems_from(PERF_TYPE_SOFTWARE, "cpu-clock", "cycles:u"));
    assert_true(stems_from(PERF_TYPE_RAW, "mine", "cpu/event=1,name='mine'/"));
    assert_true(stems_from(PERF_TYPE_TRACEPOINT, "sched:sched_switch", "sched:sched_*"));
    assert_false(stems_from(PERF_TYPE_TRACEPOINT, "sched:sched_wakeup_new", "sched:sched_wakeup"));
    assert_false(stems_from(PERF_TYPE_HARDWARE, "ref-cycles", "cycles"));
}

RUN_TESTS(cmocka_unit_test(a_list_splits_at_commas_outside_terms),
          cmocka_unit_test(a_group_gives_its_members_without_its_modifiers),
          cmocka_unit_test(a_tracepoint_is_told_from_an_event_with_modifiers),
          cmocka_unit_test(cpu_time_is_known_by_its_whole_name),
          cmocka_unit_test(a_rate_becomes_a_term_and_the_event_keeps_its_name),
          cmocka_unit_test(an_event_keeps_a_rate_of_its_own),
          cmocka_unit_test(a_recorded_event_is_known_whatever_perf_added_to_its_name))
