#include "toolkit/profile/tally.h"

#include "filter/filter.h"
#include "toolkit/profile/events.h"
#include "toolkit/profile/naming.h"

uint32_t tally_add_source(struct stack_tally *tally, const char *name, uint32_t flags)
{
    *ARRAY_PUSH(&tally->sources) = (struct weight_source){must_copy(name), flags};
    return (uint32_t)tally->sources.count - 1;
}

static bool has_step_ranges(const struct stack_tally *tally)
{
    return tally->keys & PH_PROFILE_STEP_RANGES && !tally->steps_grow;
}

/* How much of the time from `start` to `end` has passed when `amount` of it has lain inside --time. */
static uint64_t time_until_inside(const struct stack_tally *tally, uint64_t start, uint64_t end, uint64_t amount)
{
    uint64_t low = amount;
    for (uint64_t high = tally->session->filter ? end - start : 0; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        if (filter_time_within(tally->session->filter, start, start + middle) >= amount)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Cuts off what lies outside --time at both ends. False if nothing is left. */
static bool trim_to_filter(const struct stack_tally *tally, uint64_t *start, uint64_t *end)
{
    const uint64_t inside = filter_time_within(tally->session->filter, *start, *end);
    if (inside && inside < *end - *start) {
        *end = *start + time_until_inside(tally, *start, *end, inside);
        *start += time_until_inside(tally, *start, *end, 1) - 1;
    }
    return inside;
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
    if (time && recording->last_sample_time > tally->first_time && !(recording->flags & PH_RECORDING_IN_INTERVALS))
        grow_steps(tally, recording->last_sample_time);
}

void tally_start_interval(struct stack_tally *tally, uint64_t origin, uint64_t start)
{
    tally->interval_start = tally->last_time = start;
    tally->first_time = tally->steps_grow ? start : origin;
}

static uint64_t covered_from(const struct stack_tally *tally)
{
    return MAX(tally->first_time, tally->interval_start);
}

static void enter_step(struct stack_tally *tally, uint64_t time)
{
    struct current_step *current = &tally->current;
    time = MAX(time, tally->first_time);
    grow_steps(tally, time);
    current->length = tally->step << current->doublings;
    const uint64_t index = (time - tally->first_time) / current->length;
    current->start = tally->first_time + index * current->length;
    current->index = (int32_t)(index % PH_MAX_PROFILE_STEPS);
    /* The latest labels of threads are compared without their rounds. */
    if (current->rounds != index / PH_MAX_PROFILE_STEPS && tally->latest.count)
        memset(tally->latest.items, 0, tally->latest.count * sizeof *tally->latest.items);
    current->rounds = (uint32_t)(index / PH_MAX_PROFILE_STEPS);
    tally->has_too_many_steps |= index / PH_MAX_PROFILE_STEPS > (has_step_ranges(tally) ? UINT32_MAX : 0);
}

static NEVER_INLINE uint32_t intern_labels(struct stack_tally *tally, ph_thread_id thread, struct labels labels)
{
    const uint32_t id = tuples_intern(&tally->labels, &labels, sizeof labels);
    *ARRAY_REACH(&tally->latest, thread) = (struct latest_labels){labels, id + 1};
    return id;
}

static ALWAYS_INLINE uint32_t labels_of(struct stack_tally *tally, struct owner owner, uint64_t time)
{
    const bool has_step = tally->step && time;
    if (has_step && time - tally->current.start >= tally->current.length)
        enter_step(tally, time);
    const ph_thread *thread =
        tally->keys & PH_PROFILE_BY_THREAD ? &tally->session->machine->threads.items[owner.thread]->view : NULL;
    const int32_t pid = thread ? thread->pid : -1;
    const int32_t cpu = tally->keys & PH_PROFILE_BY_CPU ? owner.cpu : -1;
    const int32_t step = has_step ? tally->current.index : -1;
    const int32_t doublings = has_step ? tally->current.doublings : -1;
    const struct latest_labels *latest = ARRAY_REACH(&tally->latest, owner.thread);
    const struct labels *known = &latest->labels;
    if (LIKELY(latest->id_plus_one && known->event == owner.source && known->comm == owner.comm && known->pid == pid &&
               known->flags == owner.flags && known->cpu == cpu && known->step == step &&
               known->doublings == doublings))
        return latest->id_plus_one - 1;
    return intern_labels(tally, owner.thread,
                         (struct labels){owner.source, owner.comm, pid, thread ? thread->tid : -1, owner.flags, cpu,
                                         step, doublings, -1, has_step ? tally->current.rounds : 0});
}

uint32_t tally_labels(struct stack_tally *tally, struct owner owner, uint64_t time)
{
    return labels_of(tally, owner, time);
}

static inline void see_period(struct weight_source *source, uint64_t period)
{
    if (UNLIKELY(period != source->first_period || !source->has_period)) {
        source->flags |= source->has_period ? LABEL_UNEVEN : 0;
        source->has_period = true;
        source->first_period = period;
    }
}

void tally_sample(struct stack_tally *tally, struct owner owner, uint64_t time, ph_stack_id stack, uint64_t period)
{
    see_period(&tally->sources.items[owner.source], period);
    costs_add(&tally->costs, one_cost(tally_labels(tally, owner, time), stack, period));
}

static void add_queued(void *context, const ph_stack_id *stacks)
{
    struct stack_tally *tally = context;
    for (size_t at = 0; at < tally->queued.count; at++) {
        struct queued_sample *sample = &tally->queued.items[at];
        sample->stack = stacks[sample->stack];
        __builtin_prefetch(
            (const void *)((uintptr_t)tally->costs.first_of_stack.items + sample->stack * sizeof(struct first_cost)));
        hash_index_prefetch(&tally->costs.index, hash_of_cost((struct cost){sample->labels, sample->stack}));
    }
    const struct queued_sample *end = tally->queued.items + tally->queued.count;
    for (const struct queued_sample *sample = tally->queued.items; sample < end; sample++)
        costs_add(&tally->costs, one_cost(sample->labels, sample->stack, sample->period));
    tally->queued.count = 0;
}

void tally_current_sample(struct stack_tally *tally, uint32_t source, uint64_t period)
{
    struct session *session = tally->session;
    const ph_sample *sample = session->current;
    see_period(&tally->sources.items[source], period);
    const uint32_t labels =
        labels_of(tally, (struct owner){source, sample->thread, sample->comm, sample->cpu, 0}, sample->time);
    if (session->stacks_are_awaited) {
        costs_add(&tally->costs, one_cost(labels, session_stack(session, UNMAPPED_AS_ZERO), period));
        return;
    }
    if (UNLIKELY(!tally->queued.items))
        stack_queue_listen(session->stack_queue, add_queued, tally);
    const uint32_t place = session_queue_stack(session);
    *ARRAY_PUSH(&tally->queued) = (struct queued_sample){labels, place, period};
}

/* How many whole steps from the current one on lie before `end`, and inside --time. */
static uint32_t count_whole_steps(const struct stack_tally *tally, uint64_t end)
{
    const struct current_step *current = &tally->current;
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)MIN((end - current->start) / current->length, UINT32_MAX); low < high;) {
        const uint32_t middle = high - (high - low) / 2;
        const uint64_t time = middle * current->length;
        if (filter_time_within(tally->session->filter, current->start, current->start + time) == time)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

void tally_interval(struct stack_tally *tally, struct owner owner, ph_stack_id stack, uint64_t start, uint64_t end)
{
    if (tally->steps_grow)
        enter_step(tally, end);
    for (uint64_t next; trim_to_filter(tally, &start, &end) && !tally->has_too_many_steps; start = next) {
        uint32_t labels = tally_labels(tally, owner, start);
        const struct current_step current = tally->current;
        const bool has_step = tally->step && start;
        const uint32_t steps =
            has_step && has_step_ranges(tally) && start == current.start ? count_whole_steps(tally, end) : 1;
        if (steps > 1) {
            struct labels range = *(const struct labels *)tuples_get(&tally->labels, labels).at;
            range.more_steps = steps - 1;
            labels = tuples_intern(&tally->labels, &range, sizeof range);
        }
        next = has_step ? MIN(end, saturating_add(current.start, MAX(steps, 1) * current.length)) : end;
        /* Without ranges, too many steps must show before each has a cost. */
        tally->has_too_many_steps |= has_step && !has_step_ranges(tally) && end > tally->first_time &&
                                     (end - 1 - tally->first_time) / current.length >= PH_MAX_PROFILE_STEPS;
        costs_add(&tally->costs, one_cost(labels, stack, filter_time_within(tally->session->filter, start, next)));
    }
}

/* --time and --event keep or drop a clock's ticks by the stretch. */
static bool is_filtered(const struct session *session)
{
    struct filter_options others = session->settings->filters;
    others.time = others.events = NULL;
    return filter_has_extra_stages(session->filter) || memcmp(&others, &(struct filter_options){0}, sizeof others) != 0;
}

static uint32_t name_labels(const struct stack_tally *tally, struct profile *profile, uint32_t id)
{
    struct labels labels = *(const struct labels *)tuples_get(&tally->labels, id).at;
    const struct weight_source *source = &tally->sources.items[labels.event];
    labels.flags |= source->flags;
    if (profile->keeps_recordings_apart) {
        labels.recording = (int32_t)profile->recordings;
        labels.flags |= is_filtered(tally->session) ? LABEL_FILTERED : 0;
    }
    labels.event = strings_intern(&profile->strings, source->name);
    labels.comm = strings_intern(&profile->strings, tally->session->machine->comms.by_id.items[labels.comm]);
    return tuples_intern(&profile->labels, &labels, sizeof labels);
}

static void mark_seconds_of_kind(struct stack_tally *tally)
{
    struct event_kinds seen = {0};
    for (size_t at = 0; at < tally->sources.count; at++) {
        struct weight_source *source = &tally->sources.items[at];
        if (source->has_period && is_second_of_kind(&seen, source->name))
            source->flags |= LABEL_SECOND_OF_KIND;
    }
    event_kinds_free(&seen);
}

/* The first and the last step that --time leaves something of. A sample at the very end of --time may add a step. */
static void cover_time(struct stack_tally *tally, struct profile *profile)
{
    if (!tally->step || !tally->first_time || tally->has_too_many_steps)
        return;
    grow_steps(tally, MAX(tally->last_time, tally->first_time));
    const uint64_t origin = tally->first_time;
    const uint64_t length = tally->step << tally->current.doublings;
    uint64_t start = covered_from(tally);
    uint64_t end = saturating_add(MAX(tally->last_time, start), 1);
    if (trim_to_filter(tally, &start, &end))
        profile_cover(profile, (start - origin) / length * length,
                      saturating_add((end - 1 - origin) / length * length, length));
    EACH_LABELS(labels, profile) {
        if (!tally->steps_grow && labels->step >= 0)
            profile_cover(profile, first_step_of(labels) * length,
                          saturating_add((first_step_of(labels) + labels->more_steps) * length, length));
    }
    tally->has_too_many_steps =
        (profile->end - (has_step_ranges(tally) ? profile->start : 0)) / length > PH_MAX_PROFILE_STEPS;
    profile->step = tally->step;
}

/* Sleeps are measured and not sampled, so only their lengths vary. Waits for a CPU come by chance, as samples do. */
static void settle_time_off_cpu(struct cost *cost, uint32_t flags)
{
    const double time = (double)cost->period;
    if (flags & LABEL_ASLEEP)
        cost->variance = MAX(cost->variance - squared(time) / (double)cost->samples, 0) + squared(SLEEP_JITTER * time);
    cost->samples = 0;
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
    costs_drop_indexes(&tally->costs);
    const size_t count = tally->costs.list.count;
    const struct labels *labels = (const struct labels *)tally->labels.words.items;
    for (size_t at = 0; at < count; at++) {
        struct cost *cost = &tally->costs.list.items[at];
        if (labels[cost->labels].flags & LABEL_OFF_CPU)
            settle_time_off_cpu(cost, labels[cost->labels].flags);
        if (!is_nothing(*cost))
            naming_expect(&naming, cost->stack);
    }
    name_expected_frames(&naming);
    for (size_t at = 0; at < count; at++) {
        struct cost cost = tally->costs.list.items[at];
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
            profile->duration, filter_time_within(tally->session->filter, covered_from(tally), tally->last_time));
    cover_time(tally, profile);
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
    costs_free(&tally->costs);
}
