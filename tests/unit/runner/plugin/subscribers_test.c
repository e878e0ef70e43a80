/* What each answer of a callback does to that plugin and to its neighbours. */
#include "staged.h"

/* The answer that the plugin under test gives on its nth call; all its other calls continue. */
static struct {
    int call;
    ph_status status;
} turning;

static ph_status answer(void *state)
{
    return ++*(int *)state == turning.call ? turning.status : PH_CONTINUE;
}

static ph_status on_header(void *state, const ph_processed_event_header *header, ph_host *host)
{
    ph_printf(host, "h ");
    return answer(state);
}

static ph_status on_raw(void *state, const uint8_t *data, uint32_t size, ph_host *host)
{
    ph_printf(host, "r ");
    return answer(state);
}

static ph_status print_sample(void *state, const ph_sample *sample, ph_host *host)
{
    ph_printf(host, "s%d ", sample->tid);
    return PH_CONTINUE;
}

static ph_status on_sample(void *state, const ph_sample *sample, ph_host *host)
{
    print_sample(state, sample, host);
    return answer(state);
}

static ph_status on_end(void *state, ph_host *host)
{
    ph_printf(host, "end");
    return PH_CONTINUE;
}

static void add_ticks(struct stage *stage)
{
    for (int32_t tid = 1; tid <= 3; tid++)
        PH_TEST_SAMPLE(&stage->recording, .event = "test:tick", .tid = tid,
                       .fields = PH_TEST_FIELDS(PH_TEST_INTEGER(int32_t, "value", -tid)));
}

/* The plugin takes each place among two others, which must not notice. */
static void assert_turns(ph_script script, int call, ph_status status, const char *printed, enum exit_code outcome)
{
    turning.call = call;
    turning.status = status;
    for (size_t place = 0; place < MOST_STAGED; place++) {
        struct stage stage = {0};
        for (size_t at = 0; at < MOST_STAGED; at++)
            stage.scripts[at] = at == place ? script : (ph_script)SCRIPT(.sample = print_sample, .end = on_end);
        add_ticks(&stage);
        stage_run(&stage);
        for (size_t at = 0; at < MOST_STAGED; at++) {
            assert_string_equal(stage.printed[at], at == place ? printed : "s1 s2 s3 end");
            assert_int_equal(stage.outcomes[at], at == place ? outcome : EXIT_DONE);
        }
    }
}

static const ph_script all_slots =
    SCRIPT(.process_event_header = on_header, .process_event_raw_data = on_raw, .sample = on_sample, .end = on_end);

TEST(a_record_goes_to_the_header_slot_then_the_raw_slot_then_its_own)
{
    assert_turns(all_slots, 0, PH_CONTINUE, "h r s1 h r s2 h r s3 end", EXIT_DONE);
}

TEST(unsubscribing_ends_one_slot_alone)
{
    assert_turns(all_slots, 1, PH_UNSUBSCRIBE, "h r s1 r s2 r s3 end", EXIT_DONE);
    assert_turns(all_slots, 5, PH_UNSUBSCRIBE, "h r s1 h r s2 h s3 end", EXIT_DONE);
    assert_turns(all_slots, 3, PH_UNSUBSCRIBE, "h r s1 h r h r end", EXIT_DONE);
}

TEST(a_plugin_that_stops_gets_no_more_of_that_record_and_still_ends)
{
    assert_turns(all_slots, 4, PH_STOP, "h r s1 h end", EXIT_DONE);
    assert_turns(all_slots, 6, PH_STOP, "h r s1 h r s2 end", EXIT_DONE);
}

TEST(a_plugin_that_fails_gets_no_more_of_that_record_and_no_end)
{
    assert_turns(all_slots, 5, PH_ERROR, "h r s1 h r ", EXIT_FAILED);
    assert_turns(all_slots, 3, PH_USAGE_ERROR, "h r s1 ", EXIT_USAGE);
    assert_turns(all_slots, 3, PH_CHECK_FAILED, "h r s1 ", EXIT_FAILED);
}

static ph_status misuse_service(void *state, const ph_sample *sample, ph_host *host)
{
    host->symbol(host, 1 << 30);
    return print_sample(state, sample, host);
}

TEST(a_misused_service_fails_the_plugin_whatever_it_answers)
{
    assert_turns((ph_script)SCRIPT(.sample = misuse_service, .end = on_end), 0, PH_CONTINUE, "s1 ", EXIT_FAILED);
}

PH_HANDLER(on_tick, int *self, const ph_sample *sample, ph_host *host, int64_t value)
{
    ph_printf(host, "a%d ", (int)value);
    return answer(self);
}

PH_HANDLER(on_tick_too, int *self, const ph_sample *sample, ph_host *host, PH_OPTIONAL(const int64_t *absent))
{
    ph_printf(host, absent ? "? " : "b ");
    return answer(self);
}

static ph_status add_handlers(void *state, ph_host *host)
{
    PH_TRY(PH_ADD_OPTIONAL_HANDLER(host, "test:other", on_tick));
    PH_TRY(PH_ADD_HANDLER(host, "test:tick", on_tick));
    return PH_ADD_HANDLER(host, "test:tick", on_tick_too);
}

/* A plugin with spans is called in another way. */
static ph_status add_handlers_and_spans(void *state, ph_host *host)
{
    ph_spans_new(host, 0, 0);
    return add_handlers(state, host);
}

static void assert_handlers_turn(int call, ph_status status, const char *printed, enum exit_code outcome)
{
    ph_script script = SCRIPT(.configure = add_handlers, .sample = on_sample, .end = on_end);
    assert_turns(script, call, status, printed, outcome);
    script.configure = add_handlers_and_spans;
    assert_turns(script, call, status, printed, outcome);
}

TEST(handlers_follow_the_sample_slot_in_the_order_in_which_they_were_added)
{
    assert_handlers_turn(0, PH_CONTINUE, "s1 a-1 b s2 a-2 b s3 a-3 b end", EXIT_DONE);
}

TEST(the_sample_slot_and_each_handler_unsubscribe_by_themselves)
{
    assert_handlers_turn(1, PH_UNSUBSCRIBE, "s1 a-1 b a-2 b a-3 b end", EXIT_DONE);
    assert_handlers_turn(2, PH_UNSUBSCRIBE, "s1 a-1 b s2 b s3 b end", EXIT_DONE);
}

TEST(no_handler_follows_a_stop_or_a_failure)
{
    assert_handlers_turn(4, PH_STOP, "s1 a-1 b s2 end", EXIT_DONE);
    assert_handlers_turn(5, PH_STOP, "s1 a-1 b s2 a-2 end", EXIT_DONE);
    assert_handlers_turn(2, PH_ERROR, "s1 a-1 ", EXIT_FAILED);
}

static ph_status add_handler_of_missing_event(void *state, ph_host *host)
{
    return PH_ADD_HANDLER(host, "test:other", on_tick);
}

TEST(a_handler_of_a_missing_event_fails_the_plugin_before_it_begins)
{
    const ph_script script = SCRIPT(.configure = add_handler_of_missing_event, .begin = on_end, .sample = on_sample);
    assert_turns(script, 0, PH_CONTINUE, "", EXIT_FAILED);
}

RUN_TESTS(cmocka_unit_test(a_record_goes_to_the_header_slot_then_the_raw_slot_then_its_own),
          cmocka_unit_test(unsubscribing_ends_one_slot_alone),
          cmocka_unit_test(a_plugin_that_stops_gets_no_more_of_that_record_and_still_ends),
          cmocka_unit_test(a_plugin_that_fails_gets_no_more_of_that_record_and_no_end),
          cmocka_unit_test(a_misused_service_fails_the_plugin_whatever_it_answers),
          cmocka_unit_test(handlers_follow_the_sample_slot_in_the_order_in_which_they_were_added),
          cmocka_unit_test(the_sample_slot_and_each_handler_unsubscribe_by_themselves),
          cmocka_unit_test(no_handler_follows_a_stop_or_a_failure),
          cmocka_unit_test(a_handler_of_a_missing_event_fails_the_plugin_before_it_begins))
