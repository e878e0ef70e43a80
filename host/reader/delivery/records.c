/* The way of a record that is not a sample: it changes the machine first, and is then handed out. */
#include "delivery/steps.h"
#include "record/side_band.h"
#include "symbols/jit/jitdump.h"
#include "util/os/mapping.h"

static void apply_mmap(struct delivery *delivery, ph_mmap_record *record)
{
    struct session *session = delivery->reader.session;
    const struct mapping covered = machine_mmap(session->machine, record);
    if (covered.module)
        jit_settle_covered_code(session->symbolizer, session->machine, record, covered);
    const struct module *module = session->machine->modules.by_id.items[record->module];
    if (module->kind != MODULE_JITDUMP)
        return;
    if (!delivery->jit_feed)
        delivery->jit_feed = jit_feed_new(session->symbolizer, session->machine);
    jit_feed_add(delivery->jit_feed, module, record->pid);
    delivery->next_jit_time = 0;
}

/* The decoder reports the gaps in a trace that it reads. This is for whoever takes the raw bytes. */
static void check_trace_piece(struct delivery *delivery, struct cursor body)
{
    enum { OFFSET_AND_SIZE = 16, AUX_TRUNCATED = 1, AUX_PARTIAL = 4 };
    cursor_bytes(&body, OFFSET_AND_SIZE);
    if (cursor_u64(&body) & (AUX_TRUNCATED | AUX_PARTIAL) && !delivery->itrace && delivery->reader.wanted & PH_READ_AUX)
        account_report(delivery->reader.session->recording->account, &(struct gap){GAP_TRUNCATED_TRACE});
}

/* perf gives no time to the records that it makes for what is there at the start. */
static bool apply_cgroup(struct machine *machine, struct cursor body, const ph_sample *origin)
{
    const uint64_t id = cursor_u64(&body);
    const char *path = cursor_string(&body);
    if (!body.overran)
        cgroups_add(&machine->cgroups, id, path, !origin->time);
    return !body.overran;
}

/* False when the record is shorter than its fields. One that has no typed form is left with the kind PH_RECORD_RAW. */
static bool apply(struct delivery *delivery, uint32_t type, struct cursor body, const ph_sample *origin,
                  union typed_record *typed)
{
    struct machine *machine = delivery->reader.session->machine;
    const char *name;
    struct kernel_symbol_record symbol;
    delivery->typed_kind = PH_RECORD_RAW;
    switch (type) {
    case RECORD_COMM:
        delivery->typed_kind = PH_RECORD_COMM;
        if (!parse_comm(body, origin, &typed->comm, &name))
            return false;
        machine_comm(machine, &typed->comm, name);
        return true;
    case RECORD_FORK:
    case RECORD_EXIT:
        delivery->typed_kind = type == RECORD_FORK ? PH_RECORD_FORK : PH_RECORD_EXIT;
        if (!parse_task(body, origin, &typed->task))
            return false;
        (type == RECORD_FORK ? machine_fork : machine_exit)(machine, &typed->task);
        return true;
    case RECORD_MMAP:
    case RECORD_MMAP2:
        delivery->typed_kind = PH_RECORD_MMAP;
        if (!parse_mmap(type, body, origin, &typed->mmap))
            return false;
        apply_mmap(delivery, &typed->mmap);
        return true;
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        delivery->typed_kind = PH_RECORD_CONTEXT_SWITCH;
        return parse_switch(type, body, origin, &typed->context_switch);
    case RECORD_LOST:
    case RECORD_LOST_SAMPLES:
        delivery->typed_kind = PH_RECORD_LOST;
        if (!parse_lost(type, body, origin, &typed->lost))
            return false;
        losses_add_lost(&delivery->reader.counts.losses, delivery->reader.session, &typed->lost);
        return true;
    case RECORD_THROTTLE:
    case RECORD_UNTHROTTLE:
        delivery->typed_kind = PH_RECORD_THROTTLE;
        if (!parse_throttle(type, body, origin, &typed->throttle))
            return false;
        losses_add_throttle(&delivery->reader.counts.losses, delivery->reader.session, &typed->throttle);
        return true;
    case RECORD_AUX:
        check_trace_piece(delivery, body);
        return true;
    case RECORD_CGROUP:
        return apply_cgroup(machine, body, origin);
    case RECORD_KSYMBOL:
        if (!parse_kernel_symbol(body, &symbol))
            return false;
        machine_kernel_symbol(machine, symbol.start, symbol.length, symbol.name);
        return true;
    default:
        delivery->reader.counts.unknown_records += type == 0 || type > RECORD_CALLCHAIN_DEFERRED;
        return true;
    }
}

const ph_record *raw_then(struct delivery *delivery, delivery_step *then)
{
    struct session *session = delivery->reader.session;
    make_current(session, session->origin);
    if (!(delivery->reader.wanted & PH_READ_RAW))
        return then ? then(delivery) : NULL;
    delivery->step = then;
    return hand_out(delivery, PH_RECORD_RAW, session->record_is_kept, delivery->record);
}

const ph_record *take_bad_record(struct delivery *delivery, const record_header *record)
{
    if (!delivery->reader.counts.bad_records++)
        delivery->reader.counts.first_bad_offset = delivery->reader.session->offset;
    delivery->record = record;
    delivery->reader.session->origin = NULL;
    return raw_then(delivery, NULL);
}

static const ph_record *step_keep_again(struct delivery *delivery)
{
    delivery->reader.session->record_is_kept = true;
    return NULL;
}

static const ph_record *step_typed(struct delivery *delivery)
{
    const bool is_kept = delivery->reader.session->record_is_kept;
    if (!is_kept)
        delivery->step = step_keep_again;
    return delivery->typed_kind == PH_RECORD_RAW ? NULL
                                                 : offer(delivery, delivery->typed_kind, is_kept, &delivery->typed);
}

static const ph_record *step_apply(struct delivery *delivery)
{
    struct session *session = delivery->reader.session;
    const uint32_t type = delivery->record->type;
    if (!apply(delivery, type, delivery->body, &delivery->origin, &delivery->typed))
        return take_bad_record(delivery, delivery->record);
    if (type == RECORD_COMM || type == RECORD_FORK)
        memset(delivery->recent_threads, 0, sizeof delivery->recent_threads);
    attach_thread(delivery, &delivery->origin);
    session->origin = &delivery->origin;
    session->record_is_kept = !session->filter || filter_keeps_record(session->filter, type, session->origin);
    return raw_then(delivery, step_typed);
}

static const ph_record *step_decode_piece(struct delivery *delivery)
{
    reader_check(&delivery->reader, itrace_add_data(delivery->itrace, &delivery->typed.aux));
    return NULL;
}

static const ph_record *step_trace_piece(struct delivery *delivery)
{
    const struct cursor body = record_body(delivery->record, delivery->reader.session->recording->swapped);
    if (!parse_aux(body, delivery->span.payload, &delivery->typed.aux))
        return NULL;
    delivery->typed.aux.kind = delivery->aux_kind;
    if (delivery->itrace)
        delivery->step = step_decode_piece;
    return delivery->reader.wanted & PH_READ_AUX ? hand_out(delivery, PH_RECORD_AUX, true, &delivery->typed) : NULL;
}

const ph_record *take_other_record(struct delivery *delivery, const record_header *record)
{
    /* It had a possible size when it was first read, so the file has changed. */
    if (UNLIKELY(record->size < sizeof *record)) {
        reader_check(&delivery->reader, error_failed("%s changed while it was being read.\n" CHANGED_FILE_CURE,
                                                     delivery->reader.session->recording->label));
        return NULL;
    }
    delivery->record = record;
    if (record->type >= RECORD_FIRST_OF_PERF) {
        delivery->reader.session->origin = NULL;
        return raw_then(delivery, record->type == RECORD_AUXTRACE ? step_trace_piece : NULL);
    }
    delivery->body = origin_parse(layouts_of_record(delivery->layouts, record), record, &delivery->origin);
    delivery->side_band_time = MAX(delivery->side_band_time, delivery->origin.time);
    if (delivery->itrace)
        attach_thread(delivery, &delivery->origin);
    return decode_then(delivery, &delivery->origin, step_apply);
}
