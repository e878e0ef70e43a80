/* Spans across threads, exits, losses and filters, as a plugin sees them. */
#include "staged.h"

static uint32_t span_flags;

static ph_status configure(void *state, ph_host *host)
{
    *(ph_spans *)state = ph_spans_new(host, span_flags, 0);
    return PH_CONTINUE;
}

/* As "tid:status:microseconds". */
static void print_span(ph_host *host, const ph_span *span)
{
    static const char *const statuses[] = {"paired", "no-beginning", "across-loss", "no-end", "exited", "open"};
    ph_printf(host, "%d:%s", span->tid, statuses[span->status]);
    if (span->duration != PH_NO_VALUE)
        ph_printf(host, ":%d", (int)(span->duration / 1000));
    ph_printf(host, " ");
}

enum { BEGINS, ENDS };

static ph_status on_sample(void *state, const ph_sample *sample, ph_host *host)
{
    const ph_spans spans = *(ph_spans *)state;
    const ph_span *span = NULL;
    if (sample->addr == BEGINS)
        ph_span_begin(host, spans, sample, 0);
    else
        span = ph_span_end(host, spans, sample, 0);
    if (span)
        print_span(host, span);
    return PH_CONTINUE;
}

static ph_status finish(void *state, ph_host *host)
{
    PH_EACH_UNFINISHED(host, span, *(ph_spans *)state)
        print_span(host, span);
    return PH_CONTINUE;
}

/* The tids from 10 to 19 are of the process 10, and so on. */
static void add(struct stage *stage, uint64_t microseconds, int32_t tid, uint64_t deed, uint32_t cpu)
{
    PH_TEST_SAMPLE(&stage->recording, .time = microseconds * 1000, .pid = tid / 10 * 10, .tid = tid, .idle = !tid,
                   .addr = deed, .cpu = cpu);
}

static void assert_spans(void (*build)(struct stage *), uint32_t flags, const char *expected)
{
    struct stage stage = {.scripts = {SCRIPT(.configure = configure, .sample = on_sample, .finish = finish)}};
    span_flags = flags;
    build(&stage);
    stage_run(&stage);
    assert_int_equal(stage.outcomes[0], EXIT_DONE);
    assert_string_equal(stage.printed[0], expected);
}

static void end_in_other_threads(struct stage *stage)
{
    ph_test_add_comm(&stage->recording, 10, 10, "main");
    add(stage, 10, 11, BEGINS, 0);
    add(stage, 20, 20, ENDS, 0);
    add(stage, 40, 12, ENDS, 0);
    add(stage, 80, 11, ENDS, 0);
}

TEST(the_flags_choose_which_threads_may_end_a_span)
{
    assert_spans(end_in_other_threads, 0, "20:no-beginning 12:no-beginning 11:paired:70 ");
    assert_spans(end_in_other_threads, PH_SPANS_PER_PROCESS, "20:no-beginning 11:paired:30 11:no-beginning ");
    assert_spans(end_in_other_threads, PH_SPANS_ANY_THREAD, "11:paired:10 12:no-beginning 11:no-beginning ");
}

static void reuse_tid(struct stage *stage)
{
    add(stage, 10, 11, BEGINS, 0);
    ph_test_add_exit(&stage->recording, 10, 11);
    ph_test_add_fork(&stage->recording, 10, 11, 10);
    add(stage, 30, 11, ENDS, 0);
}

TEST(no_span_outlives_its_thread_unless_any_thread_may_end_it)
{
    assert_spans(reuse_tid, 0, "11:no-beginning 11:exited:1 ");
    assert_spans(reuse_tid, PH_SPANS_DROP_UNFINISHED, "11:no-beginning ");
    assert_spans(reuse_tid, PH_SPANS_ANY_THREAD, "11:paired:20 ");
}

static void lose_records(struct stage *stage)
{
    add(stage, 10, 10, BEGINS, 0);
    ph_test_add_lost(&stage->recording, 1);
    add(stage, 20, 20, BEGINS, 0);
    add(stage, 40, 10, ENDS, 0);
    add(stage, 80, 20, ENDS, 0);
}

TEST(a_loss_takes_the_duration_of_the_spans_that_were_open)
{
    assert_spans(lose_records, 0, "10:across-loss 20:paired:60 ");
    assert_spans(lose_records, PH_SPANS_IGNORE_LOSSES, "10:paired:30 20:paired:60 ");
}

static void cross_the_filter(struct stage *stage)
{
    stage->settings.reading.filters.cpus = "1";
    add(stage, 10, 10, BEGINS, 1);
    add(stage, 20, 20, BEGINS, 0);
    add(stage, 40, 10, ENDS, 0);
    add(stage, 80, 20, ENDS, 1);
    add(stage, 90, 30, BEGINS, 1);
    add(stage, 95, 40, BEGINS, 0);
}

TEST(filters_choose_what_is_reported_and_never_what_is_paired)
{
    assert_spans(cross_the_filter, 0, "10:paired:30 30:open:5 ");
    assert_spans(cross_the_filter, PH_SPANS_FILTER_AT_END, "20:paired:60 30:open:5 ");
}

static void idle_on_two_cpus(struct stage *stage)
{
    add(stage, 10, 0, BEGINS, 0);
    add(stage, 20, 0, BEGINS, 1);
    add(stage, 40, 0, ENDS, 0);
    add(stage, 80, 0, ENDS, 1);
}

TEST(each_cpu_has_an_idle_task_of_its_own)
{
    assert_spans(idle_on_two_cpus, 0, "0:paired:30 0:paired:60 ");
}

RUN_TESTS(cmocka_unit_test(the_flags_choose_which_threads_may_end_a_span),
          cmocka_unit_test(no_span_outlives_its_thread_unless_any_thread_may_end_it),
          cmocka_unit_test(a_loss_takes_the_duration_of_the_spans_that_were_open),
          cmocka_unit_test(filters_choose_what_is_reported_and_never_what_is_paired),
          cmocka_unit_test(each_cpu_has_an_idle_task_of_its_own))
