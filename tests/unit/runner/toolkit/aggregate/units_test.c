/* Numbers as the manual says that each unit prints them. */
#include "unit.h"

#include <float.h>

#include "toolkit/aggregate/units.h"

static void assert_prints(ph_cell cell, uint32_t unit, const char *for_people, const char *for_programs)
{
    char text[NUMBER_TEXT_SIZE];
    assert_string_equal(format_in_unit(text, &cell, unit, true), for_people);
    assert_string_equal(format_in_unit(text, &cell, unit, false), for_programs);
}

static ph_cell whole(uint64_t value)
{
    return (ph_cell){.type = PH_CELL_UNSIGNED, .integer = value, .real = (double)value};
}

static ph_cell with_sign(int64_t value)
{
    return (ph_cell){.type = PH_CELL_SIGNED, .integer = (uint64_t)value, .real = (double)value};
}

static ph_cell real(double value)
{
    return (ph_cell){.type = PH_CELL_REAL, .real = value};
}

TEST(text_chooses_a_unit_for_each_value_and_programs_get_the_plain_number)
{
    assert_prints(whole(999), PH_UNIT_NANOSECONDS, "999ns", "999");
    assert_prints(whole(1250000), PH_UNIT_NANOSECONDS, "1.25ms", "1250000");
    assert_prints(whole(12500), PH_UNIT_NANOSECONDS, "12.5us", "12500");
    assert_prints(whole(7200000000000), PH_UNIT_NANOSECONDS, "7200s", "7200000000000");
    assert_prints(whole(1023), PH_UNIT_BYTES, "1023B", "1023");
    assert_prints(whole(4096), PH_UNIT_BYTES, "4K", "4096");
    assert_prints(with_sign(-1536), PH_UNIT_BYTES, "-1.50K", "-1536");
    assert_prints(real(2047.5), PH_UNIT_BYTES, "2K", "2048");
}

TEST(milliseconds_round_and_seconds_are_cut_as_in_perf)
{
    assert_prints(whole(1002), PH_UNIT_MICROSECONDS, "1.002", "1.002");
    assert_prints(whole(1999499), PH_UNIT_MILLISECONDS, "1.999", "1.999");
    assert_prints(whole(1999500), PH_UNIT_MILLISECONDS, "2.000", "2.000");
    assert_prints(whole(5000001999), PH_UNIT_SECONDS, "5.000001", "5.000001");
}

TEST(what_rounds_to_zero_has_no_sign)
{
    assert_prints(with_sign(-499), PH_UNIT_MILLISECONDS, "0.000", "0.000");
    assert_prints(with_sign(-500), PH_UNIT_MILLISECONDS, "-0.001", "-0.001");
    assert_prints(real(-0.25), PH_UNIT_BYTES, "0B", "0");
}

TEST(the_extremes_keep_every_digit)
{
    assert_prints(whole(UINT64_MAX), PH_UNIT_NONE, "18446744073709551615", "18446744073709551615");
    assert_prints(whole(UINT64_MAX), PH_UNIT_MILLISECONDS, "18446744073709.552", "18446744073709.552");
    assert_prints(with_sign(INT64_MIN), PH_UNIT_BYTES, "-8E", "-9223372036854775808");
    char text[NUMBER_TEXT_SIZE];
    const ph_cell lowest = real(-DBL_MAX);
    assert_int_equal(strlen(format_in_unit(text, &lowest, PH_UNIT_PERCENT, true)), strlen("-.00%") + 309);
}

RUN_TESTS(cmocka_unit_test(text_chooses_a_unit_for_each_value_and_programs_get_the_plain_number),
          cmocka_unit_test(milliseconds_round_and_seconds_are_cut_as_in_perf),
          cmocka_unit_test(what_rounds_to_zero_has_no_sign), cmocka_unit_test(the_extremes_keep_every_digit))
