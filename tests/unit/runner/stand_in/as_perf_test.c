#include "unit.h"

#include "stand_in/as_perf.h"

static void assert_translation(const char *line, bool piped, const char *expected)
{
    AUTO_WORDS word_list words = {0};
    AUTO_WORDS word_list ours = {0};
    words_add(&words, "perf");
    assert_true(words_split(&words, line));
    const bool answered = translate_perf_command((const char *const *)words.items + 1, piped, &ours);
    AUTO_FREE char *result = answered ? words_joined(&ours) : must_format("perf %s", line);
    assert_string_equal(result, expected);
}

TEST(every_spelling_of_an_option_is_understood)
{
    assert_translation("script --force --no-inline -i a", false, "script --force --no-inline --input=a");
    assert_translation("--no-pager script -fGia", false, "script --force --hide-call-graph --input=a");
    assert_translation("script -F -ip -Fsw:+pid,tid --fields=comm --input a -C 1 -cdd", false,
                       "script --fields=-ip --fields=sw:+pid,tid --fields=comm --input=a --comms=dd --cpu=1");
    assert_translation("script --itrace=be -i a", false, "script --itrace=be --input=a");
}

TEST(the_last_input_wins_and_a_pipe_is_the_default)
{
    assert_translation("script -i a -i b", true, "script --input=b");
    assert_translation("script", true, "script --input=-");
    assert_translation("script", false, "script --input=perf.data");
}

TEST(all_that_perfhost_lacks_or_means_otherwise_goes_to_perf)
{
    const char *const lines[] = {
        "",
        "--version",
        "version",
        "record -g ls",
        "buildid-list -f -i a",
        "script -s x.py",
        "script -g python",
        "script -fs x.py",
        "script report gecko",
        "script -- x",
        "script -h",
        "script --help",
        "script -o out",
        "script --plugin count",
        "script --event x",
        "script --strict",
        "script --stitch-lbr",
        "script -F ''",
        "script -i",
        "script --ns=1",
        "script --itrace",
        "script --itrace b",
        "script --itrace=bep",
        "script --itrace=?",
        "script --forc",
        "script -",
        "script --dlfilter no-such-file.so",
    };
    for (size_t at = 0; at < LENGTH_OF(lines); at++) {
        AUTO_FREE char *unchanged = must_format("perf %s", lines[at]);
        assert_translation(lines[at], false, unchanged);
    }
}

RUN_TESTS(cmocka_unit_test(every_spelling_of_an_option_is_understood),
          cmocka_unit_test(the_last_input_wins_and_a_pipe_is_the_default),
          cmocka_unit_test(all_that_perfhost_lacks_or_means_otherwise_goes_to_perf))
