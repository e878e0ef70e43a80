/* Merging the buffers of a trace, and following the switches between threads. The order is perf's, ties included. */
#include "itrace/pt/tracks.h"

void tracks_free(struct tracks *tracks)
{
    for (size_t at = 0; at < tracks->all.count; at++) {
        struct track *track = tracks->all.items[at];
        if (track) {
            stream_free(&track->flow.stream);
            history_clear(&track->idle_history);
            free(track);
        }
    }
    free(tracks->all.items);
    number_map_free(&tracks->buffer_by_tid);
    piece_store_free(&tracks->store);
    free(tracks->queue.items);
    free(tracks->cpus.items);
    number_map_free(&tracks->cpu_by_number);
    synthesis_free(&tracks->synthesis);
    code_free(&tracks->code);
}

static struct cpu *cpu_of(struct tracks *tracks, int32_t number)
{
    const uint32_t id = number_map_get(&tracks->cpu_by_number, (uint32_t)number);
    if (id != NO_ID)
        return &tracks->cpus.items[id];
    number_map_set(&tracks->cpu_by_number, (uint32_t)number, (uint32_t)tracks->cpus.count);
    struct cpu *cpu = ARRAY_PUSH(&tracks->cpus);
    *cpu = (struct cpu){.tid = -1};
    return cpu;
}

struct track *tracks_add(struct tracks *tracks, const ph_aux_record *record, struct piece *piece)
{
    struct track *track = *ARRAY_REACH(&tracks->all, record->buffer);
    if (!track) {
        track = tracks->all.items[record->buffer] = NEW(struct track);
        flow_init(&track->flow, tracks->setup, &tracks->code, &tracks->store);
        track->cpu = record->cpu;
        track->tid = record->tid;
        track->next_tid = -1;
        if (record->cpu >= 0)
            cpu_of(tracks, record->cpu)->track = track;
        else
            number_map_set(&tracks->buffer_by_tid, (uint32_t)record->tid, record->buffer);
    }
    stream_add(&track->flow.stream, piece);
    tracks->has_news |= !track->queued;
    return track;
}

static void sift_up(struct queued_track *heap, size_t hole, struct queued_track entry)
{
    for (; hole && heap[(hole - 1) / 2].time > entry.time; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = entry;
}

static void enqueue(struct tracks *tracks, struct track *track)
{
    track->queued = true;
    ARRAY_RESERVE(&tracks->queue, tracks->queue.count + 1);
    sift_up(tracks->queue.items, tracks->queue.count++, (struct queued_track){track->time, track});
}

static struct track *dequeue(struct tracks *tracks)
{
    struct queued_track *heap = tracks->queue.items;
    struct track *first = heap[0].track;
    const size_t last = --tracks->queue.count;
    size_t hole = 0;
    for (size_t child = 1; child <= last; hole = child, child = 2 * hole + 1) {
        child += child < last && heap[child + 1].time <= heap[child].time;
        heap[hole] = heap[child];
    }
    if (hole != last)
        sift_up(heap, hole, heap[last]);
    first->queued = false;
    return first;
}

static void enter(struct tracks *tracks, struct track *track)
{
    const struct setup *setup = tracks->setup;
    const bool goes_by_cpu =
        track->cpu >= 0 && !setup->sampled && (track->tid == -1 || setup->switches != SWITCHES_NONE);
    const int32_t tid = goes_by_cpu ? cpu_of(tracks, track->cpu)->tid : track->tid;
    const struct thread *thread = machine_thread(tracks->machine, -1, tid);
    code_enter(&tracks->code, thread);
    synthesis_enter(&tracks->synthesis, thread, track->cpu, &track->idle_history);
}

static void seek_switch_code(struct tracks *tracks)
{
    const struct setup *setup = tracks->setup;
    const bool sees_all_switches = setup->switches == SWITCHES_TRACEPOINT || setup->switches == SWITCHES_OF_CPU;
    tracks->sought_switch_code = true;
    if (!sees_all_switches || !setup->per_cpu || setup->timeless || setup->sampled ||
        (setup->attr.flags & ATTR_EXCLUDE_KERNEL))
        return;
    tracks->switch_address = code_find_kernel_function(&tracks->code, "__switch_to");
    tracks->switch_record_address = code_find_kernel_function(&tracks->code, setup->switches == SWITCHES_TRACEPOINT
                                                                                 ? "perf_trace_sched_switch"
                                                                                 : "__perf_event_task_sched_out");
}

static bool follows_switches(const struct tracks *tracks, const struct track *track)
{
    return tracks->switch_address && track && !track->lost_switches;
}

static bool reaches_switch(const struct tracks *tracks, const struct step *step)
{
    const uint32_t other_ways = PH_BRANCH_CONDITIONAL | PH_BRANCH_ASYNC | PH_BRANCH_INTERRUPT | PH_BRANCH_TX_ABORT;
    return step->to == tracks->switch_address && !(step->flags & other_ways);
}

static void complete_switch(struct tracks *tracks, struct track *track)
{
    track->switching = SWITCH_TRACING;
    if (track->next_tid == -1)
        return;
    cpu_of(tracks, track->cpu)->tid = track->next_tid;
    track->next_tid = -1;
    enter(tracks, track);
}

/* After a branch. False when the track must wait for the record of the switch that it has come to. */
static bool follow_switch(struct tracks *tracks, struct track *track)
{
    const struct step *step = &track->flow.step;
    if (reaches_switch(tracks, step)) {
        if (track->switching == SWITCH_TRACING) {
            track->switching = SWITCH_AWAITS_RECORD;
            return false;
        }
        complete_switch(tracks, track);
    } else if (!step->to) {
        track->switching = SWITCH_NOT_TRACING;
    } else if (track->switching == SWITCH_NOT_TRACING) {
        track->switching = SWITCH_UNSURE;
    } else if (track->switching == SWITCH_UNSURE && step->to == tracks->switch_record_address &&
               (step->flags & PH_BRANCH_CALL)) {
        track->switching = SWITCH_TRACING;
    }
    return true;
}

static void stop_awaiting_record(struct tracks *tracks, struct track *track)
{
    track->switching = SWITCH_TRACING;
    if (!track->queued)
        enqueue(tracks, track);
}

void tracks_start_thread(struct tracks *tracks, int32_t cpu, int32_t tid)
{
    cpu_of(tracks, cpu)->tid = tid;
}

void tracks_set_thread(struct tracks *tracks, int32_t cpu, int32_t tid)
{
    struct cpu *state = cpu_of(tracks, cpu);
    struct track *track = state->track;
    const bool was_known = state->tid == tid;
    state->tid = tid;
    if (!follows_switches(tracks, track))
        return;
    track->next_tid = -1;
    /* If the thread was known, this record is of the last switch, and the track waits at the next. */
    if (track->switching == SWITCH_AWAITS_RECORD && !was_known)
        stop_awaiting_record(tracks, track);
    else if (track->switching == SWITCH_AWAITS_CODE)
        track->switching = SWITCH_TRACING;
}

void tracks_switch(struct tracks *tracks, int32_t cpu, int32_t tid, uint64_t time)
{
    struct cpu *state = cpu_of(tracks, cpu);
    struct track *track = state->track;
    if (follows_switches(tracks, track)) {
        if (track->switching == SWITCH_UNSURE || track->switching == SWITCH_TRACING) {
            track->next_tid = tid;
            track->switching = SWITCH_AWAITS_CODE;
            return;
        }
        track->next_tid = -1;
        if (track->switching == SWITCH_AWAITS_RECORD) {
            track->time = time;
            stop_awaiting_record(tracks, track);
        }
    }
    state->tid = tid;
}

static uint64_t time_to_tell(const struct tracks *tracks, const struct track *track)
{
    return tracks->setup->timeless ? 0 : time_of_ticks(tracks->setup, track->time);
}

static void on_fault(struct tracks *tracks, struct track *track)
{
    const struct step *step = &track->flow.step;
    if (follows_switches(tracks, track) && step->from >= KERNEL_START) {
        track->lost_switches = true;
        complete_switch(tracks, track);
    }
    track->time = flow_estimated_time(&track->flow);
    synthesis_fault(&tracks->synthesis, step->fault, step->from, time_to_tell(tracks, track));
}

/* What the kernel recorded about a process must come before the process runs again, and the last timing packet may be
 * older than that. So a return to user space gets the estimated time, as does a switch that nothing announced. */
static inline void take_step_time(const struct tracks *tracks, struct track *track)
{
    const struct step *step = &track->flow.step;
    const bool enters_user_space = (!step->from || step->from >= KERNEL_START) && step->to && step->to < KERNEL_START;
    if (UNLIKELY(enters_user_space ||
                 (track->switching == SWITCH_UNSURE && track->next_tid == -1 && reaches_switch(tracks, step))))
        track->time = flow_estimated_time(&track->flow);
    else
        track->time = MAX(track->time, track->flow.time);
}

/* Delivers the track's step, and the plain branches that have its time. False when the track must wait. */
static bool deliver(struct tracks *tracks, struct track *track)
{
    enum { BURST = 64 };
    track->has_step = false;
    synthesis_step(&tracks->synthesis, &track->flow, &track->told, time_to_tell(tracks, track));
    if (UNLIKELY(follows_switches(tracks, track))) {
        if ((track->flow.step.kinds & STEP_BRANCH) && !follow_switch(tracks, track))
            return false;
        if (track->switching == SWITCH_NOT_TRACING || track->switching == SWITCH_UNSURE)
            return true;
    }
    struct step steps[BURST];
    for (size_t count = BURST; count == BURST && track->time >= track->flow.time && !tracks->synthesis.stopped;) {
        count = flow_burst(&track->flow, tracks->switch_address, steps, BURST);
        synthesis_burst(&tracks->synthesis, &track->flow, steps, count);
    }
    return true;
}

/* Delivers the track's step and those that follow it before `until`. Returns whether it has a later one. */
static bool run(struct tracks *tracks, struct track *track, uint64_t until)
{
    if (!tracks->sought_switch_code)
        seek_switch_code(tracks);
    enter(tracks, track);
    while (!tracks->synthesis.stopped) {
        if (track->has_step && !deliver(tracks, track))
            return false;
        const enum flow_result result = flow_next(&track->flow);
        if (UNLIKELY(result != FLOW_STEP)) {
            if (result == FLOW_STARVED)
                return false;
            on_fault(tracks, track);
            continue;
        }
        track->has_step = true;
        take_step_time(tracks, track);
        if (track->time >= until && until != UINT64_MAX)
            return true;
    }
    return false;
}

void tracks_drain(struct tracks *tracks, struct track *track)
{
    track->started = true;
    run(tracks, track, UINT64_MAX);
}

void tracks_drain_thread(struct tracks *tracks, int32_t tid)
{
    const uint32_t buffer = number_map_get(&tracks->buffer_by_tid, (uint32_t)tid);
    if (buffer != NO_ID)
        tracks_drain(tracks, tracks->all.items[buffer]);
    for (size_t at = 0; at < tracks->cpus.count; at++) {
        struct track *track = tracks->cpus.items[at].track;
        if (track && track->tid == tid)
            tracks_drain(tracks, track);
    }
}

/* Skips to the first step that has a time: what lies before cannot be placed. */
static bool start(struct tracks *tracks, struct track *track)
{
    enter(tracks, track);
    for (enum flow_result result; (result = flow_next(&track->flow)) != FLOW_STARVED;)
        if (result == FLOW_STEP && track->flow.time) {
            track->time = track->flow.time;
            track->started = track->has_step = true;
            break;
        }
    return track->started;
}

static void enqueue_news(struct tracks *tracks, bool even_waiting)
{
    tracks->has_news = false;
    for (size_t at = 0; at < tracks->all.count; at++) {
        struct track *track = tracks->all.items[at];
        if (!track || track->queued)
            continue;
        if (track->switching == SWITCH_AWAITS_RECORD) {
            if (even_waiting)
                stop_awaiting_record(tracks, track);
        } else if (track->flow.stream.waiting && (track->started || start(tracks, track))) {
            enqueue(tracks, track);
        }
    }
}

static void run_earliest(struct tracks *tracks, uint64_t until)
{
    struct track *track = dequeue(tracks);
    if (tracks->queue.count && tracks->queue.items[0].time < until)
        until = tracks->queue.items[0].time + 1;
    if (run(tracks, track, until))
        enqueue(tracks, track);
}

void tracks_run_until(struct tracks *tracks, uint64_t time)
{
    if (tracks->has_news)
        enqueue_news(tracks, false);
    while (tracks->queue.count && tracks->queue.items[0].time < time)
        run_earliest(tracks, time);
}

void tracks_finish(struct tracks *tracks)
{
    if (tracks->setup->timeless) {
        for (size_t at = 0; at < tracks->all.count; at++)
            if (tracks->all.items[at])
                tracks_drain(tracks, tracks->all.items[at]);
        return;
    }
    /* No more records will come for a switch to wait for. */
    enqueue_news(tracks, true);
    while (tracks->queue.count) {
        struct track *track = tracks->queue.items[0].track;
        run_earliest(tracks, UINT64_MAX);
        if (track->switching == SWITCH_AWAITS_RECORD)
            stop_awaiting_record(tracks, track);
    }
}
