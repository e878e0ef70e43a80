/* Lists of events, in the syntax of perf-list(1). */
#include "unit.h"

#include <linux/perf_event.h>

#include "live/planner/events.h"

static void assert_splits(const char *list, const char *expected)
{
    struct event_cursor cursor = {list};
    AUTO_FREE char *found = must_copy("");
    for (char *event; (event = events_next(&cursor)); free(event))
        append_format(&found, "<%s>", event);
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

static void assert_spelled(char *spelling, const char *expected)
{
    assert_string_equal(spelling, expected);
    free(spelling);
}

TEST(an_event_that_gets_a_term_keeps_its_name)
{
    assert_spelled(event_with_term("cycles:u", "freq=99"), "cycles/freq=99,name='cycles:u'/u");
    assert_spelled(event_with_term("cpu/event=1/k", "freq=99"), "cpu/event=1,freq=99/k");
    assert_spelled(event_with_term("intel_pt//", "freq=99"), "intel_pt/freq=99/");
    assert_spelled(event_with_term("sched:sched_switch:k", "call-graph=no"), "sched:sched_switch/call-graph=no/k");
    assert_spelled(event_with_term("mem:0x1000/8:w", "call-graph=no"), "mem:0x1000/8:w");
}

TEST(a_term_is_found_and_removed_wherever_it_stands)
{
    assert_spelled(event_term("cs/name=period,period=5/", "period"), "5");
    assert_null(event_term("cs/max-period=5/", "period"));
    assert_spelled(event_without_term("cs/period=5,a=1/u", "period"), "cs/a=1/u");
    assert_spelled(event_without_term("cs/a=1,period=5/u", "period"), "cs/a=1/u");
    assert_spelled(event_without_term("cs/period=5/u", "period"), "cs:u");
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
          cmocka_unit_test(an_event_that_gets_a_term_keeps_its_name),
          cmocka_unit_test(a_term_is_found_and_removed_wherever_it_stands),
          cmocka_unit_test(a_recorded_event_is_known_whatever_perf_added_to_its_name))
