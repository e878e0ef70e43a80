#include "runner/made_profile.h"

TEST(each_join_adds_up_the_costs_of_one_label)
{
    struct hosted *hosted = *state;
    struct profile *profile = profile_in(hosted);
    struct labels labels = labels_for(profile, "cpu-clock", "app");
    profile->keeps_recordings_apart = true;
    profile->step = 10;
    profile->end = 20;
    labels.doublings = 0;
    for (int bits = 0; bits < 8; bits++) {
        labels.cpu = bits & 1;
        labels.recording = bits >> 1 & 1;
        labels.step = bits >> 2;
        add_cost(profile, labels, "main", 1, 3);
    }
    const uint32_t joins[] = {0, PH_TABLES_JOIN_CPUS, PH_TABLES_JOIN_STEPS, PH_TABLES_JOIN_RECORDINGS};
    for (unsigned at = 0; at < LENGTH_OF(joins); at++) {
        const ph_profile_tables *tables = ph_profile_read_tables(hosted->host, joins[at], 0);
        assert_int_equal(tables->cost_count, 8 >> at);
        assert_int_equal(tables->costs->period, 3 << at);
        assert_int_equal(tables->labels->flags, joins[at] == PH_TABLES_JOIN_RECORDINGS ? 0 : PH_STACK_PERIODIC);
        assert_int_equal(ph_profile_read(hosted->host).summary->stack_count, 8 >> at);
    }
}

TEST(steps_of_unlike_lengths_are_evened_and_the_longest_wish_does_not_overflow)
{
    struct hosted *hosted = *state;
    struct profile *profile = profile_in(hosted);
    struct labels labels = labels_for(profile, "cycles", "app");
    profile->step = 10;
    profile->start = 40;
    profile->end = 90;
    for (labels.doublings = 0; labels.doublings < 2; labels.doublings++) {
        labels.step = 8 >> labels.doublings;
        add_cost(profile, labels, "main", 1, 1);
    }
    const ph_profile_tables *tables = ph_profile_read_tables(hosted->host, PH_TABLES_SORTED, 0);
    assert_true(tables->step == 20 && tables->first_step == 2 && tables->end_step == 5);
    assert_true(tables->cost_count == 1 && tables->labels->step == 4);
    tables = ph_profile_read_tables(hosted->host, 0, UINT64_MAX);
    assert_true(tables->step > UINT64_MAX / 2 && tables->end_step == 1 && tables->labels->step == 0);
}

TEST(an_empty_profile_has_empty_tables)
{
    const ph_profile_tables *tables = ph_profile_read_tables(((struct hosted *)*state)->host, PH_TABLES_SORTED, 1);
    assert_int_equal(tables->event_count + tables->cost_count + tables->stack_count + tables->step, 0);
    assert_int_equal(tables->recordings, 1);
}

RUN_TESTS(PROFILE_TEST(each_join_adds_up_the_costs_of_one_label),
          PROFILE_TEST(steps_of_unlike_lengths_are_evened_and_the_longest_wish_does_not_overflow),
          PROFILE_TEST(an_empty_profile_has_empty_tables))
