/* Merging the steps of a trace's buffers by time, each under the thread that ran it. */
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
    free(tracks->turns.items);
    free(tracks->to_drain.items);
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
        track->handover.heir = NO_THREAD;
        if (record->cpu >= 0)
            cpu_of(tracks, record->cpu)->track = track;
        else
            number_map_set(&tracks->buffer_by_tid, (uint32_t)record->tid, record->buffer);
    }
    stream_add(&track->flow.stream, piece);
    tracks->has_news |= !track->queued;
    return track;
}

static void enqueue(struct tracks *tracks, struct track *track)
{
    track->queued = true;
    turns_add(&tracks->turns, (struct turn){track->time, track});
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

static bool follows_switches(const struct tracks *tracks, const struct track *track)
{
    return tracks->landmarks.switcher && track && !track->lost_switches;
}

static void hand_over(struct tracks *tracks, struct track *track, int32_t heir)
{
    if (heir == NO_THREAD)
        return;
    cpu_of(tracks, track->cpu)->tid = heir;
    enter(tracks, track);
}

/* A track that is owed a record has no turn. */
static bool is_parked(const struct track *track)
{
    return track && handover_is_owed(&track->handover);
}

void tracks_start_thread(struct tracks *tracks, int32_t cpu, int32_t tid)
{
    cpu_of(tracks, cpu)->tid = tid;
}

void tracks_set_thread(struct tracks *tracks, int32_t cpu, int32_t tid)
{
    struct cpu *state = cpu_of(tracks, cpu);
    const bool was_parked = is_parked(state->track);
    if (follows_switches(tracks, state->track))
        handover_confirm(&state->track->handover, state->tid != tid);
    state->tid = tid;
    if (was_parked && !is_parked(state->track))
        enqueue(tracks, state->track);
}

void tracks_switch(struct tracks *tracks, int32_t cpu, int32_t tid, uint64_t time)
{
    struct cpu *state = cpu_of(tracks, cpu);
    struct track *track = state->track;
    if (is_parked(track)) {
        track->time = time;
        enqueue(tracks, track);
    }
    if (!follows_switches(tracks, track) || !handover_announce(&track->handover, tid))
        state->tid = tid;
}

static uint64_t time_to_tell(const struct tracks *tracks, const struct track *track)
{
    return tracks->setup->timeless ? 0 : time_of_ticks(tracks->setup, track->time);
}

static void tell_fault(struct tracks *tracks, struct track *track)
{
    const struct step *step = &track->flow.step;
    if (follows_switches(tracks, track) && step->from >= KERNEL_START) {
        track->lost_switches = true;
        hand_over(tracks, track, handover_settle(&track->handover));
    }
    track->time = flow_estimated_time(&track->flow);
    synthesis_fault(&tracks->synthesis, step->fault, step->from, time_to_tell(tracks, track));
}

static bool is_user_address(uint64_t address)
{
    return address && address < KERNEL_START;
}

/* Whether the kernel may have written records that this step depends on since the last timing packet: the mappings of
 * the process that it enters, or the thread that it switches to. */
static inline bool must_follow_records(const struct tracks *tracks, const struct track *track)
{
    const struct step *step = &track->flow.step;
    return (is_user_address(step->to) && !is_user_address(step->from)) ||
           (handover_is_unprepared(&track->handover) && landmark_at(&tracks->landmarks, step) == LANDMARK_SWITCH);
}

/* Gives the synthesis the playing track's next step or fault, unless there is none up to the end of its turn. */
static bool play_step(struct tracks *tracks, struct track *track)
{
    struct flow *flow = &track->flow;
    if (is_parked(track))
        return false;
    if (!track->has_step) {
        const enum flow_result result = flow_next(flow);
        if (UNLIKELY(result == FLOW_FAULT))
            tell_fault(tracks, track);
        if (UNLIKELY(result != FLOW_STEP))
            return result == FLOW_FAULT;
        track->time = must_follow_records(tracks, track) ? flow_estimated_time(flow) : MAX(track->time, flow->time);
    }
    track->has_step = track->time > tracks->end_of_turn;
    if (track->has_step)
        return false;
    synthesis_step(&tracks->synthesis, flow, &track->told, time_to_tell(tracks, track));
    tracks->played = PLAYED_STEP;
    return true;
}

/* Follows a switch that the step made. Returns whether a burst may come next. */
static bool settle_step(struct tracks *tracks, struct track *track)
{
    const struct step *step = &track->flow.step;
    if (LIKELY(!follows_switches(tracks, track)))
        return true;
    if (step->kinds & STEP_BRANCH)
        hand_over(tracks, track, handover_pass(&track->handover, landmark_at(&tracks->landmarks, step)));
    /* A burst stops only for the switch itself. */
    return !is_parked(track) && track->handover.counting;
}

/* A step is followed by the plain branches that have its time. */
static bool play(struct tracks *tracks, struct track *track)
{
    const bool may_burst =
        tracks->played == PLAYED_STEP ? settle_step(tracks, track) : tracks->played == PLAYED_FULL_BURST;
    tracks->played = PLAYED_OTHER;
    const size_t count = may_burst && track->time >= track->flow.time
                             ? flow_burst(&track->flow, tracks->landmarks.switcher, tracks->burst, BURST)
                             : 0;
    if (!count)
        return play_step(tracks, track);
    synthesis_burst(&tracks->synthesis, tracks->burst, count);
    if (count == BURST)
        tracks->played = PLAYED_FULL_BURST;
    return true;
}

static void begin_turn(struct tracks *tracks, struct track *track, uint64_t last)
{
    if (!tracks->has_landmarks)
        tracks->landmarks = landmarks_find(&tracks->code, tracks->setup);
    tracks->has_landmarks = true;
    tracks->playing = track;
    tracks->end_of_turn = last;
    enter(tracks, track);
}

void tracks_drain(struct tracks *tracks, struct track *track)
{
    track->started = true;
    *ARRAY_PUSH(&tracks->to_drain) = track;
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

/* Once no more records will come, a parked track goes on under the thread that it has. */
static void release(struct tracks *tracks, struct track *track)
{
    track->handover.balance = 0;
    enqueue(tracks, track);
}

static void enqueue_news(struct tracks *tracks, bool records_ended)
{
    tracks->has_news = false;
    for (size_t at = 0; at < tracks->all.count; at++) {
        struct track *track = tracks->all.items[at];
        if (!track || track->queued)
            continue;
        if (is_parked(track)) {
            if (records_ended)
                release(tracks, track);
        } else if (track->flow.stream.waiting && (track->started || start(tracks, track))) {
            enqueue(tracks, track);
        }
    }
}

static void begin_merge(struct tracks *tracks, uint64_t last, bool records_ended)
{
    tracks->merges = true;
    tracks->end_of_merge = last;
    tracks->records_ended = records_ended;
    if (tracks->has_news || records_ended)
        enqueue_news(tracks, records_ended);
}

/* In a merge, a track keeps its turn while no other is earlier. False when nobody is left to play. */
static bool pass_turn(struct tracks *tracks)
{
    turn_heap *turns = &tracks->turns;
    struct track *track = tracks->playing;
    tracks->playing = NULL;
    if (track && tracks->merges && track->has_step)
        enqueue(tracks, track);
    else if (track && tracks->merges && tracks->records_ended && is_parked(track))
        release(tracks, track);

    const uint64_t last = tracks->end_of_merge;
    tracks->merges = tracks->merges && turns->count && turns->items[0].time <= last;
    if (tracks->merges) {
        track = turns_take_first(turns);
        track->queued = false;
        begin_turn(tracks, track, turns->count ? MIN(turns->items[0].time, last) : last);
    } else if (tracks->drained < tracks->to_drain.count) {
        begin_turn(tracks, tracks->to_drain.items[tracks->drained++], UINT64_MAX);
    } else {
        tracks->drained = tracks->to_drain.count = 0;
    }
    return tracks->playing;
}

bool tracks_advance(struct tracks *tracks)
{
    while (!tracks->playing || !play(tracks, tracks->playing))
        if (!pass_turn(tracks))
            return false;
    return true;
}

void tracks_run_until(struct tracks *tracks, uint64_t time)
{
    if (time)
        begin_merge(tracks, time - 1, false);
}

void tracks_finish(struct tracks *tracks)
{
    if (!tracks->setup->timeless) {
        begin_merge(tracks, UINT64_MAX, true);
        return;
    }
    for (size_t at = 0; at < tracks->all.count; at++)
        if (tracks->all.items[at])
            tracks_drain(tracks, tracks->all.items[at]);
}
