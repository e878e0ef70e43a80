#include "unit.h"
#include "util/error.h"
#include "util/memory.h"

static void assert_printable(const char *text, const char *expected)
{
    AUTO_FREE char *copy = must_copy(text);
    make_printable(copy);
    assert_string_equal(copy, expected);
}

static void control_characters_are_replaced_in_each_spelling(void **state)
{
    assert_printable("a\033[m\n\177", "a?[m??");
    assert_printable("a\xc2\x9bm b\x9bm", "a?m b?m");
    assert_printable("cut \xe2\x9b", "cut \xe2?");
    assert_printable("overlong \xc0\x9b \xe0\x80\x9b", "overlong \xc0? ?");
    assert_printable("\xe2\x80\xae"
                     "turned\xe2\x80\xac",
                     "?turned?");
}

static void letters_of_any_script_stay(void **state)
{
    assert_printable("Û 漢字 🔥 \xe9", "Û 漢字 🔥 \xe9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_characters_are_replaced_in_each_spelling),
        cmocka_unit_test(letters_of_any_script_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
