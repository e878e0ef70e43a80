/* Random beginnings, ends, exits and losses, against a plain list of the open spans. */
#include "unit.h"

#include "toolkit/span/spans.h"

enum { TASKS = 6 };

struct open_span {
    uint32_t task;
    uint64_t key;
    /* No two are equal. It is also the payload. */
    uint64_t begin;
    bool saw_loss;
};

struct model {
    struct seen_losses losses;
    struct spans *spans;
    uint32_t flags;
    /* Oldest first. */
    ARRAY(struct open_span) open;
    uint64_t now;
    /* Whether the next beginning or end tries the short way first, and how many have gone that way. */
    bool tries_short_way;
    size_t short_beginnings;
    size_t short_ends;
};

static struct open_span *innermost(struct model *model, uint32_t task, uint64_t key)
{
    for (size_t at = model->open.count; at--;)
        if (model->open.items[at].task == task && model->open.items[at].key == key)
            return &model->open.items[at];
    return NULL;
}

static void forget(struct model *model, struct open_span *span)
{
    memmove(span, span + 1, (size_t)(model->open.items + --model->open.count - span) * sizeof *span);
}

static void assert_span(const struct model *model, const struct span_entry *entry, const struct open_span *span,
                        uint32_t status)
{
    const bool is_lost = span->saw_loss && !(model->flags & PH_SPANS_IGNORE_LOSSES);
    const bool has_duration = !is_lost && status != PH_SPAN_NO_END;
    assert_non_null(entry);
    assert_int_equal(entry->view.status, is_lost ? PH_SPAN_ACROSS_LOSS : status);
    assert_int_equal(entry->view.key, span->key);
    assert_int_equal(entry->view.begin, span->begin);
    assert_int_equal(entry->view.end, has_duration ? model->now : span->begin);
    assert_int_equal(entry->view.duration, has_duration ? model->now - span->begin : PH_NO_VALUE);
    assert_int_equal(*(const uint64_t *)entry->view.payload, span->begin);
}

static void take_unfinished(struct model *model, struct open_span *span, uint32_t status)
{
    if (!(model->flags & PH_SPANS_DROP_UNFINISHED))
        assert_span(model, spans_take_unfinished(model->spans), span, status);
    forget(model, span);
}

static void begin(struct model *model, uint32_t task, uint64_t key)
{
    struct open_span *replaced = model->flags & PH_SPANS_NESTED ? NULL : innermost(model, task, key);
    struct span_entry *only = model->tries_short_way ? spans_begin_only(model->spans, task, key, model->now) : NULL;
    model->short_beginnings += only != NULL;
    *(uint64_t *)(only ?: spans_begin(model->spans, task, key, model->now))->view.payload = model->now;
    if (replaced)
        take_unfinished(model, replaced, PH_SPAN_NO_END);
    *ARRAY_PUSH(&model->open) = (struct open_span){task, key, model->now};
}

static struct span_entry *end_either_way(struct model *model, uint32_t task, uint64_t key)
{
    struct span_entry *only = model->tries_short_way ? spans_end_only(model->spans, task, key, model->now) : NULL;
    model->short_ends += only != NULL;
    return only ?: spans_end(model->spans, task, key, model->now);
}

static void end(struct model *model, uint32_t task, uint64_t key)
{
    struct open_span *span = innermost(model, task, key);
    if (span) {
        assert_span(model, spans_find(model->spans, task, key, model->now), span, PH_SPAN_STILL_OPEN);
        assert_span(model, end_either_way(model, task, key), span, PH_SPAN_PAIRED);
        forget(model, span);
        return;
    }
    assert_null(spans_find(model->spans, task, key, model->now));
    const ph_span *lone = &end_either_way(model, task, key)->view;
    assert_int_equal(lone->status, PH_SPAN_NO_BEGINNING);
    assert_int_equal(lone->duration, PH_NO_VALUE);
    assert_int_equal(*(const uint64_t *)lone->payload, 0);
}

static void exit_task(struct model *model, uint32_t task)
{
    spans_close_task(model->spans, task, PH_SPAN_THREAD_EXITED, model->now);
    for (size_t at = model->open.count; at--;)
        if (model->open.items[at].task == task)
            take_unfinished(model, &model->open.items[at], PH_SPAN_THREAD_EXITED);
}

/* As an exec from a second thread does. */
static void replace_task(struct model *model, uint32_t from, uint32_t to)
{
    exit_task(model, to);
    spans_move_task(model->spans, from, to);
    for (size_t at = 0; at < model->open.count; at++)
        if (model->open.items[at].task == from)
            model->open.items[at].task = to;
}

static void lose_records(struct model *model)
{
    model->losses.unplaced = (struct loss){++model->losses.count, UINT64_MAX};
    for (size_t at = 0; at < model->open.count; at++)
        model->open.items[at].saw_loss = true;
}

/* `beginnings` is their share of 400 deeds. */
static void check_deeds(uint32_t flags, uint64_t beginnings)
{
    for (uint64_t keys = 1; keys <= 256; keys *= 4) {
        uint64_t seed = keys << 32 | flags;
        struct model model = {.flags = flags};
        model.spans = spans_new(&model.losses, flags, sizeof(uint64_t));
        for (model.now = 1; model.now < 4000; model.now++) {
            const uint64_t deed = random_below(&seed, 400);
            const uint32_t task = (uint32_t)random_below(&seed, TASKS);
            model.tries_short_way = random_below(&seed, 4);
            if (deed == 0)
                lose_records(&model);
            else if (deed == 1)
                exit_task(&model, task);
            else if (deed == 2)
                replace_task(&model, task, (task + 1) % TASKS);
            else
                (deed < beginnings ? begin : end)(&model, task ? task : NO_TASK, random_below(&seed, keys));
            assert_null(spans_take_unfinished(model.spans));
        }
        spans_close_all(model.spans, model.now);
        while (model.open.count)
            take_unfinished(&model, model.open.items, PH_SPAN_STILL_OPEN);
        assert_null(spans_take_unfinished(model.spans));
        assert_true(keys > 1 || (model.short_beginnings && model.short_ends));
        spans_free(model.spans);
        free(model.open.items);
    }
}

/* With many beginnings spans pile up, and with few most of them are alone in their task. */
static void check_flags(uint32_t flags)
{
    check_deeds(flags, 230);
    check_deeds(flags, 60);
}

TEST(a_beginning_replaces_the_open_span_of_its_key)
{
    check_flags(0);
}

TEST(of_nested_spans_the_last_to_begin_ends_first)
{
    check_flags(PH_SPANS_NESTED);
}

TEST(losses_can_be_ignored_and_unfinished_spans_dropped)
{
    check_flags(PH_SPANS_IGNORE_LOSSES | PH_SPANS_DROP_UNFINISHED);
}

TEST(a_span_without_two_times_in_order_has_no_duration)
{
    const uint64_t times[][2] = {{20, 10}, {NO_TIME, 10}, {10, NO_TIME}};
    const struct seen_losses losses = {0};
    struct spans *spans = spans_new(&losses, 0, 0);
    for (size_t at = 0; at < LENGTH_OF(times); at++) {
        spans_begin(spans, 0, 0, times[at][0]);
        assert_int_equal(spans_end(spans, 0, 0, times[at][1])->view.duration, PH_NO_VALUE);
    }
    spans_free(spans);
}

RUN_TESTS(cmocka_unit_test(a_beginning_replaces_the_open_span_of_its_key),
          cmocka_unit_test(of_nested_spans_the_last_to_begin_ends_first),
          cmocka_unit_test(losses_can_be_ignored_and_unfinished_spans_dropped),
          cmocka_unit_test(a_span_without_two_times_in_order_has_no_duration))
