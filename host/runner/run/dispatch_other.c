/* The way of a record that is not a sample: it changes the machine first, and then the plugins hear of it. */
#include "filter/filter.h"
#include "record/side_band.h"
#include "run/dispatch.h"
#include "symbols/jit/jitdump.h"

/* Marks samples that a BPF filter dropped on purpose. */
enum { MISC_LOST_TO_FILTER = 1 << 15 };

struct typed_record {
    /* SLOT_COUNT for a record that has no typed slot. */
    enum slot slot;
    union {
        ph_comm_record comm;
        ph_task_record task;
        ph_mmap_record mmap;
        ph_switch_record context_switch;
        ph_lost_record lost;
        ph_throttle_record throttle;
    };
};

static void apply_mmap(struct dispatcher *dispatcher, ph_mmap_record *record)
{
    struct session *session = dispatcher->session;
    const struct mapping covered = machine_mmap(session->machine, record);
    if (covered.module)
        jit_settle_covered_code(session->symbolizer, session->machine, record, covered);
    const struct module *module = session->machine->modules.by_id.items[record->module];
    if (module->kind != MODULE_JITDUMP)
        return;
    if (!dispatcher->jit_feed)
        dispatcher->jit_feed = jit_feed_new(session->symbolizer, session->machine);
    jit_feed_add(dispatcher->jit_feed, module, record->pid);
    dispatcher->next_jit_time = 0;
}

static void count_losses(ph_recording *recording, const ph_lost_record *record)
{
    if (!(record->flags & PH_LOST_SAMPLES)) {
        recording->lost_records += record->count;
        recording->lost_chunks++;
    } else if (!(record->origin->misc & MISC_LOST_TO_FILTER)) {
        recording->lost_samples += record->count;
    }
}

/* The decoder reports the gaps in a trace that it reads. This is for plugins that take the raw bytes. */
static void check_trace_piece(struct dispatcher *dispatcher, struct cursor body)
{
    enum { OFFSET_AND_SIZE = 16, AUX_TRUNCATED = 1, AUX_PARTIAL = 4 };
    cursor_bytes(&body, OFFSET_AND_SIZE);
    if (cursor_u64(&body) & (AUX_TRUNCATED | AUX_PARTIAL) && !dispatcher->itrace &&
        dispatcher->subscribers.slots[SLOT_AUX].count)
        account_add(dispatcher->session->recording->account,
                    "the hardware trace has gaps; record with a larger trace buffer, such as -m ,64M");
}

/* False when the record is shorter than its fields. */
static bool apply(struct dispatcher *dispatcher, uint32_t type, struct cursor body, const ph_sample *origin,
                  struct typed_record *typed)
{
    struct machine *machine = dispatcher->session->machine;
    struct recording *recording = dispatcher->session->recording;
    const char *name;
    struct kernel_symbol_record symbol;
    typed->slot = SLOT_COUNT;
    switch (type) {
    case RECORD_COMM:
        typed->slot = SLOT_COMM;
        if (!parse_comm(body, origin, &typed->comm, &name))
            return false;
        machine_comm(machine, &typed->comm, name);
        return true;
    case RECORD_FORK:
    case RECORD_EXIT:
        typed->slot = type == RECORD_FORK ? SLOT_FORK : SLOT_EXIT;
        if (!parse_task(body, origin, &typed->task))
            return false;
        (type == RECORD_FORK ? machine_fork : machine_exit)(machine, &typed->task);
        return true;
    case RECORD_MMAP:
    case RECORD_MMAP2:
        typed->slot = SLOT_MMAP;
        if (!parse_mmap(type, body, origin, &typed->mmap))
            return false;
        apply_mmap(dispatcher, &typed->mmap);
        return true;
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        typed->slot = SLOT_SWITCH;
        return parse_switch(type, body, origin, &typed->context_switch);
    case RECORD_LOST:
    case RECORD_LOST_SAMPLES:
        typed->slot = SLOT_LOST;
        if (!parse_lost(type, body, origin, &typed->lost))
            return false;
        count_losses(&recording->view, &typed->lost);
        return true;
    case RECORD_THROTTLE:
    case RECORD_UNTHROTTLE:
        typed->slot = SLOT_THROTTLE;
        if (!parse_throttle(type, body, origin, &typed->throttle))
            return false;
        if (origin->event < recording->events.count)
            throttling_add(&dispatcher->tally.throttling, &typed->throttle,
                           &recording->events.items[origin->event]->view);
        return true;
    case RECORD_AUX:
        check_trace_piece(dispatcher, body);
        return true;
    case RECORD_KSYMBOL:
        if (!parse_kernel_symbol(body, &symbol))
            return false;
        machine_kernel_symbol(machine, symbol.start, symbol.length, symbol.name);
        return true;
    default:
        dispatcher->tally.unknown_records += type == 0 || type > RECORD_CALLCHAIN_DEFERRED;
        return true;
    }
}

static bool tell_decoder(struct dispatcher *dispatcher, const record_header *record, const ph_sample *origin)
{
    return !dispatcher->itrace || dispatch_check(dispatcher, itrace_before_record(dispatcher->itrace, record, origin));
}

static void dispatch_kernel_record(struct dispatcher *dispatcher, const record_header *record)
{
    struct session *session = dispatcher->session;
    ph_sample origin;
    const struct cursor body = origin_parse(layouts_of_record(dispatcher->layouts, record), record, &origin);
    dispatcher->side_band_time = MAX(dispatcher->side_band_time, origin.time);
    if (dispatcher->itrace)
        attach_thread(dispatcher, &origin);
    if (!tell_decoder(dispatcher, record, &origin))
        return;
    struct typed_record typed;
    if (!apply(dispatcher, record->type, body, &origin, &typed)) {
        dispatch_bad_record(dispatcher, record);
        return;
    }
    if (typed.slot == SLOT_COMM || typed.slot == SLOT_FORK)
        memset(dispatcher->recent_threads, 0, sizeof dispatcher->recent_threads);
    attach_thread(dispatcher, &origin);
    session->origin = &origin;
    session->record_is_kept = !dispatcher->filter || filter_keeps_record(dispatcher->filter, record->type, &origin);
    dispatch_raw(dispatcher, record);
    if (typed.slot != SLOT_COUNT)
        subscribers_tell(&dispatcher->subscribers, SLOT_ANY_RECORD, &(struct any_record){record->type, &typed.comm});
    if (typed.slot != SLOT_COUNT && session->record_is_kept)
        subscribers_tell(&dispatcher->subscribers, typed.slot, &typed.comm);
    session->record_is_kept = true;
    session->current = session->origin = NULL;
}

static void dispatch_own_record(struct dispatcher *dispatcher, const record_header *record, struct bytes payload)
{
    if (!tell_decoder(dispatcher, record, NULL))
        return;
    dispatcher->session->origin = NULL;
    dispatch_raw(dispatcher, record);
    const struct cursor body = record_body(record, dispatcher->session->recording->swapped);
    ph_aux_record piece;
    if (record->type != RECORD_AUXTRACE || !parse_aux(body, payload, &piece))
        return;
    piece.kind = dispatcher->aux_kind;
    subscribers_tell(&dispatcher->subscribers, SLOT_AUX, &piece);
    if (dispatcher->itrace)
        dispatch_check(dispatcher, itrace_add_data(dispatcher->itrace, &piece));
}

void dispatch_other(struct dispatcher *dispatcher, const record_header *record, struct bytes payload)
{
    if (record->type < RECORD_FIRST_OF_PERF)
        dispatch_kernel_record(dispatcher, record);
    else
        dispatch_own_record(dispatcher, record, payload);
}
