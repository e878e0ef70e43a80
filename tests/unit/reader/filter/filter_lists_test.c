#include "filter/filter_lists.h"
#include "unit.h"

TEST(a_set_holds_exactly_the_numbers_of_its_spans)
{
    enum { LIMIT = 64 };
    uint64_t seed = 4;
    for (int round = 0; round < 300; round++) {
        bool listed[LIMIT] = {0};
        AUTO_FREE char *text = NULL;
        for (uint64_t left = 1 + random_below(&seed, 8); left; left--) {
            const int first = (int)random_below(&seed, LIMIT - 8);
            const int last = first + (int)random_below(&seed, 8);
            append_format(&text, "%d-%d,", first, last);
            for (int number = first; number <= last; number++)
                listed[number] = true;
        }
        struct number_set set = {0};
        assert_no_error(number_set_parse(&set, "--cpu", text, true));
        for (int number = 0; number < LIMIT; number++)
            assert_int_equal(number_set_contains(&set, number), listed[number]);
        number_set_free(&set);
    }
}

TEST(what_is_not_a_list_of_numbers_is_refused)
{
    static const char *const texts[] = {"", ",", "1,,2", "1 2", "0x10", "1-", "-1", "4294967297", "2-1"};
    for (size_t i = 0; i < LENGTH_OF(texts); i++) {
        struct number_set set = {0};
        assert_error_says(number_set_parse(&set, "--cpu", texts[i], true), "not a list of numbers");
        number_set_free(&set);
    }
}

TEST(commas_between_slashes_belong_to_the_event)
{
    struct strings patterns = {0};
    assert_no_error(name_list_parse(&patterns, "--event", "a, cpu/event=1,umask=2/u ,mem:0x10/8,b", QUOTED_BY_SLASHES));
    assert_int_equal(patterns.by_id.count, 4);
    assert_string_equal(patterns.by_id.items[1], "cpu/event=1,umask=2/u");
    assert_string_equal(patterns.by_id.items[2], "mem:0x10/8");
    strings_free(&patterns);
}

TEST(commas_in_brackets_belong_to_the_function)
{
    static const char *const names[] = {
        "map<int, pair<a, b> >::find", "operator<", "operator>>", "f(int, char)", "a::operator-><x, y>",
        "<fn(a) -> b, c>::call",       "open<",     "last"};
    AUTO_FREE char *text = NULL;
    for (size_t at = 0; at < LENGTH_OF(names); at++)
        append_format(&text, "%s, ", names[at]);
    struct strings found = {0};
    assert_no_error(name_list_parse(&found, "--symbols", text, QUOTED_BY_BRACKETS));
    assert_int_equal(found.by_id.count, LENGTH_OF(names));
    for (size_t at = 0; at < LENGTH_OF(names); at++)
        assert_string_equal(found.by_id.items[at], names[at]);
    strings_free(&found);
}

TEST(an_event_answers_to_its_name_without_modifiers_terms_or_pmu)
{
    assert_true(event_name_matches("cycles", "cycles:Pu"));
    assert_true(event_name_matches("cycles", "cpu_atom/cycles/P"));
    assert_true(event_name_matches("cycles:P", "cpu_atom/cycles/P"));
    assert_true(event_name_matches("cycles:P", "cpu_core/cycles:P/"));
    assert_true(event_name_matches("cpu_core/cycles/", "cpu_core/cycles/P"));
    assert_true(event_name_matches("cpu-clock", "cpu-clock/period=9/u"));
    assert_true(event_name_matches("sched:*", "sched:sched_switch"));
    assert_false(event_name_matches("cycles:u", "cycles:k"));
    assert_false(event_name_matches("cycles", "ref-cycles"));
    assert_false(event_name_matches("sched", "sched:sched_switch"));
    assert_false(event_name_matches("cpu_core/cycles/", "cpu_atom/cycles/"));
}

RUN_TESTS(cmocka_unit_test(a_set_holds_exactly_the_numbers_of_its_spans),
          cmocka_unit_test(what_is_not_a_list_of_numbers_is_refused),
          cmocka_unit_test(commas_between_slashes_belong_to_the_event),
          cmocka_unit_test(commas_in_brackets_belong_to_the_function),
          cmocka_unit_test(an_event_answers_to_its_name_without_modifiers_terms_or_pmu))
