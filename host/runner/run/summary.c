#include "run/summary.h"

#include "run/losses.h"
#include "stacks/stack_gaps.h"

/* For each frame, the module that is to blame for its missing name, or PH_UNKNOWN. */
static ph_module_id *blame_frames(struct session *session, const char *const *complaints, size_t count)
{
    ph_module_id *blamed = must_allocate(count, sizeof *blamed);
    for (ph_frame_id frame = 0; frame < count; frame++) {
        const ph_module_id module = frames_get(session->frames, frame)->module;
        if (complaints[module] && frames_symbol_of(session->frames, frame) == PH_UNKNOWN)
            blamed[frame] = module;
    }
    return blamed;
}

/* For each module, the samples with such a frame anywhere in their stack, or as their ip where no stack was asked for.
 */
static uint64_t *count_samples_by_module(struct session *session, const char *const *complaints)
{
    const size_t module_count = session->machine->modules.by_id.count;
    const size_t frame_count = frames_count(session->frames);
    AUTO_FREE ph_module_id *blamed = blame_frames(session, complaints, frame_count);
    uint64_t *by_ip = must_allocate(module_count, sizeof *by_ip);
    AUTO_FREE uint64_t *by_stack = must_allocate(module_count, sizeof *by_stack);
    AUTO_FREE ph_stack_id *last_stack = must_allocate(module_count, sizeof *last_stack);
    for (ph_frame_id frame = 0; frame < frame_count; frame++)
        by_ip[blamed[frame]] += frames_samples(session->frames, frame);
    for (ph_stack_id stack = 1; stack < stacks_count(session->stacks); stack++) {
        uint32_t count;
        const ph_frame_id *frames = stacks_plain_frames(session->stacks, stack, &count);
        for (uint32_t at = 0; at < count; at++) {
            const ph_module_id module = blamed[frames[at]];
            by_stack[module] += last_stack[module] == stack ? 0 : stacks_samples(session->stacks, stack);
            last_stack[module] = stack;
        }
    }
    for (size_t module = 0; module < module_count; module++)
        by_ip[module] = MAX(by_ip[module], by_stack[module]);
    return by_ip;
}

static void add_counted(struct gaps *gaps, const struct session *session, enum gap_kind kind, const char *pattern,
                        uint64_t amount)
{
    gaps_add(gaps, session->recording->label, kind, pattern, (uint64_t[GAP_AMOUNTS]){amount});
}

static void add_modules(struct gaps *gaps, struct session *session)
{
    const struct modules *modules = &session->machine->modules;
    AUTO_FREE const char **complaints = must_allocate(modules->by_id.count, sizeof *complaints);
    bool any = false;
    for (ph_module_id id = 1; id < modules->by_id.count; id++) {
        if (frames_module_was_searched(session->frames, id))
            complaints[id] = symbolizer_complaint(session->symbolizer, modules->by_id.items[id]);
        any |= complaints[id] != NULL;
    }
    if (!any)
        return;
    AUTO_FREE uint64_t *by_module = count_samples_by_module(session, complaints);
    for (ph_module_id id = 1; id < modules->by_id.count; id++) {
        if (!complaints[id])
            continue;
        AUTO_FREE char *name = gap_literal(modules->by_id.items[id]->view.name);
        AUTO_FREE char *complaint = gap_literal(complaints[id]);
        AUTO_FREE char *pattern = must_format("%s, in %%p of the samples: %s", name, complaint);
        add_counted(gaps, session, GAP_MODULE, pattern, by_module[id]);
    }
}

static void add_stack_gaps(struct gaps *gaps, const struct session *session)
{
    struct stack_gap found[MOST_STACK_GAPS];
    const size_t count = stacks_find_gaps(session->stacks, session->settings->max_stack, found);
    for (size_t at = 0; at < count; at++) {
        AUTO_FREE char *text = gap_literal(found[at].text);
        AUTO_FREE char *pattern = must_format("%%n stack%%s (%%p) %s.", text);
        add_counted(gaps, session, GAP_STACKS, pattern, found[at].samples);
    }
}

void summarize_recording(struct session *session, const struct reader_counts *counts, uint64_t late_records,
                         struct gaps *gaps)
{
    const struct {
        uint64_t count;
        const char *pattern;
    } records[] = {
        {counts->abandoned_chains, "%n deferred call chain%s did not come within 512 MiB of records, so those stacks "
                                   "lack their user part.\nRecord with --call-graph fp, which does not defer."},
        {late_records, "%n record%s came after later ones, as in perf: they were written a round late."},
        {counts->unknown_records, "%n record%s of an unknown kind went only to the raw slots: try a newer perfhost."},
    };
    gaps->recordings = 1;
    gaps->samples = counts->samples - counts->filtered_samples;
    losses_add_gaps(gaps, session->recording->label, &session->recording->view, &counts->throttling);
    for (size_t at = 0; at < LENGTH_OF(records); at++)
        if (records[at].count)
            add_counted(gaps, session, GAP_RECORDS, records[at].pattern, records[at].count);
    add_modules(gaps, session);
    add_stack_gaps(gaps, session);
}

struct sorting {
    const char *label;
    struct gaps *unprinted;
    struct gaps *printed;
};

static void sort_gap(void *context, const char *gap, bool printed)
{
    const struct sorting *sorting = context;
    AUTO_FREE char *pattern = gap_literal(gap);
    gaps_add(printed ? sorting->printed : sorting->unprinted, sorting->label, GAP_OTHER, pattern, NULL);
}

void summarize_account(const struct recording *recording, struct gaps *unprinted, struct gaps *printed)
{
    account_visit(recording->account, sort_gap, &(struct sorting){recording->label, unprinted, printed});
}

const char *explain_no_samples(const struct reader_counts *counts)
{
    if (!counts->samples)
        return "has no samples. Record for longer, or while the event occurs.";
    return counts->samples == counts->filtered_samples ? "has no sample that passes the filters." : NULL;
}
