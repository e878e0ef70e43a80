/* Which states may be merged or compared under which filters, as docs/fleet.md tells it. */
#include "unit.h"

#include "run/state_filters.h"

/* The filters in the header of a state of perfhost 1.0 or 1.1. */
#define OLD NULL

static const char *const no_command;

/* Merges two states in a run with these filters. `*text` gets the filters of the result. */
static struct error *merge(struct filter_options own, bool is_compared, const char *first, const char *second,
                           char **text)
{
    const struct settings settings = {.command = &no_command, .reading.filters = own};
    struct merged_filters merged = {0};
    struct error *error = merged_filters_add_state(&merged, &settings, is_compared, "first", first)
                              ?: merged_filters_add_state(&merged, &settings, is_compared, "second", second);
    *text = merged_filters_text(&merged, &settings);
    words_free(&merged.common);
    return error;
}

/* In both orders. `reason` is NULL for states that are accepted. */
static void assert_judged(struct filter_options own, bool is_compared, const char *one, const char *other,
                          const char *reason)
{
    for (int swap = 0; swap < 2; swap++) {
        AUTO_FREE char *text = NULL;
        struct error *error = merge(own, is_compared, swap ? other : one, swap ? one : other, &text);
        if (reason)
            assert_error_says(error, reason);
        else
            assert_no_error(error);
    }
}

TEST(a_run_that_filters_takes_only_states_with_the_same_filters)
{
    const struct filter_options own = {.comms = " a, b", .pids = "7"};
    assert_judged(own, false, "--comms=b,a --pid", "--pid --cpu=0 --comms=a,b", NULL);
    assert_judged(own, false, "--comms=a,b --pid", "--comms=a --pid", "was saved without --comms=a, b");
    assert_judged(own, false, "--comms=a,b --pid", "--comms=a,b", "was saved without --pid");
    assert_judged(own, false, "--comms=a,b --pid", OLD, "too old to tell");
}

static void assert_merges_to(const char *one, const char *other, const char *expected)
{
    for (int swap = 0; swap < 2; swap++) {
        AUTO_FREE char *text = NULL;
        assert_no_error(merge((struct filter_options){0}, false, swap ? other : one, swap ? one : other, &text));
        assert_string_equal(text, expected);
    }
}

TEST(a_merge_keeps_the_common_filters_and_marks_unlike_ones)
{
    assert_merges_to("--cpu=0", "--cpu=0", "--cpu=0");
    assert_merges_to("--cpu=0", "--cpu=1", "mixed");
    assert_merges_to("--cpu=0 --symbols=f", "--cpu=0", "--cpu=0 mixed");
    assert_merges_to("--dsos=a", "--dsos=b", "mixed");
    assert_merges_to("mixed", "", "mixed");
    assert_merges_to(OLD, "", "unknown");
}

TEST(other_times_and_as_many_other_comms_are_not_mixed)
{
    assert_merges_to("--time=1,2", "--time=3,4", "--time");
    assert_merges_to("--comms=a", "--comms=b", "--comms");
    assert_merges_to("--comms=a", "--comms=b,c", "mixed");
}

TEST(a_comparison_needs_the_same_filters_on_all_parts)
{
    const struct filter_options none = {0};
    assert_judged(none, true, "--pid --event=cycles", "--tid", NULL);
    assert_judged(none, true, "--time=1,2 --comms=a --dsos=a", "--time=3,4 --comms=b --dsos=b", NULL);
    assert_judged(none, true, "--comms=a", "--comms=a,b", "unlike the rest");
    assert_judged(none, true, "--cpu=0", "--cpu=1", "unlike the rest");
    assert_judged(none, true, "--symbols=f", "", "unlike the rest");
    assert_judged(none, true, "mixed", "", "unlike filters");
}

TEST(an_old_state_is_compared_only_with_unfiltered_ones)
{
    const struct filter_options none = {0};
    assert_judged(none, true, OLD, "", NULL);
    assert_judged(none, true, OLD, "--cpu=0", "too old to tell");
    assert_judged(none, true, "unknown", "--cpu=0", "too old to tell");
}

TEST(filters_that_cannot_be_read_are_damage)
{
    assert_judged((struct filter_options){0}, false, "'--comms=a", "", "is damaged");
}

RUN_TESTS(cmocka_unit_test(a_run_that_filters_takes_only_states_with_the_same_filters),
          cmocka_unit_test(a_merge_keeps_the_common_filters_and_marks_unlike_ones),
          cmocka_unit_test(other_times_and_as_many_other_comms_are_not_mixed),
          cmocka_unit_test(a_comparison_needs_the_same_filters_on_all_parts),
          cmocka_unit_test(an_old_state_is_compared_only_with_unfiltered_ones),
          cmocka_unit_test(filters_that_cannot_be_read_are_damage))
