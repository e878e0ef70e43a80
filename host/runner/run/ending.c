/* Having the plugins write their results or states, and telling the user what those lack. */
#include <errno.h>
#include <inttypes.h>

#include "dlfilter/dlfilter.h"
#include "filter/filter.h"
#include "output/output.h"
#include "run/losses.h"
#include "run/recorded_files.h"
#include "run/run.h"
#include "run/state_file.h"
#include "run/summary.h"
#include "system/messages.h"

struct output *run_save(struct instance *instance)
{
    struct output *usual = instance->output;
    struct output *state = output_to_memory();
    instance_set_output(instance, state);
    instance_save(instance);
    spare_recorded_code(instance->session);
    instance_set_output(instance, usual);
    if (instance->phase != INSTANCE_FAILED)
        return state;
    output_free(state);
    return NULL;
}

static void finish_output(struct instance *instance)
{
    if (instance->phase == INSTANCE_FAILED || instance->session->recording->view.flags & PH_RECORDING_ONE_OF_SEVERAL)
        return;
    output_finish(instance->output);
    instance->output_closed = instance->output->failure == EPIPE;
    if (instance->output->failure && !instance->output_closed) {
        instance->outcome = EXIT_FAILED;
        error_report(output_take_error(instance->output));
    }
}

void run_end_filter(struct run *run)
{
    if (!run_has_results(run))
        return;
    AUTO_FREE char *emptiness = run->session->filter ? filter_end(run->session->filter) : NULL;
    if (emptiness)
        note("%s", emptiness);
    if (run->dlfilter)
        dlfilter_stop(run->dlfilter);
}

static void find_gaps(struct run *run, struct gaps *unprinted, struct gaps *printed)
{
    const struct recording *recording = run->session->recording;
    symbolizer_report_changes(run->session->symbolizer);
    if (run->reader->order)
        summarize_recording(run->session, &run->reader->counts, order_late_records(run->reader->order), unprinted);
    if (run->reader->trace_complaint) {
        AUTO_FREE char *pattern = gap_literal(run->reader->trace_complaint);
        gaps_add(unprinted, recording->label, GAP_OTHER, pattern, NULL);
    }
    summarize_account(recording, unprinted, printed);
    if (run->session->incomplete)
        gaps_add(printed, recording->label, GAP_OTHER, "A plugin noted that its result is incomplete.", NULL);
}

void run_add_gaps(struct run *run, struct gaps *total)
{
    struct gaps gaps = {0};
    find_gaps(run, &gaps, &gaps);
    if (run->error)
        gaps_add(&gaps, run->session->recording->label, GAP_DAMAGE,
                 "Damaged, so only the whole records were used. Copy it again, or record it again.", NULL);
    gaps_merge(total, &gaps);
    gaps_free(&gaps);
}

void run_add_coverage(struct instance *instance, const struct gaps *gaps)
{
    struct toolkit *toolkit = &instance->toolkit;
    struct coverage *side = instance->toolkit.is_merging_base ? &toolkit->base_coverage : &toolkit->coverage;
    side->samples = saturating_add(side->samples, gaps->samples);
    side->missed = saturating_add(side->missed, losses_count(gaps));
}

static void add_own_coverage(struct run *run)
{
    const struct reader_counts *counts = &run->reader->counts;
    struct gaps gaps = {.samples = counts->samples - counts->filtered_samples};
    losses_add_gaps(&gaps, "", &run->session->recording->view, &counts->throttling);
    EACH_INSTANCE(instance, run)
        run_add_coverage(instance, &gaps);
    gaps_free(&gaps);
}

static void write_state(struct run *run, struct instance *instance, const struct result *result, struct bytes payload)
{
    struct gaps gaps = {0};
    gaps_merge(&gaps, &result->from_states);
    gaps_merge(&gaps, &result->from_recordings);
    run_add_gaps(run, &gaps);
    AUTO_FREE char *filters = merged_filters_text(&result->filters, run->settings);
    struct error *error = state_file_write(result->state_file, instance->choice, filters, &gaps, payload);
    if (error)
        instance_fail(instance, error);
    gaps_free(&gaps);
}

void run_end(struct run *run)
{
    if (!run_has_results(run))
        return;
    add_own_coverage(run);
    AUTO_FREE struct output **states = must_allocate(run->instances.count, sizeof(struct output *));
    AUTO_FREE bool *waits = must_allocate(run->instances.count, sizeof *waits);
    for (size_t at = 0; at < run->instances.count; at++) {
        struct instance *instance = run->instances.items[at];
        if (run->results[at].state_file)
            states[at] = run_save(instance);
        else if (!instance->script.run)
            instance_end(instance);
        /* A later plugin may yet read the file that this one would replace. */
        waits[at] = replacement_has_target(&instance->output->replacement);
        if (!waits[at])
            finish_output(instance);
    }
    spare_recorded_code(run->session);
    for (size_t at = 0; at < run->instances.count; at++)
        if (waits[at])
            finish_output(run->instances.items[at]);
    run_end_filter(run);
    /* Only now is the account whole. */
    for (size_t at = 0; at < run->instances.count; at++) {
        if (states[at] && run_has_results(run))
            write_state(run, run->instances.items[at], &run->results[at], output_bytes(states[at]));
        output_free(states[at]);
    }
}

/* Returns whether anything is missing from the results. */
static bool report_own_gaps(struct run *run)
{
    const char *label = run->session->recording->label;
    const char *emptiness = run->reader->read_to_end ? explain_no_samples(&run->reader->counts) : NULL;
    if (emptiness && !run->error && !run->settings->dlfilter)
        note("%s %s", label, emptiness);
    struct gaps unprinted = {0};
    struct gaps printed = {0};
    find_gaps(run, &unprinted, &printed);
    AUTO_FREE char *lines = gaps_describe(&unprinted, false);
    if (lines && !run->settings->defers_gaps)
        note("missing from the results%s%s:%s", run->reader->order ? " of " : "", run->reader->order ? label : "",
             lines);
    const bool any = lines || printed.list.count;
    gaps_free(&unprinted);
    gaps_free(&printed);
    return any;
}

static void report_gaps_of_states(const struct instance *instance, const struct gaps *gaps)
{
    AUTO_FREE char *lines = gaps_describe(gaps, true);
    if (lines)
        note("%s: missing from the merged states, which stand for %" PRIu64 " recording%s:%s", instance->name,
             gaps->recordings, gaps->recordings == 1 ? "" : "s", lines);
}

enum exit_code run_judge_gaps(const struct settings *settings)
{
    return settings->strict ? error_report(error_failed("--strict makes what is missing a failure.")) : EXIT_DONE;
}

enum exit_code run_report(struct run *run)
{
    enum exit_code outcome = EXIT_DONE;
    bool any_result = false;
    bool incomplete = false;
    for (size_t at = 0; at < run->instances.count; at++) {
        const struct instance *instance = run->instances.items[at];
        outcome = worse_exit_code(outcome, instance->outcome);
        const struct gaps *merged = &run->results[at].from_states;
        /* A reader that leaves early wants no notes, but it does not turn a failure into a success. */
        const bool is_judged =
            instance->toolkit.concluding && (run->settings->strict || gaps_exit_code(merged) != EXIT_DONE);
        if (instance->output_closed ? !is_judged : instance->phase == INSTANCE_FAILED)
            continue;
        any_result = true;
        report_gaps_of_states(instance, merged);
        incomplete |= gaps_fail_strict(merged);
        outcome = worse_exit_code(outcome, gaps_exit_code(merged));
    }
    if (any_result && run_has_results(run))
        incomplete |= report_own_gaps(run);
    outcome = worse_exit_code(outcome, error_report(run->error));
    run->error = NULL;
    const struct settings *settings = run->settings;
    return incomplete && !settings->defers_gaps ? worse_exit_code(outcome, run_judge_gaps(settings)) : outcome;
}
