#include "gaps/wording.h"

#include "unit.h"

static const struct gaps whole = {.samples = 200};

static void assert_line(struct gap gap, const char *expected)
{
    AUTO_FREE char *line = gap_line(&whole, &gap);
    assert_string_equal(line, expected);
}

static void assert_cure(struct gap gap, const char *expected)
{
    struct arena arena = {0};
    gap.owner = gap.subject = "";
    assert_string_equal(gap_view(&whole, &gap, &arena).cure, expected);
    arena_free(&arena);
}

TEST(every_cause_has_a_name_of_its_own_a_code_and_a_sentence)
{
    for (enum gap_cause cause = GAP_NONE + 1; cause < GAP_CAUSES; cause++) {
        const struct gap gap = {cause, .detail = "detail"};
        AUTO_FREE char *line = gap_line(&whole, &gap);
        assert_int_equal(cause_named(cause_of(&gap)->name), cause);
        assert_non_null(gap_code_name(&gap));
        assert_true(*line && !strchr(line, '\n') && !ends_with(line, ";") && !ends_with(line, ":"));
    }
}

TEST(names_stay_text_and_numbers_get_their_plurals)
{
    assert_line(
        (struct gap){GAP_STRIPPED, "%n%p%.so", .samples = 50, .is_counted = true},
        "%n%p%.so, in 25.0% of the samples: some names are missing: the file is stripped. Install its debug symbols.");
    assert_line((struct gap){GAP_MAX_STACK, .samples = 1, .is_counted = true},
                "1 stack (0.5%) cut short at the limit on frames: raise --max-stack.");
    assert_line((struct gap){GAP_LOST, .amounts = {5, 1, 2}},
                "Lost while recording: 5 records in 1 chunk; 2 samples. Record with a larger buffer (-m).");
}

TEST(a_cure_is_one_that_has_not_been_taken)
{
    assert_cure((struct gap){GAP_LOST, .circumstances = IS_LIVE | IS_ROOT, .buffer_size = 16 << 20},
                "Pass --record-args '-m 64M'.");
    assert_cure((struct gap){GAP_LOST, .circumstances = IS_LIVE | IS_ROOT | HAS_FREQUENCY | COPIES_STACKS},
                "Pass --call-graph fp, a lower --freq, or --record-args '-m 16M'.");
    assert_cure((struct gap){GAP_TRUNCATED_TRACE, .buffer_size = 64 << 20},
                "record with a larger trace buffer, such as -m ,256M");
    assert_cure((struct gap){GAP_THROTTLED, .circumstances = HAS_PERIOD}, "Record with a longer period (-c).");
    assert_cure((struct gap){GAP_STRIPPED, .circumstances = HAS_BUILD_ID},
                "Install its debug symbols, or set DEBUGINFOD_URLS.");
    assert_cure((struct gap){GAP_STRIPPED, .circumstances = HAS_BUILD_ID | ASKS_SERVERS}, "Install its debug symbols.");
    assert_cure((struct gap){GAP_LATE_JITDUMP, .circumstances = IS_MONOTONIC}, "Record to a file, and analyse that.");
}

RUN_TESTS(cmocka_unit_test(every_cause_has_a_name_of_its_own_a_code_and_a_sentence),
          cmocka_unit_test(names_stay_text_and_numbers_get_their_plurals),
          cmocka_unit_test(a_cure_is_one_that_has_not_been_taken))
