/* Having the plugins write their results or states, and telling the user what those lack. */
#include <errno.h>
#include <inttypes.h>

#include "delivery/findings.h"
#include "dlfilter/dlfilter.h"
#include "filter/filter.h"
#include "gaps/wording.h"
#include "output/output.h"
#include "run/recorded_files.h"
#include "run/run.h"
#include "run/state_file.h"
#include "session/circumstances.h"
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
    if (instance->phase == INSTANCE_FAILED || instance->session->recording->view.flags & PH_RECORDING_ONE_OF_SEVERAL ||
        instance->toolkit.interval.is_followed_in_output)
        return;
    output_finish(instance->output);
    instance->output_closed = instance->output->failure == EPIPE;
    if (instance->output->failure && !instance->output_closed) {
        instance->outcome = EXIT_FAILED;
        error_report(output_take_error(instance->output));
    }
    if (instance->output->failure && instance->toolkit.interval.has_next)
        instance->phase = INSTANCE_FAILED;
}

void run_end_filter(struct run *run)
{
    if (!run_has_results(run))
        return;
    if (run->session->filter)
        filter_end(run->session->filter);
    if (run->dlfilter)
        dlfilter_stop(run->dlfilter);
}

const struct gaps *run_find_gaps(struct run *run)
{
    if (run->has_found_gaps)
        return &run->gaps;
    const struct settings *settings = run->settings;
    if (run->error)
        account_report(run->session->recording->account, &(struct gap){GAP_DAMAGED});
    reader_find_gaps(run->reader, (settings->keep ? IS_KEPT : 0) | (settings->dlfilter ? FILTERS_BY_NAME : 0),
                     &run->gaps);
    run->has_found_gaps = true;
    return &run->gaps;
}

/* Plugins share the names and the stacks, so what one of them finds missing need not concern another. */
static uint32_t aspects_asked_for(const struct run *run, const struct instance *instance)
{
    return run->instances.count == 1 || instance->choice->plugin->descriptor.flags & PROFILE_FLAGS
               ? ASPECT_NAMES | ASPECT_STACKS
               : instance->services.aspects;
}

/* A state keeps the gaps of the hidden aspects too, since the run that merges it may show those. */
static uint32_t aspects_shown(const struct instance *instance)
{
    return ALL_ASPECTS & ~instance->toolkit.hidden_aspects;
}

static void add_own_gaps(struct run *run, const struct instance *instance, uint32_t aspects, struct gaps *total)
{
    const struct gaps *of_plugin = &instance->toolkit.gaps;
    struct gaps gaps = {0};
    gaps_merge(&gaps, run_find_gaps(run), aspects & (aspects_asked_for(run, instance) | ASPECT_ONE_RECORDING));
    const uint32_t circumstances = circumstances_of(run->session);
    for (size_t at = 0; at < of_plugin->list.count; at++) {
        struct gap gap = of_plugin->list.items[at];
        gap.circumstances |= circumstances;
        gaps_add_of(&gaps, run->session->recording->label, gap);
    }
    gaps_merge(total, &gaps, ALL_ASPECTS);
    gaps_free(&gaps);
}

void run_add_gaps(struct run *run, const struct instance *instance, struct gaps *total)
{
    add_own_gaps(run, instance, ALL_ASPECTS & ~ASPECT_ONE_RECORDING, total);
}

char *run_describe_merged_gaps(const struct run *run)
{
    struct gaps all = {0};
    for (size_t at = 0; at < run->instances.count; at++) {
        struct gaps shown = {0};
        gaps_merge(&shown, &run->results[at].from_recordings, aspects_shown(run->instances.items[at]));
        gaps_unite(&all, &shown);
        gaps_free(&shown);
    }
    char *lines = gaps_describe(&all, true, run->settings);
    gaps_free(&all);
    return lines;
}

void run_add_coverage(struct instance *instance, const struct gaps *gaps)
{
    struct toolkit *toolkit = &instance->toolkit;
    struct coverage *side = instance->toolkit.is_merging_base ? &toolkit->base_coverage : &toolkit->coverage;
    side->samples = saturating_add(side->samples, gaps->samples);
    side->missed = saturating_add(side->missed, gaps_missed_samples(gaps));
}

static void add_own_coverage(struct run *run)
{
    struct gaps gaps = {0};
    reader_find_losses(run->reader, &gaps);
    const struct coverage so_far = {gaps.samples, gaps_missed_samples(&gaps)};
    EACH_INSTANCE(instance, run) {
        struct coverage *own = &instance->toolkit.coverage;
        own->samples = saturating_add(own->samples, so_far.samples - run->covered.samples);
        own->missed = saturating_add(own->missed, so_far.missed - MIN(so_far.missed, run->covered.missed));
    }
    run->covered = so_far;
    gaps_free(&gaps);
}

static void write_state(struct run *run, struct instance *instance, const struct result *result, struct bytes payload)
{
    struct gaps gaps = {0};
    gaps_merge(&gaps, &result->from_states, ALL_ASPECTS);
    gaps_merge(&gaps, &result->from_recordings, ALL_ASPECTS);
    run_add_gaps(run, instance, &gaps);
    AUTO_FREE char *filters = merged_filters_text(&result->filters, run->settings);
    struct error *error = state_file_write(result->state_file, instance->choice, filters, &gaps, payload);
    if (error)
        instance_fail(instance, error);
    gaps_free(&gaps);
}

/* Its callback has written this interval's result. */
static bool lives_on(const struct instance *instance)
{
    return instance->toolkit.interval.has_next && lives_through_intervals(instance->settings, instance->choice);
}

static void write_results(struct run *run, bool is_last)
{
    add_own_coverage(run);
    AUTO_FREE struct output **states = must_allocate(run->instances.count, sizeof(struct output *));
    AUTO_FREE bool *waits = must_allocate(run->instances.count, sizeof *waits);
    bool any_waits = false;
    for (size_t at = 0; at < run->instances.count; at++) {
        struct instance *instance = run->instances.items[at];
        if (run->results[at].is_complete || (instance->phase == INSTANCE_FAILED && !is_last))
            continue;
        if (run->results[at].state_file)
            states[at] = run_save(instance);
        else if (!instance->script.run && !lives_on(instance))
            instance_end(instance);
        /* A later plugin may yet read the file that this one would replace. */
        waits[at] =
            !instance->toolkit.interval.is_followed_in_output && replacement_has_target(&instance->output->replacement);
        any_waits |= waits[at];
        if (!waits[at])
            finish_output(instance);
    }
    if (is_last || any_waits)
        spare_recorded_code(run->session);
    for (size_t at = 0; at < run->instances.count; at++)
        if (waits[at])
            finish_output(run->instances.items[at]);
    if (is_last)
        run_end_filter(run);
    /* Only now is the account whole. */
    for (size_t at = 0; at < run->instances.count; at++) {
        if (states[at] && run_has_results(run))
            write_state(run, run->instances.items[at], &run->results[at], output_bytes(states[at]));
        output_free(states[at]);
    }
}

void run_write_results(struct run *run)
{
    write_results(run, false);
}

void run_end(struct run *run)
{
    if (run_has_results(run))
        write_results(run, true);
}

static void tell_of_emptiness(const struct run *run, const struct gaps *gaps)
{
    for (size_t at = 0; at < gaps->list.count; at++) {
        if (gaps->list.items[at].cause != GAP_NOTHING_KEPT)
            continue;
        AUTO_FREE char *line = gap_line(gaps, &gaps->list.items[at]);
        note("%s", line);
    }
    const struct reader_counts *counts = &run->reader->counts;
    if (!run->reader->read_to_end || run->error || run->settings->dlfilter)
        return;
    if (!counts->samples)
        note("%s has no samples. Record for longer, or while the event occurs.", run->session->recording->label);
    else if (counts->samples == counts->filtered_samples)
        note("%s has no sample that passes the filters.", run->session->recording->label);
}

static void tell_of_own_gaps(const struct run *run, const struct gaps *gaps)
{
    tell_of_emptiness(run, gaps);
    const bool has_recording = run->reader->order;
    AUTO_FREE char *lines = run->settings->defers_gaps ? NULL : gaps_describe(gaps, false, run->settings);
    if (lines)
        note("missing from the results%s%s:%s", has_recording ? " of " : "",
             has_recording ? run->session->recording->label : "", lines);
}

static void tell_of_gaps_of_states(const struct instance *instance, const struct gaps *gaps)
{
    AUTO_FREE char *lines = gaps_describe(gaps, true, instance->settings);
    if (lines)
        note("%s: missing from the merged states, which stand for %" PRIu64 " recording%s:%s", instance->name,
             gaps->recordings, gaps->recordings == 1 ? "" : "s", lines);
}

/* Tells of the gaps of one plugin's states, and adds those of the run's own recording to `own`. Returns why --strict
 * fails its result, or NULL. */
static struct error *review_result(struct run *run, size_t plugin, struct gaps *own)
{
    const struct instance *instance = run->instances.items[plugin];
    const uint32_t aspects = aspects_shown(instance);
    struct gaps all = {0};
    gaps_merge(&all, &run->results[plugin].from_states, aspects);
    tell_of_gaps_of_states(instance, &all);
    gaps_merge(&all, &run->results[plugin].from_recordings, aspects);
    if (run_has_results(run)) {
        struct gaps its_own = {0};
        add_own_gaps(run, instance, aspects, &its_own);
        gaps_unite(own, &its_own);
        gaps_merge(&all, &its_own, aspects);
        gaps_free(&its_own);
    }
    struct error *failure = NULL;
    if (run->verdicts && run_has_results(run)) {
        run->verdicts[plugin].has_result = true;
        gaps_merge(&run->verdicts[plugin].gaps, &all, aspects);
        failure = gaps_judge(&all, run->settings);
    }
    gaps_free(&all);
    return failure;
}

enum exit_code run_report(struct run *run)
{
    enum exit_code outcome = EXIT_DONE;
    bool any_result = false;
    struct gaps own = {0};
    struct error *first_failure = NULL;
    for (size_t at = 0; at < run->instances.count; at++) {
        const struct instance *instance = run->instances.items[at];
        outcome = worse_exit_code(outcome, instance->outcome);
        const enum exit_code of_states = gaps_exit_code(&run->results[at].from_states);
        /* A reader that leaves early wants no notes, but it does not turn a failure into a success. */
        const bool is_judged = (instance->toolkit.concluding || instance->toolkit.interval.has_next) &&
                               (run->settings->strict || run->settings->gaps_file || of_states != EXIT_DONE);
        if (instance->output_closed ? !is_judged : instance->phase == INSTANCE_FAILED)
            continue;
        any_result = true;
        struct error *failure = review_result(run, at, &own);
        if (first_failure)
            error_free(failure);
        else
            first_failure = failure;
        outcome = worse_exit_code(outcome, of_states);
    }
    if (any_result && run_has_results(run))
        tell_of_own_gaps(run, &own);
    gaps_free(&own);
    outcome = worse_exit_code(outcome, error_report(run->error));
    run->error = NULL;
    return worse_exit_code(outcome, error_report(first_failure));
}
