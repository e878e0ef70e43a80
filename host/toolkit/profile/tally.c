#include "toolkit/profile/tally.h"

#include "filter/filter.h"
#include "toolkit/profile/events.h"
#include "toolkit/profile/naming.h"

uint32_t tally_add_source(struct stack_tally *tally, const char *name, uint32_t flags)
{
    *ARRAY_PUSH(&tally->sources) = (struct source){must_copy(name), flags};
    return (uint32_t)tally->sources.count - 1;
}

static void grow_steps(struct stack_tally *tally, uint64_t time)
{
    while (tally->steps_grow &&
           (time - tally->first_time) / tally->step >> tally->current.doublings >= MOST_GROWING_STEPS)
        tally->current.doublings++;
}

void tally_start_time(struct stack_tally *tally, uint64_t time)
{
    const ph_recording *recording = &tally->session->recording->view;
    tally->first_time = time ? recording->first_sample_time ?: time : 0;
    if (time && recording->last_sample_time > tally->first_time)
        grow_steps(tally, recording->last_sample_time);
}

static void enter_step(struct stack_tally *tally, uint64_t time)
{
    struct current_step *current = &tally->current;
    time = MAX(time, tally->first_time);
    grow_steps(tally, time);
    current->length = tally->step << current->doublings;
    const uint64_t index = (time - tally->first_time) / current->length;
    current->start = tally->first_time + index * current->length;
    current->index = (int32_t)MIN(index, PH_MAX_PROFILE_STEPS - 1);
    tally->has_too_many_steps |= index >= PH_MAX_PROFILE_STEPS;
}

uint32_t tally_labels(struct stack_tally *tally, struct owner owner, uint64_t time)
{
    const bool has_step = tally->step && time;
    if (has_step && time - tally->current.start >= tally->current.length)
        enter_step(tally, time);
    const ph_thread *thread =
        tally->keys & PH_PROFILE_BY_THREAD ? &tally->session->machine->threads.items[owner.thread]->view : NULL;
    const struct labels labels = {owner.source,
                                  owner.comm,
                                  thread ? thread->pid : -1,
                                  thread ? thread->tid : -1,
                                  owner.flags,
                                  tally->keys & PH_PROFILE_BY_CPU ? owner.cpu : -1,
                                  has_step ? tally->current.index : -1,
                                  has_step ? tally->current.doublings : -1};
    struct latest_labels *latest = ARRAY_REACH(&tally->latest, owner.thread);
    const struct labels *known = &latest->labels;
    if (!latest->id_plus_one || known->event != labels.event || known->comm != labels.comm ||
        known->pid != labels.pid || known->flags != labels.flags || known->cpu != labels.cpu ||
        known->step != labels.step || known->doublings != labels.doublings) {
        latest->labels = labels;
        latest->id_plus_one = tuples_intern(&tally->labels, known, sizeof *known) + 1;
    }
    return latest->id_plus_one - 1;
}

static inline struct cost cost_of_sample(struct stack_tally *tally, struct owner owner, uint64_t time,
                                         ph_stack_id stack, uint64_t period)
{
    struct source *source = &tally->sources.items[owner.source];
    if (UNLIKELY(period != source->first_period || !source->has_period)) {
        source->flags |= source->has_period ? LABEL_UNEVEN : 0;
        source->has_period = true;
        source->first_period = period;
    }
    return (struct cost){tally_labels(tally, owner, time), stack, 1, period};
}

static inline void add_to_recent(struct stack_tally *tally, struct cost more)
{
    struct cost *cost = &tally->recent.items[more.stack];
    if (cost->labels == more.labels)
        more = (struct cost){more.labels, more.stack, cost->samples + 1, saturating_add(cost->period, more.period)};
    else if (cost->samples)
        costs_add(&tally->costs, *cost);
    *cost = more;
}

void tally_sample(struct stack_tally *tally, struct owner owner, uint64_t time, ph_stack_id stack, uint64_t period)
{
    (void)ARRAY_REACH(&tally->recent, stack);
    add_to_recent(tally, cost_of_sample(tally, owner, time, stack, period));
}

static void add_queued(void *context, const ph_stack_id *stacks)
{
    struct stack_tally *tally = context;
    (void)ARRAY_REACH(&tally->recent, stacks_count(tally->session->stacks) - 1);
    for (size_t at = 0; at < tally->queued.count; at++) {
        struct cost *cost = &tally->queued.items[at];
        cost->stack = stacks[cost->stack];
        __builtin_prefetch(&tally->recent.items[cost->stack], 1);
    }
    for (size_t at = 0; at < tally->queued.count; at++)
        add_to_recent(tally, tally->queued.items[at]);
    tally->queued.count = 0;
}

void tally_current_sample(struct stack_tally *tally, struct owner owner, uint64_t period)
{
    struct session *session = tally->session;
    if (session->stacks_are_awaited) {
        tally_sample(tally, owner, session->current->time, session_stack(session, UNMAPPED_AS_ZERO), period);
        return;
    }
    if (UNLIKELY(!tally->queued.items))
        stack_queue_listen(session->stack_queue, add_queued, tally);
    const struct cost cost = cost_of_sample(tally, owner, session->current->time, session_queue_stack(session), period);
    *ARRAY_PUSH(&tally->queued) = cost;
}

void tally_interval(struct stack_tally *tally, struct owner owner, ph_stack_id stack, uint64_t start, uint64_t end)
{
    if (tally->step)
        enter_step(tally, end);
    for (uint64_t next; start < end && !tally->has_too_many_steps; start = next) {
        const uint32_t labels = tally_labels(tally, owner, start);
        next = tally->step && start ? MIN(end, saturating_add(tally->current.start, tally->current.length)) : end;
        const uint64_t time = filter_time_within(tally->session->filter, start, next);
        if (time)
            costs_add(&tally->costs, (struct cost){labels, stack, 0, time});
    }
}

static uint32_t name_labels(const struct stack_tally *tally, struct profile *profile, uint32_t id)
{
    struct labels labels = *(const struct labels *)tuples_get(&tally->labels, id).at;
    const struct source *source = &tally->sources.items[labels.event];
    labels.flags |= source->flags;
    labels.event = strings_intern(&profile->strings, source->name);
    labels.comm = strings_intern(&profile->strings, tally->session->machine->comms.by_id.items[labels.comm]);
    return tuples_intern(&profile->labels, &labels, sizeof labels);
}

static void mark_seconds_of_kind(struct stack_tally *tally)
{
    struct event_kinds seen = {0};
    for (size_t at = 0; at < tally->sources.count; at++) {
        struct source *source = &tally->sources.items[at];
        if (source->has_period && is_second_of_kind(&seen, source->name))
            source->flags |= LABEL_SECOND_OF_KIND;
    }
    event_kinds_free(&seen);
}

/* The first and the last step that --time leaves something of. */
static void cover_time(struct stack_tally *tally, struct profile *profile)
{
    if (!tally->step || !tally->first_time || tally->has_too_many_steps)
        return;
    enter_step(tally, tally->last_time);
    const uint64_t length = tally->current.length;
    for (uint64_t step = 0; step <= (uint64_t)tally->current.index; step++) {
        const uint64_t start = tally->first_time + step * length;
        if (filter_time_within(tally->session->filter, start, saturating_add(start, length)))
            profile_cover(profile, step * length, saturating_add(step * length, length));
    }
    profile->step = tally->step;
}

/* The recent ones come first. */
static struct cost cost_at(const struct stack_tally *tally, size_t at)
{
    return at < tally->recent.count ? tally->recent.items[at] : tally->costs.list.items[at - tally->recent.count];
}

static bool is_nothing(struct cost cost)
{
    return !cost.samples && !cost.period;
}

void tally_finish(struct stack_tally *tally, struct profile *profile)
{
    struct naming naming = {tally->session, profile, tally->keys & PH_PROFILE_BY_LINE};
    AUTO_FREE uint32_t *named_plus_one = must_allocate(tuples_count(&tally->labels), sizeof *named_plus_one);
    mark_seconds_of_kind(tally);
    const size_t count = tally->recent.count + tally->costs.list.count;
    for (size_t at = 0; at < count; at++)
        if (!is_nothing(cost_at(tally, at)))
            naming_expect(&naming, cost_at(tally, at).stack);
    name_expected_frames(&naming);
    for (size_t at = 0; at < count; at++) {
        struct cost cost = cost_at(tally, at);
        if (is_nothing(cost))
            continue;
        if (!named_plus_one[cost.labels])
            named_plus_one[cost.labels] = name_labels(tally, profile, cost.labels) + 1;
        cost.labels = named_plus_one[cost.labels] - 1;
        const bool is_preempted = profile_labels(profile, cost.labels)->flags & LABEL_PREEMPTED;
        cost.stack = (is_preempted ? name_preempted_stack : name_stack)(&naming, cost.stack);
        costs_add(&profile->costs, cost);
    }
    naming_free(&naming);

    profile->recordings++;
    if (tally->last_time > tally->first_time)
        profile->duration = saturating_add(
            profile->duration, filter_time_within(tally->session->filter, tally->first_time, tally->last_time));
    cover_time(tally, profile);
    free(tally->recent.items);
    tally->recent = (__typeof__(tally->recent)){0};
    costs_free(&tally->costs);
}

void tally_free(struct stack_tally *tally)
{
    for (size_t at = 0; at < tally->sources.count; at++)
        free(tally->sources.items[at].name);
    free(tally->sources.items);
    tuples_free(&tally->labels);
    free(tally->latest.items);
    free(tally->queued.items);
    free(tally->recent.items);
    costs_free(&tally->costs);
}
