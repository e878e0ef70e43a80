#include "run/sequence.h"

#include "filter/filter.h"
#include "output/output.h"
#include "system/messages.h"

/* For a recording that failed after the plugins had written some of it. That cannot be taken back: a stream goes on
 * with the other recordings, but no file is put in place with it. */
static bool can_go_on_after_part(const struct run *run, const char *path)
{
    EACH_INSTANCE(instance, run) {
        if (!instance->output->replacement.target && !instance->output->side_file)
            continue;
        note("%s is not written, since it would hold a part of %s.\nRun again without that recording, or on a copy.",
             instance->output->label, path);
        return false;
    }
    note("the output holds a part of %s, which cannot be trusted.", path);
    return true;
}

enum exit_code run_in_sequence(const struct settings *settings, struct binary_cache *binary_cache,
                               const string_list *recordings, struct output **outputs, struct verdict *verdicts)
{
    enum exit_code outcome = EXIT_DONE;
    size_t used = 0;
    bool has_failed = false;
    for (size_t at = 0; at < recordings->count && !has_failed; at++) {
        struct run *run = run_new(settings, binary_cache, recordings->items[at], outputs);
        run->verdicts = verdicts;
        run->session->recording->view.flags |= PH_RECORDING_ONE_OF_SEVERAL;
        if (run_configure(run)) {
            run_read(run, (struct read_options){.descriptor = -1, .alone = true});
            if (at + 1 == recordings->count && run->reader->read_to_end)
                filter_account(run->session);
            run_end(run);
            used += run_has_results(run);
        }
        for (size_t plugin = 0; !run_has_results(run) && plugin < settings->plugins.count; plugin++)
            gaps_add_left_out(&verdicts[plugin].gaps, recordings->items[at], 1);
        EACH_INSTANCE(instance, run)
            has_failed |= instance->phase == INSTANCE_FAILED;
        if (!run_has_results(run) && run->reader->counts.samples && !has_failed)
            has_failed = !can_go_on_after_part(run, recordings->items[at]);
        outcome = worse_exit_code(outcome, run_close(run));
    }
    for (size_t at = 0; used && !has_failed && at < settings->plugins.count; at++) {
        output_finish(outputs[at]);
        outcome = worse_exit_code(outcome, error_report(output_take_error(outputs[at])));
    }
    for (size_t at = 0; has_failed && at < settings->plugins.count; at++)
        verdicts[at].has_result = false;
    if (used && !has_failed && used < recordings->count)
        note("%zu of %zu recordings could not be used; the result has the rest.", recordings->count - used,
             recordings->count);
    return outcome;
}
