#include "system/messages.h"
#include "unit.h"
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
    assert_printable("overlong \xc0\x9b \xe0\x80\x9b", "overlong \xc0? \xe0??");
    assert_printable("\xe2\x80\xae"
                     "turned\xe2\x80\xac",
                     "?turned?");
}

static void letters_of_any_script_stay(void **state)
{
    assert_printable("Û 漢字 🔥 \xe9", "Û 漢字 🔥 \xe9");
}

static void lines_give_the_same_text_wherever_they_are_cut(void **state)
{
    static const char text[] = "a\tÛ\r\n\xc2\x9b🔥\rb\0\xe0\x9b\x80\n";
    for (size_t cut = 0; cut < sizeof text; cut++) {
        char copy[sizeof text];
        memcpy(copy, text, sizeof text);
        const size_t whole = cut - unfinished_length(copy, cut);
        const int first = (int)make_lines_printable(copy, whole);
        const int second = (int)make_lines_printable(copy + whole, sizeof text - 1 - whole);
        AUTO_FREE char *joined = must_format("%.*s%.*s", first, copy, second, copy + whole);
        assert_string_equal(joined, "a\tÛ\n?🔥?b?\xe0??\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_characters_are_replaced_in_each_spelling),
        cmocka_unit_test(letters_of_any_script_stay),
        cmocka_unit_test(lines_give_the_same_text_wherever_they_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
