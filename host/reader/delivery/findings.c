#include "delivery/findings.h"

#include "delivery/steps.h"
#include "session/circumstances.h"
#include "stacks/stack_gaps.h"

/* What is known of a module's missing names. */
struct blame {
    /* NULL if none are missing. */
    const struct gap *gap;
    bool has_nameless_frame;
    uint64_t by_ip;
    uint64_t by_stack;
    ph_stack_id last_stack;
};

/* Counts the samples with a nameless frame anywhere in their stack, or as their ip where no stack was asked for. */
static void count_samples(struct session *session, struct blame *by_module)
{
    const size_t frame_count = frames_count(session->frames);
    AUTO_FREE ph_module_id *blamed = must_allocate(frame_count, sizeof *blamed);
    for (ph_frame_id frame = 0; frame < frame_count; frame++) {
        const ph_module_id module = frames_get(session->frames, frame)->module;
        if (!by_module[module].gap || frames_symbol_of(session->frames, frame) != PH_UNKNOWN)
            continue;
        blamed[frame] = module;
        by_module[module].has_nameless_frame = true;
        by_module[module].by_ip += frames_samples(session->frames, frame);
    }
    for (ph_stack_id stack = 1; stack < stacks_count(session->stacks); stack++) {
        uint32_t count;
        const ph_frame_id *frames = stacks_plain_frames(session->stacks, stack, &count);
        for (uint32_t at = 0; at < count; at++) {
            struct blame *blame = &by_module[blamed[frames[at]]];
            blame->by_stack += blame->last_stack == stack ? 0 : stacks_samples(session->stacks, stack);
            blame->last_stack = stack;
        }
    }
}

/* As that of a data address may be. One that also holds code is a single module. */
static bool is_data_file(const struct module *module)
{
    return module->kind == MODULE_FILE && !module->first_code.end;
}

static void add_modules(struct gaps *gaps, struct session *session, bool is_in_parts)
{
    const struct modules *modules = &session->machine->modules;
    AUTO_FREE struct blame *by_module = must_allocate(modules->by_id.count, sizeof *by_module);
    bool any = false;
    for (ph_module_id id = 1; id < modules->by_id.count; id++) {
        if (frames_module_was_searched(session->frames, id))
            by_module[id].gap = symbolizer_gap(session->symbolizer, modules->by_id.items[id]);
        any |= by_module[id].gap != NULL;
    }
    if (!any)
        return;
    count_samples(session, by_module);
    for (ph_module_id id = 1; id < modules->by_id.count; id++) {
        const struct blame *blame = &by_module[id];
        if (!blame->gap)
            continue;
        struct module *module = modules->by_id.items[id];
        struct gap gap = *blame->gap;
        gap.owner = module->view.name;
        gap.samples = MAX(blame->by_ip, blame->by_stack);
        /* Its nameless frames are those of an earlier part. */
        if (!gap.samples && module->had_nameless_samples)
            continue;
        module->had_nameless_samples = is_in_parts && gap.samples;
        /* Nobody counts the samples for which another address than their own was looked up. */
        gap.is_counted = gap.samples || !blame->has_nameless_frame;
        if (gap.samples || !is_data_file(module))
            gaps_add_of(gaps, session->recording->label, gap);
    }
}

static void add_losses(struct gaps *gaps, const ph_recording_reader *reader)
{
    const struct recording *recording = reader->session->recording;
    const ph_recording *view = &recording->view;
    const struct losses *losses = &reader->counts.losses;
    const uint64_t lost = losses_wanted_samples(losses, view);
    gaps->recordings = 1;
    gaps->samples = reader->counts.samples - reader->counts.filtered_samples;
    if (lost)
        gaps_add_of(gaps, recording->label,
                    (struct gap){GAP_LOST, .samples = lost, .is_counted = true,
                                 .amounts = {view->lost_records, view->lost_chunks, view->lost_samples},
                                 .buffer_size = recorded_buffer_size(view, false)});
    if (losses->wanted_pauses)
        gaps_add_of(gaps, recording->label,
                    (struct gap){GAP_THROTTLED, .samples = (uint64_t)MIN(losses->missed_in_pauses, 0x1p63),
                                 .is_counted = true, .amounts = {losses->wanted_pauses}});
}

static void add_records(struct gaps *gaps, const ph_recording_reader *reader)
{
    const uint64_t late = order_late_records(reader->order);
    const struct gap found[] = {
        {GAP_ABANDONED_CHAINS, .amounts = {reader->counts.abandoned_chains}},
        {GAP_LATE_RECORDS, .samples = late, .is_counted = true, .amounts = {late}},
        {GAP_UNKNOWN_RECORDS, .amounts = {reader->counts.unknown_records}},
    };
    for (size_t at = 0; at < LENGTH_OF(found); at++)
        if (found[at].amounts[0])
            gaps_add_of(gaps, reader->session->recording->label, found[at]);
}

void reader_find_losses(ph_recording_reader *reader, struct gaps *gaps)
{
    add_losses(gaps, reader);
    gaps_subtract(gaps, &delivery_of(reader)->earlier_gaps);
}

void reader_find_gaps(ph_recording_reader *reader, uint32_t circumstances, struct gaps *gaps)
{
    struct session *session = reader->session;
    const struct recording *recording = session->recording;
    const struct delivery *delivery = delivery_of(reader);
    const bool is_early_part = reader->has_gaps_in_parts && !delivery->has_ended;
    if (reader->order) {
        add_losses(gaps, reader);
        add_records(gaps, reader);
        gaps_subtract(gaps, &delivery->earlier_gaps);
        if (delivery->itrace && !is_early_part)
            itrace_find_gaps(delivery->itrace, gaps);
        symbolizer_report_changes(session->symbolizer);
        add_modules(gaps, session, reader->has_gaps_in_parts);
        stacks_find_gaps(session->stacks, session->settings->max_stack, is_early_part, gaps);
    }
    /* Last, since looking at the modules adds to it. */
    account_copy(recording->account, recording->label, gaps);
    circumstances |= circumstances_of(session);
    for (size_t at = 0; at < gaps->list.count; at++) {
        struct gap *gap = &gaps->list.items[at];
        gap->circumstances |= circumstances;
        if (gap->cause == GAP_TRUNCATED_TRACE)
            gap->buffer_size = recorded_buffer_size(&recording->view, true);
    }
}

void reader_restart_gaps(ph_recording_reader *reader)
{
    struct session *session = reader->session;
    struct gaps *earlier = &delivery_of(reader)->earlier_gaps;
    gaps_free(earlier);
    add_losses(earlier, reader);
    add_records(earlier, reader);
    frames_restart_counts(session->frames);
    stacks_restart_gaps(session->stacks);
    account_restart(session->recording->account);
}
