#include "unit.h"

#include "util/words.h"

TEST(quotes_and_backslashes_group_and_nothing_is_expanded)
{
    AUTO_WORDS word_list words = {0};
    assert_true(words_split(&words, " -e '{a,b}:S'\t--filter=\"x == \\\"y\\\"\" a\\ b '' $HOME * '\\'"));
    const char *const expected[] = {"-e", "{a,b}:S", "--filter=x == \"y\"", "a b", "", "$HOME", "*", "\\"};
    assert_int_equal(words.count, LENGTH_OF(expected));
    for (size_t at = 0; at < LENGTH_OF(expected); at++)
        assert_string_equal(words.items[at], expected[at]);
    assert_null(words.items[words.count]);
}

TEST(an_open_quote_is_refused)
{
    AUTO_WORDS word_list words = {0};
    assert_false(words_split(&words, "a 'b"));
    assert_false(words_split(&words, "\"b\\\""));
}

TEST(joined_words_split_into_themselves)
{
    static const char alphabet[] = "a '\"\\$\n\t-";
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        AUTO_WORDS word_list words = {0};
        for (uint64_t left = random_below(&seed, 5); left; left--) {
            char word[8] = "";
            for (uint64_t length = random_below(&seed, sizeof word); length; length--)
                word[length - 1] = alphabet[random_below(&seed, strlen(alphabet))];
            words_add(&words, "%s", word);
        }
        AUTO_FREE char *line = words_joined(&words);
        AUTO_WORDS word_list again = {0};
        assert_true(words_split(&again, line));
        assert_int_equal(again.count, words.count);
        for (size_t at = 0; at < MIN(words.count, again.count); at++)
            assert_string_equal(again.items[at], words.items[at]);
    }
}

RUN_TESTS(cmocka_unit_test(quotes_and_backslashes_group_and_nothing_is_expanded),
          cmocka_unit_test(an_open_quote_is_refused), cmocka_unit_test(joined_words_split_into_themselves))
