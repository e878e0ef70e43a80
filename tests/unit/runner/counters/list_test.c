/* Event lists and maps, against a sysfs of the test's own, so that no permission is needed. */
#include "unit.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/set.h"
#include "util/os/files.h"
#include "util/os/folders.h"
#include "util/temporary.h"

#define API perfhost_counter_api()

static void add_file(const char *root, const char *relative, const char *text)
{
    AUTO_FREE char *path = must_format("%s/%s", root, relative);
    AUTO_FREE char *folder = folder_name(path);
    AUTO_WORDS word_list made = {0};
    assert_true(make_folders(folder, ACCESSPERMS, &made) && write_new_file(path, text, DEFFILEMODE));
}

static int make_counters(void **state)
{
    char *root = mkdtemp(must_format("%s/counters-XXXXXX", temporary_folder()));
    add_file(root, "devices/system/cpu/online", "0-2,8\n");
    add_file(root, "kernel/tracing/events/sched/sched_switch/id", "316\n");
    add_file(root, "kernel/tracing/events/sched/sched_waking/id", "319\n");
    add_file(root, "bus/event_source/devices/cpu/type", "4\n");
    add_file(root, "bus/event_source/devices/cpu/format/event", "config:0-7,32-35\n");
    add_file(root, "bus/event_source/devices/cpu/format/edge", "config:18\n");
    add_file(root, "bus/event_source/devices/cpu/format/latency", "config1:0-15\n");
    add_file(root, "bus/event_source/devices/cpu/events/loads", "event=0xcd,latency=3\n");
    add_file(root, "bus/event_source/devices/power/type", "23\n");
    add_file(root, "bus/event_source/devices/power/cpumask", "0,8\n");
    add_file(root, "bus/event_source/devices/power/format/event", "config:0-7\n");
    add_file(root, "bus/event_source/devices/power/events/energy", "event=2\n");
    add_file(root, "bus/event_source/devices/power/events/energy.scale", "2.5e-1\n");
    add_file(root, "bus/event_source/devices/power/events/energy.unit", "Joules\n");
    ph_counters *counters = *state = API->create();
    counters->sysfs = root;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

static int drop_counters(void **state)
{
    AUTO_FREE char *root = (char *)((ph_counters *)*state)->sysfs;
    API->destroy(*state);
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const struct perf_event_attr *assert_event(ph_counters *counters, const char *spelling, uint32_t type,
                                                  uint64_t config)
{
    if (API->add_events(counters, spelling) != PH_CONTINUE)
        fail_msg("%s", API->error(counters));
    const struct counted_event *event = counters->events[counters->event_count - 1];
    assert_string_equal(event->name, spelling);
    assert_int_equal(event->attr.type, type);
    assert_int_equal(event->attr.config, config);
    return &event->attr;
}

static void assert_refused(ph_counters *counters, ph_status status, const char *words)
{
    if (status != PH_ERROR || !strstr(API->error(counters), words))
        fail_msg("expected an error with \"%s\", got: %s", words, API->error(counters));
}

TEST(each_kind_of_name_gives_its_type_and_config)
{
    assert_event(*state, "task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    assert_event(*state, "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);
    assert_event(*state, "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES);
    assert_event(*state, "ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES);
    assert_event(*state, "dTLB-store-misses", PERF_TYPE_HW_CACHE, 0x10103);
    assert_event(*state, "branch-loads", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_BPU);
    assert_event(*state, "r01c2", PERF_TYPE_RAW, 0x1c2);
    assert_event(*state, "sched:sched_switch", PERF_TYPE_TRACEPOINT, 316);
    assert_event(*state, "cpu/event=0x3c4,edge/", 4, 0x3000400c4);
    assert_int_equal(assert_event(*state, "cpu/loads,latency=30/", 4, 0xcd)->config1, 30);
}

TEST(modifiers_choose_the_levels)
{
    const struct perf_event_attr *attr = assert_event(*state, "cycles:u", PERF_TYPE_HARDWARE, 0);
    assert_true(!attr->exclude_user && attr->exclude_kernel && attr->exclude_hv);
    attr = assert_event(*state, "sched:sched_waking:k", PERF_TYPE_TRACEPOINT, 319);
    assert_true(attr->exclude_user && !attr->exclude_kernel);
    attr = assert_event(*state, "cpu/edge/ukD", 4, 1 << 18);
    assert_true(!attr->exclude_user && !attr->exclude_kernel && attr->exclude_hv && attr->pinned);
    attr = assert_event(*state, "cycles:H", PERF_TYPE_HARDWARE, 0);
    assert_true(!attr->exclude_user && !attr->exclude_kernel && attr->exclude_guest && !attr->exclude_host);
}

TEST(groups_and_wildcards_expand_in_order)
{
    static const char *const names[] = {"cs", "cycles:ku", "cpu/edge,event=1/u", "sched:sched_switch",
                                        "sched:sched_waking"};
    static const uint32_t leaders[] = {0, 1, 1, 3, 4};
    ph_counters *counters = *state;
    assert_int_equal(API->add_events(counters, "cs, {cycles:k,cpu/edge,event=1/}:u,sched:*"), PH_CONTINUE);
    assert_int_equal(API->event_count(counters), LENGTH_OF(names));
    for (uint32_t at = 0; at < LENGTH_OF(names); at++) {
        assert_string_equal(API->event_name(counters, at), names[at]);
        assert_int_equal(counters->events[at]->leader, leaders[at]);
    }
    assert_string_equal(API->event_name(counters, LENGTH_OF(names)), "");
}

TEST(a_bad_list_is_explained_and_adds_nothing)
{
    static const char *const cases[][2] = {
        {"cs,no-such-event", "no event 'no-such-event'"},
        {"no-such:u", "no event 'no-such'"},
        {"sched:none", "no event sched:none"},
        {"cs,", "lacks a name"},
        {"", "lacks a name"},
        {"{}", "lacks a name"},
        {"{cs,faults", "lacks its '}'"},
        {"cs}", "lacks a comma"},
        {"cs:x", "not a list of modifiers"},
        {"cpu/edge", "closing '/'"},
        {"gpu/x/", "no PMU 'gpu'"},
        {"cpu/x/", "no event or term 'x'"},
        {"cpu/edge=2/", "does not fit"},
        {"cpu/event=z/", "not a number"},
        {"r11112222333344445", "no event"},
    };
    for (size_t at = 0; at < LENGTH_OF(cases); at++)
        assert_refused(*state, API->add_events(*state, cases[at][0]), cases[at][1]);
    assert_int_equal(API->event_count(*state), 0);
}

TEST(maps_are_sorted_and_hold_nothing_twice)
{
    ph_counters *counters = *state;
    assert_true(API->cpu_count(counters) == 1 && API->cpu_at(counters, 0) == -1);
    assert_true(API->thread_count(counters) == 1 && API->thread_at(counters, 0) == getpid());
    assert_int_equal(API->set_cpus(counters, NULL), PH_CONTINUE);
    assert_true(API->cpu_count(counters) == 4 && API->cpu_at(counters, 3) == 8);
    assert_int_equal(API->set_cpus(counters, " 7, 2 - 3 ,3, "), PH_CONTINUE);
    assert_memory_equal(counters->cpus, ((const int32_t[]){2, 3, 7}), 3 * sizeof(int32_t));
    for (const char *const *bad = (const char *const[]){"", "1,,2", "-1", "3-2", "1-", "x", "1 2", "0-99999999", NULL};
         *bad; bad++)
        assert_refused(counters, API->set_cpus(counters, *bad), "not a list of CPUs");

    for (int32_t tid = 40; tid > 0; tid--)
        assert_int_equal(API->add_thread(counters, (tid + 1) / 2), PH_CONTINUE);
    assert_true(API->thread_count(counters) == 20 && API->thread_at(counters, 0) == 1 &&
                API->thread_at(counters, 19) == 20);
    assert_refused(counters, API->add_process(counters, INT32_MAX), "there is no process");
}

TEST(an_event_has_the_scale_and_unit_that_its_pmu_gives)
{
    assert_int_equal(API->add_events(*state, "power/energy/,power/event=2/,cs"), PH_CONTINUE);
    for (uint32_t event = 0; event < 4; event++) {
        assert_string_equal(API->event_unit(*state, event), event ? "" : "Joules");
        assert_true(API->event_scale(*state, event) == (event ? 1 : 0.25));
    }
}

TEST(an_uncore_event_is_counted_once_for_each_socket)
{
    ph_counters *counters = *state;
    assert_int_equal(API->add_events(counters, "power/energy/"), PH_CONTINUE);
    assert_refused(counters, API->open(counters, 0), "not for a task");
    assert_true(API->set_cpus(counters, NULL) == PH_CONTINUE && API->add_thread(counters, -1) == PH_CONTINUE);
    for (int32_t cpu = 0; cpu < 10; cpu++)
        assert_int_equal(counters_serves_cpu(counters, counters->events[0], cpu), cpu == 0 || cpu == 8);
    assert_int_equal(API->set_cpus(counters, "1-2"), PH_CONTINUE);
    assert_refused(counters, API->open(counters, 0), "Choose among these: 0,8");
    assert_int_equal(API->set_cpus(counters, "2"), PH_CONTINUE);
    assert_true(counters_serves_cpu(counters, counters->events[0], 2));
}

TEST(each_kind_of_core_gets_its_own_copy_of_a_hardware_event)
{
    static const struct {
        const char *name;
        uint32_t type;
        uint64_t config;
        uint32_t leader;
        int32_t only_cpu;
    } expected[] = {
        {"cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 0, -1},
        {"big/instructions/u", PERF_TYPE_HARDWARE, 8ULL << 32 | 1, 1, 0},
        {"big/r11/u", 8, 0x11, 1, 0},
        {"little/instructions/u", PERF_TYPE_HARDWARE, 9ULL << 32 | 1, 3, 1},
        {"little/r11/u", 9, 0x11, 3, 1},
        {"little/config=5/", 9, 5, 5, 1},
        {"little/cycles/", PERF_TYPE_HARDWARE, 9ULL << 32, 5, 1},
    };
    ph_counters *counters = *state;
    add_file(counters->sysfs, "bus/event_source/devices/big/type", "8\n");
    add_file(counters->sysfs, "bus/event_source/devices/big/cpus", "0\n");
    add_file(counters->sysfs, "bus/event_source/devices/little/type", "9\n");
    add_file(counters->sysfs, "bus/event_source/devices/little/cpus", "1-2,8\n");
    assert_refused(counters, API->add_events(counters, "{big//,little//,cycles}"), "two kinds of core");
    assert_int_equal(API->add_events(counters, "cs,{instructions,r11}:u,{little/config=5/,cycles}"), PH_CONTINUE);
    assert_int_equal(API->event_count(counters), LENGTH_OF(expected));
    for (uint32_t at = 0; at < LENGTH_OF(expected); at++) {
        const struct counted_event *event = counters->events[at];
        assert_string_equal(event->name, expected[at].name);
        assert_true(event->attr.type == expected[at].type && event->attr.config == expected[at].config);
        assert_int_equal(event->leader, expected[at].leader);
        assert_int_equal(event->on_one_kind, at > 0);
        for (int32_t cpu = 0; cpu < 2; cpu++)
            assert_int_equal(counters_serves_cpu(counters, event, cpu), !at || expected[at].only_cpu == cpu);
    }
}

TEST(calls_out_of_order_are_errors)
{
    assert_refused(*state, API->enable(*state), "not open");
    assert_refused(*state, API->read(*state, 0, 0, 0, NULL), "not open");
    assert_refused(*state, API->open(*state, 0), "no events");
    assert_refused(NULL, API->open(NULL, 0), "NULL");
    assert_true(API->add_events(*state, "cs") == PH_CONTINUE && API->add_thread(*state, -1) == PH_CONTINUE);
    assert_refused(*state, API->open(*state, 0), "needs a map of CPUs");
}

TEST(a_refusal_names_its_cure)
{
    ph_counters *counters = *state;
    assert_int_equal(API->add_events(counters, "cycles,cs:u"), PH_CONTINUE);
    assert_refused(counters, counters_refusal(counters, counters->events[0], 0, -1, EACCES), "paranoid=0");
    assert_refused(counters, counters_refusal(counters, counters->events[0], -1, 5, EACCES), "paranoid=1");
    assert_refused(counters, counters_refusal(counters, counters->events[1], -1, 5, EPERM), "paranoid=2");
    assert_refused(counters, counters_refusal(counters, counters->events[0], -1, 5, ENOENT), "such as task-clock");
    assert_refused(counters, counters_refusal(counters, counters->events[0], 60000, 5, EINVAL), "not online");
    assert_refused(counters, counters_refusal(counters, counters->events[0], -1, 5, EMFILE), "ulimit -n");
}

TEST(a_multiplexed_count_is_scaled_without_overflow)
{
    assert_int_equal(counters_scale(100, 30, 10), 300);
    assert_int_equal(counters_scale(1, 5, 3), 2);
    assert_int_equal(counters_scale(0, 30, 0), 0);
    assert_int_equal(counters_scale(1ULL << 50, 1ULL << 51, 1ULL << 50), 1ULL << 51);
    assert_int_equal(counters_scale(UINT64_MAX, 2, 1), UINT64_MAX);
}

#define WITH_COUNTERS(test) cmocka_unit_test_setup_teardown(test, make_counters, drop_counters)

RUN_TESTS(WITH_COUNTERS(each_kind_of_name_gives_its_type_and_config), WITH_COUNTERS(modifiers_choose_the_levels),
          WITH_COUNTERS(groups_and_wildcards_expand_in_order), WITH_COUNTERS(a_bad_list_is_explained_and_adds_nothing),
          WITH_COUNTERS(maps_are_sorted_and_hold_nothing_twice), WITH_COUNTERS(calls_out_of_order_are_errors),
          WITH_COUNTERS(a_refusal_names_its_cure), WITH_COUNTERS(an_event_has_the_scale_and_unit_that_its_pmu_gives),
          WITH_COUNTERS(an_uncore_event_is_counted_once_for_each_socket),
          WITH_COUNTERS(each_kind_of_core_gets_its_own_copy_of_a_hardware_event),
          cmocka_unit_test(a_multiplexed_count_is_scaled_without_overflow))
