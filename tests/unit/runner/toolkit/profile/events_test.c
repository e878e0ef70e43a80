#include "runner/made_profile.h"

static void assert_events(const struct profile *profile, const char *expected)
{
    const event_list events = profile_events(profile);
    AUTO_FREE char *names = NULL;
    for (size_t at = 0; at < events.count; at++)
        append_format(&names, "%s%s", at ? " " : "", events.items[at].text);
    assert_string_equal(names, expected);
    free(events.items);
}

static void add_event(struct profile *profile, const char *name, uint32_t flags, uint64_t samples)
{
    struct labels labels = labels_for(profile, name, "app");
    labels.flags = flags;
    add_cost(profile, labels, "main", samples, samples);
}

TEST(wall_time_comes_first_then_what_both_sides_have_then_the_most_samples)
{
    struct profile *profile = profile_in(*state);
    add_event(profile, "few", 0, 1);
    add_event(profile, "many", 0, 9);
    add_event(profile, "as-many", 0, 9);
    assert_events(profile, "as-many many few");
    add_event(profile, "few", LABEL_BASE, 1);
    add_event(profile, WALL_EVENT, LABEL_TIMED, 1);
    assert_events(profile, "wall few as-many many");
}

TEST(only_events_that_measure_the_same_are_joined)
{
    struct profile *profile = profile_in(*state);
    add_event(profile, "task-clock:ppp", 0, 3);
    add_event(profile, "cpu-clock", 0, 3);
    add_event(profile, "cpu-clock:u", 0, 5);
    add_event(profile, "task-clock", LABEL_MEASURE, 4);
    profile_join_events(profile);
    assert_events(profile, "cpu-clock cpu-clock:u task-clock");
}

RUN_TESTS(PROFILE_TEST(wall_time_comes_first_then_what_both_sides_have_then_the_most_samples),
          PROFILE_TEST(only_events_that_measure_the_same_are_joined))
