/* The interface in a build with libipt: what each record of a recording means for its trace. */
#include "itrace/itrace.h"

#include "itrace/kinds.h"
#include "itrace/pt/index.h"
#include "itrace/pt/summary.h"

enum { AUX_TRUNCATED = 1 << 0 };

/* Where the sched_switch tracepoint has the thread that comes next. */
struct switch_format {
    bool sought;
    uint64_t tracepoint_id;
    /* 0 when unknown. */
    uint64_t next_offset;
};

struct itrace {
    const struct recording *recording;
    struct setup setup;
    struct tracks tracks;
    /* All the pieces have been taken from the file's index. */
    bool indexed;
    struct switch_format switch_format;
    /* With a trace in samples: the buffer of each CPU, or of each thread. */
    struct number_map buffer_by_owner;
    /* The record that takes effect when the steps before it have been given, or NULL; and its time in ticks. */
    const record_header *record;
    const ph_sample *origin;
    uint64_t ticks;
    struct error *error;
};

struct error *itrace_open(const record_header *info, const char *options, struct recording *recording,
                          struct machine *machine, struct symbolizer *symbolizer, struct itrace **itrace)
{
    struct itrace_options parsed;
    *itrace = NULL;
    TRY(itrace_options_parse(options, &parsed));
    if (!accept_trace_kind(info, recording))
        return NULL;

    struct itrace *self = NEW(struct itrace);
    self->recording = recording;
    self->setup.options = parsed;
    self->tracks.setup = &self->setup;
    self->tracks.machine = machine;
    code_init(&self->tracks.code, machine, symbolizer);
    const char *problem = setup_read(&self->setup, info, recording);
    struct error *error = problem ? NULL : synthesis_init(&self->tracks.synthesis, &self->setup, recording);
    if (problem)
        account_report(recording->account, &(struct gap){GAP_BAD_TRACE_SETUP, .detail = problem});
    if (problem || error) {
        itrace_free(self);
        return error;
    }
    self->indexed = !self->setup.sampled && add_indexed_pieces(&self->tracks, recording);
    *itrace = self;
    return NULL;
}

void itrace_free(struct itrace *itrace)
{
    if (!itrace)
        return;
    tracks_free(&itrace->tracks);
    setup_free(&itrace->setup);
    number_map_free(&itrace->buffer_by_owner);
    error_free(itrace->error);
    free(itrace);
}

static struct error *check_buffer(const struct itrace *itrace, uint32_t buffer)
{
    if (buffer < MOST_BUFFERS)
        return NULL;
    return error_damaged("%s has a piece of trace for buffer %u, past the limit of %d buffers.\n"
                         "Pass --no-itrace to read its ordinary samples.",
                         itrace->recording->label, buffer, MOST_BUFFERS);
}

struct error *itrace_add_data(struct itrace *itrace, const ph_aux_record *piece)
{
    if (!piece->data_size || itrace->indexed)
        return NULL;
    TRY(check_buffer(itrace, piece->buffer));
    const struct bytes file = itrace->recording->file;
    struct piece *kept;
    if ((uintptr_t)piece->data - (uintptr_t)file.data < file.size)
        kept = piece_in_place(&itrace->tracks.store, piece);
    else
        TRY(piece_copy(&itrace->tracks.store, piece, &kept));
    tracks_add(&itrace->tracks, piece, kept);
    return NULL;
}

/* The number that follows `label` in `*text`, which is left just after the label; 0 if there is none. */
static uint64_t number_after(struct bytes *text, const char *label)
{
    const uint8_t *found = text->size ? memmem(text->data, text->size, label, strlen(label)) : NULL;
    struct cursor in = cursor_over(text->data, text->size, false);
    cursor_bytes(&in, found ? (size_t)(found - text->data) + strlen(label) : UINT64_MAX);
    *text = (struct bytes){in.at, in.left};
    uint64_t number = 0;
    for (uint8_t digit; (digit = cursor_u8(&in)) >= '0' && digit <= '9';)
        number = number * 10 + (uint64_t)(digit - '0');
    return number;
}

/* Kernels before 4.3 have no switch records. */
static void on_switch_sample(struct itrace *itrace, const ph_sample *sample, uint64_t ticks)
{
    struct switch_format *format = &itrace->switch_format;
    const struct attr *attr = &itrace->recording->events.items[sample->event]->attr;
    if (attr->type != PH_EVENT_TYPE_TRACEPOINT)
        return;
    if (!format->sought) {
        struct bytes formats = itrace->recording->features[FEATURE_TRACING_DATA];
        format->sought = true;
        format->tracepoint_id = number_after(&formats, "name: sched_switch\nID: ");
        format->next_offset = number_after(&formats, "next_pid;\toffset:");
    }
    struct cursor in = cursor_at((struct bytes){sample->raw, sample->raw_size}, format->next_offset, sizeof(int32_t),
                                 itrace->recording->swapped);
    const int32_t next = cursor_i32(&in);
    if (attr->config == format->tracepoint_id && format->next_offset && !in.overran)
        tracks_switch(&itrace->tracks, sample->cpu, next, ticks);
}

static void on_switch(struct itrace *itrace, const record_header *record, const ph_sample *origin, uint64_t ticks)
{
    const bool leaves = record->misc & MISC_SWITCH_OUT;
    if (itrace->setup.switches != SWITCHES_OF_CPU) {
        if (!leaves)
            tracks_switch(&itrace->tracks, origin->cpu, origin->tid, ticks);
    } else if (!leaves) {
        tracks_set_thread(&itrace->tracks, origin->cpu, origin->tid);
    } else if (record->type == RECORD_SWITCH_CPU_WIDE) {
        struct cursor in = record_body(record, false);
        const int32_t pid = cursor_i32(&in);
        const int32_t tid = cursor_i32(&in);
        machine_thread(itrace->tracks.machine, pid, tid);
        tracks_switch(&itrace->tracks, origin->cpu, tid, ticks);
    }
}

static void on_trace_start(struct itrace *itrace, struct cursor in, const ph_sample *origin)
{
    const int32_t pid = cursor_i32(&in);
    const int32_t tid = cursor_i32(&in);
    machine_thread(itrace->tracks.machine, pid, tid);
    if (itrace->setup.per_cpu)
        tracks_start_thread(&itrace->tracks, origin->cpu, tid);
}

static void on_aux(struct itrace *itrace, struct cursor in, const ph_sample *origin)
{
    cursor_bytes(&in, 2 * sizeof(uint64_t));
    if (!(cursor_u64(&in) & AUX_TRUNCATED))
        return;
    struct synthesis *synthesis = &itrace->tracks.synthesis;
    synthesis_enter(synthesis, machine_thread(itrace->tracks.machine, origin->pid, origin->tid), origin->cpu, NULL);
    synthesis_fault(synthesis, FAULT_LOST, 0, origin->time);
}

static void on_text_poke(struct itrace *itrace, struct cursor in)
{
    const uint64_t address = cursor_u64(&in);
    const uint16_t old_size = cursor_u16(&in);
    const uint16_t new_size = cursor_u16(&in);
    cursor_bytes(&in, old_size);
    const uint8_t *bytes = cursor_bytes(&in, new_size);
    if (bytes)
        code_patch(&itrace->tracks.code, address, (struct bytes){bytes, new_size});
}

/* Without times, a thread's trace is decoded when it ends: by then all its mappings are known. */
static void on_exit_record(struct itrace *itrace, struct cursor in)
{
    cursor_bytes(&in, 2 * sizeof(int32_t));
    const int32_t tid = cursor_i32(&in);
    if (itrace->setup.timeless)
        tracks_drain_thread(&itrace->tracks, tid);
    synthesis_retire_thread(&itrace->tracks.synthesis, machine_find_thread(itrace->tracks.machine, tid));
}

static void on_comm(struct itrace *itrace, const record_header *record, const ph_sample *origin)
{
    if (record->misc & MISC_COMM_EXEC)
        synthesis_forget_thread(&itrace->tracks.synthesis, machine_find_thread(itrace->tracks.machine, origin->tid));
}

/* `perf record --aux-sample` puts the end of the trace into each sample. It is decoded just before that sample. */
static struct error *on_sampled_trace(struct itrace *itrace, const ph_sample *sample, uint64_t ticks)
{
    const int32_t cpu = itrace->setup.per_cpu ? sample->cpu : -1;
    const uint32_t owner = (uint32_t)(itrace->setup.per_cpu ? cpu : sample->tid);
    struct number_map *buffers = &itrace->buffer_by_owner;
    if (number_map_get(buffers, owner) == NO_ID)
        number_map_set(buffers, owner, (uint32_t)buffers->count);
    const ph_aux_record piece = {.data = sample->aux,
                                 .data_size = sample->aux_size,
                                 .reference = ticks,
                                 .buffer = number_map_get(buffers, owner),
                                 .tid = sample->tid,
                                 .cpu = cpu};
    TRY(check_buffer(itrace, piece.buffer));
    struct piece *kept;
    TRY(piece_copy(&itrace->tracks.store, &piece, &kept));
    struct track *track = tracks_add(&itrace->tracks, &piece, kept);
    track->tid = sample->tid;
    tracks_drain(&itrace->tracks, track);
    return NULL;
}

static struct error *apply(struct itrace *itrace, const record_header *record, const ph_sample *origin, uint64_t ticks)
{
    const struct cursor in = record_body(record, false);
    switch (record->type) {
    case RECORD_SAMPLE:
        if (itrace->setup.switches == SWITCHES_TRACEPOINT)
            on_switch_sample(itrace, origin, ticks);
        return origin->aux_size && itrace->setup.sampled ? on_sampled_trace(itrace, origin, ticks) : NULL;
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        on_switch(itrace, record, origin, ticks);
        break;
    case RECORD_ITRACE_START:
        on_trace_start(itrace, in, origin);
        break;
    case RECORD_AUX:
        on_aux(itrace, in, origin);
        break;
    case RECORD_TEXT_POKE:
        on_text_poke(itrace, in);
        break;
    case RECORD_EXIT:
        on_exit_record(itrace, in);
        break;
    case RECORD_COMM:
        on_comm(itrace, record, origin);
        break;
    default:
        break;
    }
    return NULL;
}

void itrace_before_record(struct itrace *itrace, const record_header *record, const ph_sample *origin)
{
    const bool timed = !itrace->setup.timeless && origin->time && origin->time != UINT64_MAX;
    itrace->record = record;
    itrace->origin = origin;
    itrace->ticks = timed ? ticks_of_time(&itrace->setup, origin->time) : 0;
    tracks_run_until(&itrace->tracks, itrace->ticks);
}

void itrace_finish(struct itrace *itrace)
{
    tracks_finish(&itrace->tracks);
}

static __attribute__((noinline)) const ph_sample *decode_on(struct itrace *itrace, const ph_decode_error **fault)
{
    struct synthesis *synthesis = &itrace->tracks.synthesis;
    for (;;) {
        if (synthesis_has_plain_branch(synthesis))
            return synthesis_next_plain_branch(synthesis);
        const ph_sample *sample = synthesis_has_run_out(synthesis) ? NULL : synthesis_next(synthesis, fault);
        if (sample)
            return sample;
        if (tracks_advance(&itrace->tracks))
            continue;
        if (!itrace->record)
            return NULL;
        itrace->error = apply(itrace, itrace->record, itrace->origin, itrace->ticks);
        itrace->record = NULL;
    }
}

const ph_sample *itrace_next(struct itrace *itrace, const ph_decode_error **fault)
{
    struct synthesis *synthesis = &itrace->tracks.synthesis;
    return LIKELY(synthesis_has_plain_branch(synthesis)) ? synthesis_next_plain_branch(synthesis)
                                                         : decode_on(itrace, fault);
}

struct error *itrace_take_error(struct itrace *itrace)
{
    struct error *error = itrace->error;
    itrace->error = NULL;
    return error;
}

void itrace_find_gaps(const struct itrace *itrace, struct gaps *gaps)
{
    summarize_faults(&itrace->tracks, itrace->recording->label, gaps);
}
