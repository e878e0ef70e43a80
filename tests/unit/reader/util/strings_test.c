#include "util/strings.h"

#include "unit.h"

TEST(kept_strings_keep_their_ids_and_the_others_are_given_out_from_the_lowest)
{
    struct strings strings = {0};
    for (const char *const *text = (const char *const[]){"a", "b", "c", "d", NULL}; *text; text++)
        strings_intern(&strings, *text);
    struct number_map kept = {0};
    number_map_set(&kept, 2, 0);
    number_map_set(&kept, UINT32_MAX, 0);
    AUTO_FREE bool *marks = marks_of(&kept, &strings.vacant, strings.by_id.count);
    strings_keep(&strings, marks);
    assert_int_equal(strings_in_use(&strings), 2);
    assert_int_equal(strings_find(&strings, "a"), 0);
    assert_int_equal(strings_find(&strings, "c"), 2);
    assert_int_equal(strings_find(&strings, "d"), NO_ID);

    /* A number that happens to be a vacant id brings nothing back. */
    number_map_set(&kept, 1, 0);
    AUTO_FREE bool *again = marks_of(&kept, &strings.vacant, strings.by_id.count);
    strings_keep(&strings, again);
    assert_int_equal(strings_intern(&strings, "d"), 1);
    assert_int_equal(strings_intern(&strings, ""), 3);
    assert_int_equal(strings_intern(&strings, "b"), 4);
    number_map_free(&kept);
    strings_free(&strings);
}

RUN_TESTS(cmocka_unit_test(kept_strings_keep_their_ids_and_the_others_are_given_out_from_the_lowest))
