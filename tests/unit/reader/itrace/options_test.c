/* The value of --itrace. */
#include "itrace/options.h"

#include "itrace/itrace.h"
#include "unit.h"

static struct itrace_options parsed(const char *text)
{
    struct itrace_options options;
    assert_no_error(itrace_options_parse(text, &options));
    return options;
}

TEST(the_default_is_a_profile_with_whole_stacks)
{
    const struct itrace_options options = parsed(NULL);
    assert_true(options.instructions && options.errors && options.stacks_migrate && !options.branches);
    assert_int_equal(options.period, 100000);
    assert_int_equal(options.chain_depth, LONGEST_HISTORY);
}

TEST(a_period_takes_its_unit_before_any_letter)
{
    static const struct {
        const char *text;
        uint64_t period;
        enum period_unit unit;
    } CASES[] = {
        {"i", 100000, PERIOD_NANOSECONDS},  {"i7", 7, PERIOD_NANOSECONDS},         {"i7nsb", 7, PERIOD_NANOSECONDS},
        {"i7us", 7000, PERIOD_NANOSECONDS}, {"i7ms", 7000000, PERIOD_NANOSECONDS}, {"i7t", 7, PERIOD_TICKS},
        {"i7i", 7, PERIOD_INSTRUCTIONS},    {"b,i 7 i", 7, PERIOD_INSTRUCTIONS},
    };
    for (size_t at = 0; at < LENGTH_OF(CASES); at++) {
        assert_int_equal(parsed(CASES[at].text).period, CASES[at].period);
        assert_int_equal(parsed(CASES[at].text).unit, CASES[at].unit);
    }
    assert_int_equal(parsed("i0nss1000000").skip, 1000000);
}

TEST(depths_have_the_defaults_of_perf)
{
    assert_int_equal(parsed("igl").chain_depth, 16);
    assert_int_equal(parsed("igl").branch_depth, 64);
    assert_int_equal(parsed("ig5l1024").branch_depth, 1024);
}

TEST(a_flag_of_e_is_not_taken_for_a_letter)
{
    const struct itrace_options options = parsed("e-l+o");
    assert_true(options.hides_losses && !options.hides_overflows && !options.branch_depth);
}

TEST(a_refusal_names_the_letter)
{
    assert_error_says(itrace_check_options("bG"), "'G' (call chains on recorded samples) is not supported");
    assert_error_says(itrace_check_options("by"), "'y' is not a letter");
    assert_error_says(itrace_check_options("ig1025"), "'g' takes a number from 1 to 1024");
    assert_error_says(itrace_check_options("l0"), "'l' takes a number from 1 to 1024");
    assert_error_says(itrace_check_options("bs"), "'s' takes a number");
    assert_error_says(itrace_check_options("i99999999999999999999ms"), "'i' takes a number");
    assert_error_says(itrace_check_options("e-"), "the flags of 'e'");
}

RUN_TESTS(cmocka_unit_test(the_default_is_a_profile_with_whole_stacks),
          cmocka_unit_test(a_period_takes_its_unit_before_any_letter),
          cmocka_unit_test(depths_have_the_defaults_of_perf), cmocka_unit_test(a_flag_of_e_is_not_taken_for_a_letter),
          cmocka_unit_test(a_refusal_names_the_letter))
