/* The order of a plugin's callbacks, whichever of them ends it. */
#include "staged.h"

static const char *turning_step;
static ph_status turning_status;
static char *steps;

static ph_status take_step(const char *name)
{
    append_format(&steps, "%s%s", steps ? " " : "", name);
    return strcmp(name, turning_step) == 0 ? turning_status : PH_CONTINUE;
}

static ph_status configure(void *state, ph_host *host)
{
    assert_int_equal((uintptr_t)state % 64, 0);
    assert_memory_equal(state, (char[64]){0}, 64);
    return take_step("configure");
}

static ph_status begin(void *state, ph_host *host)
{
    return take_step("begin");
}

static ph_status on_file_header(void *state, const ph_processed_file_header *header, ph_host *host)
{
    return take_step("header");
}

static ph_status on_sample(void *state, const ph_sample *sample, ph_host *host)
{
    return take_step("sample");
}

static ph_status finish(void *state, ph_host *host)
{
    return take_step("finish");
}

static ph_status end(void *state, ph_host *host)
{
    return take_step("end");
}

static void destroy(void *state, ph_host *host)
{
    take_step("destroy");
}

static void assert_life(const char *step, ph_status status, const char *expected, enum exit_code outcome)
{
    struct stage stage = {
        .scripts = {SCRIPT(.configure = configure, .begin = begin, .process_file_header = on_file_header,
                           .sample = on_sample, .finish = finish, .end = end, .destroy = destroy)}};
    turning_step = step;
    turning_status = status;
    PH_TEST_SAMPLE(&stage.recording, .tid = 1);
    PH_TEST_SAMPLE(&stage.recording, .tid = 1);
    stage_run(&stage);
    AUTO_FREE char *taken = steps;
    steps = NULL;
    assert_string_equal(taken, expected);
    assert_int_equal(stage.outcomes[0], outcome);
}

TEST(callbacks_come_in_the_documented_order)
{
    assert_life("", PH_CONTINUE, "configure begin header sample sample finish end destroy", EXIT_DONE);
}

TEST(only_destroy_follows_an_error)
{
    assert_life("configure", PH_USAGE_ERROR, "configure destroy", EXIT_USAGE);
    assert_life("begin", PH_ERROR, "configure begin destroy", EXIT_FAILED);
    assert_life("header", PH_ERROR, "configure begin header destroy", EXIT_FAILED);
    assert_life("sample", PH_ERROR, "configure begin header sample destroy", EXIT_FAILED);
    assert_life("finish", PH_ERROR, "configure begin header sample sample finish destroy", EXIT_FAILED);
}

TEST(a_stop_ends_the_records_alone)
{
    assert_life("begin", PH_STOP, "configure begin finish end destroy", EXIT_DONE);
    assert_life("header", PH_STOP, "configure begin header finish end destroy", EXIT_DONE);
    assert_life("sample", PH_STOP, "configure begin header sample finish end destroy", EXIT_DONE);
}

TEST(a_failed_check_is_a_verdict_of_end_and_an_error_elsewhere)
{
    assert_life("end", PH_CHECK_FAILED, "configure begin header sample sample finish end destroy", EXIT_FAILED);
    assert_life("begin", PH_CHECK_FAILED, "configure begin destroy", EXIT_FAILED);
}

TEST(an_unknown_answer_is_an_error)
{
    assert_life("sample", 77, "configure begin header sample destroy", EXIT_FAILED);
}

RUN_TESTS(cmocka_unit_test(callbacks_come_in_the_documented_order), cmocka_unit_test(only_destroy_follows_an_error),
          cmocka_unit_test(a_stop_ends_the_records_alone),
          cmocka_unit_test(a_failed_check_is_a_verdict_of_end_and_an_error_elsewhere),
          cmocka_unit_test(an_unknown_answer_is_an_error))
