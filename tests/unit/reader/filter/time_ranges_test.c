#include <stdio.h>

#include "filter/time_ranges.h"
#include "unit.h"

#define SECOND 1000000000ULL

static struct time_ranges parsed(const char *text)
{
    struct time_ranges ranges = {0};
    assert_no_error(time_ranges_parse(&ranges, text));
    return ranges;
}

static void assert_refused(const char *text, const char *words)
{
    struct time_ranges ranges = {0};
    assert_error_says(time_ranges_parse(&ranges, text), words);
    time_ranges_free(&ranges);
}

TEST(both_ends_are_inside_to_the_nanosecond)
{
    struct time_ranges ranges = parsed("1.5,2.000000001");
    assert_false(time_ranges_contain(&ranges, 3 * SECOND / 2 - 1));
    assert_true(time_ranges_contain(&ranges, 3 * SECOND / 2));
    assert_true(time_ranges_contain(&ranges, 2 * SECOND + 1));
    assert_false(time_ranges_contain(&ranges, 2 * SECOND + 2));
    time_ranges_free(&ranges);
}

TEST(an_open_end_stays_open_when_times_count_from_the_start)
{
    struct time_ranges ranges = parsed(",1 3,");
    time_ranges_anchor(&ranges, 100 * SECOND, 110 * SECOND);
    assert_true(time_ranges_contain(&ranges, 101 * SECOND));
    assert_false(time_ranges_contain(&ranges, 102 * SECOND));
    assert_true(time_ranges_contain(&ranges, UINT64_MAX));
    time_ranges_free(&ranges);
}

TEST(times_from_the_start_have_units)
{
    struct time_ranges ranges = parsed("+7ns,+1.5US +20 ms , +2 +0.5min,+ 1h");
    const uint64_t ends[] = {7, 1500, SECOND / 50, 2 * SECOND, 30 * SECOND, 3600 * SECOND};
    assert_true(ranges.from_start);
    assert_int_equal(2 * ranges.list.count, LENGTH_OF(ends));
    for (size_t at = 0; at < LENGTH_OF(ends) / 2; at++) {
        assert_int_equal(ranges.list.items[at].start, ends[2 * at]);
        assert_int_equal(ranges.list.items[at].end, ends[2 * at + 1]);
    }
    time_ranges_free(&ranges);
}

TEST(a_moment_in_two_ranges_counts_once)
{
    struct time_ranges ranges = parsed("80%-100%, 10%-30%, 20%-40%");
    time_ranges_anchor(&ranges, 0, 1000);
    assert_int_equal(time_ranges_overlap(&ranges, 0, 2000), 299 + 200);
    assert_int_equal(time_ranges_overlap(&ranges, 250, 850), 149 + 50);
    assert_int_equal(time_ranges_overlap(&ranges, 500, 700), 0);
    time_ranges_free(&ranges);
}

TEST(slices_share_out_every_time_exactly_once)
{
    static const unsigned percents[] = {1, 2, 5, 10, 20, 25, 50, 100};
    uint64_t seed = 6;
    for (int round = 0; round < 200; round++) {
        const unsigned percent = percents[random_below(&seed, LENGTH_OF(percents))];
        const uint64_t first = random_below(&seed, 1000000 * SECOND);
        const uint64_t last = first + 1000 + random_below(&seed, 100 * SECOND);
        uint64_t next = first;
        for (unsigned slice = 1; slice <= 100 / percent; slice++) {
            char text[32];
            snprintf(text, sizeof text, "%u%%/%u", percent, slice);
            struct time_ranges ranges = parsed(text);
            time_ranges_anchor(&ranges, first, last);
            assert_int_equal(ranges.list.items[0].start, next);
            next = ranges.list.items[0].end + 1;
            time_ranges_free(&ranges);
        }
        assert_int_equal(next, last + 1);
    }
}

TEST(nonsense_is_refused_with_its_cause)
{
    assert_refused("", "comma");
    assert_refused("1,2,3", "comma");
    assert_refused("1s,2s", "needs a plus");
    assert_refused("1,+2s", "every time has a plus");
    assert_refused("+1d,", "the units are");
    assert_refused("+,+2", "a number must follow");
    assert_refused("+99999999999h,", "too large");
    assert_refused("1.0123456789,2", "nine decimals");
    assert_refused("99999999999999999999,", "too large");
    assert_refused("1, 2,3", "comma");
    assert_refused("1,2 2,3", "overlap");
    assert_refused("0%", "like 10%-30%");
    assert_refused("10%/0", "like 10%-30%");
    assert_refused("10%-20", "like 10%-30%");
    assert_refused("1e999%", "past 100%");
    assert_refused("30%-20%", "ends before");
}

RUN_TESTS(cmocka_unit_test(both_ends_are_inside_to_the_nanosecond),
          cmocka_unit_test(an_open_end_stays_open_when_times_count_from_the_start),
          cmocka_unit_test(times_from_the_start_have_units), cmocka_unit_test(a_moment_in_two_ranges_counts_once),
          cmocka_unit_test(slices_share_out_every_time_exactly_once),
          cmocka_unit_test(nonsense_is_refused_with_its_cause))
