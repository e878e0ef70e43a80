/* The words of --base-command. */
#include "unit.h"

#include "live/base_command.h"

TEST(the_words_are_those_that_a_shell_makes)
{
    AUTO_WORDS word_list words = {0};
    setenv("HOME", "/home/me", true);
    setenv("TWO_WORDS", "a b", true);
    assert_no_error(base_command_split(" ~/old $TWO_WORDS \"$TWO_WORDS\" '$x|y' '' /dev/nul[l]\n", &words));
    const char *const expected[] = {"/home/me/old", "a", "b", "a b", "$x|y", "", "/dev/null"};
    assert_int_equal(words.count, LENGTH_OF(expected));
    for (size_t at = 0; at < LENGTH_OF(expected); at++)
        assert_string_equal(words.items[at], expected[at]);
}

static void assert_refused(const char *text, const char *reason)
{
    AUTO_WORDS word_list words = {0};
    assert_error_says(base_command_split(text, &words), reason);
}

TEST(what_needs_a_shell_is_refused)
{
    assert_refused("./old | cat", "without a shell");
    assert_refused("./old <input", "without a shell");
    assert_refused("./old $(true)", "without a shell");
    assert_refused("./old \"`true`\"", "without a shell");
    assert_refused("./old\n./other", "without a shell");
}

TEST(each_other_mistake_is_named)
{
    unsetenv("NOT_EXPORTED");
    assert_refused("./old $NOT_EXPORTED", "not in the environment");
    assert_refused("./old 'open", "not closed");
    assert_refused("  ", "is empty");
}

RUN_TESTS(cmocka_unit_test(the_words_are_those_that_a_shell_makes), cmocka_unit_test(what_needs_a_shell_is_refused),
          cmocka_unit_test(each_other_mistake_is_named))
