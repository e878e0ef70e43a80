#include "run/summary.h"

#include <inttypes.h>

#include "stacks/stack_gaps.h"

enum { MODULES_NAMED = 5 };

struct troubled_module {
    const char *name;
    const char *complaint;
    uint64_t samples;
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void add_share(char **text, uint64_t part, uint64_t whole)
{
    const double percent = 100.0 * (double)part / (double)MAX(whole, MAX(part, 1));
    if (percent < 0.1)
        append_format(text, "under 0.1%%");
    else
        append_format(text, "%.1f%%", percent);
}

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

static int most_samples_first(const void *left, const void *right)
{
    const struct troubled_module *a = left;
    const struct troubled_module *b = right;
    return a->samples != b->samples ? (a->samples < b->samples) - (a->samples > b->samples) : strcmp(a->name, b->name);
}

static void add_modules(char **text, struct session *session, uint64_t samples)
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
    ARRAY(struct troubled_module) troubled = {0};
    for (ph_module_id id = 1; id < modules->by_id.count; id++)
        if (complaints[id])
            *ARRAY_PUSH(&troubled) =
                (struct troubled_module){modules->by_id.items[id]->view.name, complaints[id], by_module[id]};
    if (troubled.count)
        qsort(troubled.items, troubled.count, sizeof *troubled.items, most_samples_first);
    for (size_t at = 0; at < MIN(troubled.count, MODULES_NAMED); at++) {
        append_format(text, "\n%s, in ", troubled.items[at].name);
        add_share(text, troubled.items[at].samples, samples);
        append_format(text, " of the samples: %s", troubled.items[at].complaint);
    }
    if (troubled.count > MODULES_NAMED)
        append_format(text, "\n%zu more module%s, with fewer samples, lacked symbols.", troubled.count - MODULES_NAMED,
                      plural(troubled.count - MODULES_NAMED));
    free(troubled.items);
}

static void add_stack_gaps(char **text, const struct session *session, uint64_t samples)
{
    struct stack_gap gaps[MOST_STACK_GAPS];
    const size_t count = stacks_find_gaps(session->stacks, session->settings->max_stack, gaps);
    for (size_t at = 0; at < count; at++) {
        append_format(text, "\n%" PRIu64 " stack%s (", gaps[at].samples, plural(gaps[at].samples));
        add_share(text, gaps[at].samples, samples);
        append_format(text, ") %s.", gaps[at].text);
    }
}

static void add_losses(char **text, const ph_recording *recording)
{
    if (!recording->lost_chunks && !recording->lost_samples)
        return;
    append_format(text, "\nLost while recording:");
    if (recording->lost_chunks)
        append_format(text, " %" PRIu64 " record%s in %" PRIu64 " chunk%s%s", recording->lost_records,
                      plural(recording->lost_records), recording->lost_chunks, plural(recording->lost_chunks),
                      recording->lost_samples ? ";" : "");
    if (recording->lost_samples)
        append_format(text, " %" PRIu64 " sample%s", recording->lost_samples, plural(recording->lost_samples));
    append_format(text, ". Record with a larger buffer (-m) or a lower rate (-F).");
}

char *summarize_gaps(struct session *session, const struct tally *tally, uint64_t late_records)
{
    const uint64_t samples = tally->samples - tally->filtered_samples;
    char *text = NULL;
    add_losses(&text, &session->recording->view);
    if (late_records)
        append_format(&text,
                      "\n%" PRIu64 " record%s came after later ones, as in perf: they were written a round late.",
                      late_records, plural(late_records));
    if (tally->unknown_records)
        append_format(&text,
                      "\n%" PRIu64 " record%s of an unknown kind went only to the raw slots: try a newer perfhost.",
                      tally->unknown_records, plural(tally->unknown_records));
    add_modules(&text, session, samples);
    add_stack_gaps(&text, session, samples);
    account_append_to(session->recording->account, &text);
    return text;
}

const char *explain_no_samples(const struct tally *tally)
{
    if (!tally->samples)
        return "has no samples. Record for longer, or at a higher rate (-F).";
    return tally->samples == tally->filtered_samples ? "has no sample that passes the filters." : NULL;
}
