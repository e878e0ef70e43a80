#include "run/run.h"

#include "dlfilter/dlfilter.h"
#include "output/output.h"
#include "run/intervals.h"
#include "system/messages.h"

struct run *run_new(const struct settings *settings, struct binary_cache *binary_cache, const char *path,
                    struct output **outputs)
{
    struct run *run = NEW(struct run);
    run->settings = settings;
    run->reader = reader_new(&settings->reading, binary_cache, path);
    run->session = run->reader->session;
    if (is_live(settings))
        run->session->recording->view.flags |= PH_RECORDING_LIVE;
    if (settings->interval)
        run->session->recording->view.flags |= PH_RECORDING_IN_INTERVALS;
    run->results = must_allocate(settings->plugins.count, sizeof *run->results);
    for (size_t at = 0; at < settings->plugins.count; at++)
        *ARRAY_PUSH(&run->instances) = instance_new(settings, run->session, &settings->plugins.items[at], outputs[at]);
    return run;
}

bool run_configure(struct run *run)
{
    bool any_left = false;
    EACH_INSTANCE(instance, run) {
        instance_configure(instance);
        if (instance->outcome == EXIT_USAGE)
            return false;
        any_left |= instance->phase != INSTANCE_FAILED;
    }
    return any_left;
}

void run_flush_outputs(struct run *run)
{
    EACH_INSTANCE(instance, run) {
        if (!instance->output->replacement.target)
            output_flush(instance->output);
    }
}

enum exit_code run_close(struct run *run)
{
    run_flush_outputs(run);
    if (run->intervals)
        intervals_sum_up(run);
    const enum exit_code outcome = run_report(run);
    for (size_t at = 0; at < run->instances.count; at++) {
        gaps_free(&run->instances.items[at]->toolkit.gaps);
        instance_free(run->instances.items[at]);
        gaps_free(&run->results[at].from_recordings);
        gaps_free(&run->results[at].from_states);
        words_free(&run->results[at].filters.common);
    }
    intervals_free(run->intervals);
    gaps_free(&run->gaps);
    guard.recording = NULL;
    subscribers_free(&run->subscribers);
    dlfilter_close(run->dlfilter);
    reader_free(run->reader);
    free(run->instances.items);
    free(run->results);
    free(run);
    return outcome;
}
