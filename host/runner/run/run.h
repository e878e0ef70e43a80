/* The life of the chosen plugins over one recording, or over none. */
#ifndef PERFHOST_RUN_RUN_H
#define PERFHOST_RUN_RUN_H

#include "delivery/reader.h"
#include "plugin/subscribers.h"
#include "run/gap_file.h"
#include "run/gap_summary.h"
#include "run/state_filters.h"
#include "system/messages.h"

/* What a run keeps for each plugin, besides its instance. */
struct result {
    /* With --save-state, the borrowed output for the state; otherwise NULL. */
    struct output *state_file;
    /* The gaps of what the plugin has merged. Those of recordings were printed as each was read. */
    struct gaps from_recordings;
    struct gaps from_states;
    struct merged_filters filters;
    /* The plugin stopped in an earlier interval, and has written its last result. */
    bool is_complete;
};

struct run {
    const struct settings *settings;
    ph_recording_reader *reader;
    /* The reader's. */
    struct session *session;
    /* One for each of the settings' plugins. */
    ARRAY(struct instance *) instances;
    struct result *results;
    /* One for each plugin, borrowed. NULL for a part of a larger run, which --strict judges as a whole. */
    struct verdict *verdicts;
    /* Those of its own recording, once `has_found_gaps`. */
    struct gaps gaps;
    bool has_found_gaps;
    /* How much of those the plugins have had as their coverage. */
    struct coverage covered;
    /* NULL unless a recording is being read with --interval. */
    struct intervals *intervals;
    /* Called, unless it is NULL, before the session forgets modules and frames between two intervals. */
    void (*before_forgetting)(void *context, struct session *session);
    void *forgetting_context;
    struct dlfilter *dlfilter;
    struct subscribers subscribers;
    /* What went wrong with the recording. Unless it is mere damage, the plugins have no result. */
    struct error *error;
};

#define EACH_INSTANCE(instance, run)                                    \
    for (struct instance **next_ = (run)->instances.items, *(instance); \
         next_ < (run)->instances.items + (run)->instances.count && ((instance) = *next_); next_++)

/* `outputs` has one for each plugin, and is borrowed. */
struct run *run_new(const struct settings *settings, struct binary_cache *binary_cache, const char *path,
                    struct output **outputs);
/* Reports what is still to be told, frees the run, and returns its outcome. */
enum exit_code run_close(struct run *run);

/* False when there is no point in going on. */
bool run_configure(struct run *run);

struct read_options {
    /* A pipe from a live perf, or -1 to open the path. */
    int descriptor;
    /* Whether it is the only recording being read, and so may use a second thread and show its progress. */
    bool alone;
    /* It is a live run that attaches to tasks, or records the whole system. */
    bool watches_others;
    /* What messages call a live recording, or NULL. */
    const char *label;
    /* Called, unless it is NULL, once the events are known and before any filter or plugin begins. */
    struct error *(*opened)(void *context, struct session *session);
    void *context;
};

/* Opens the recording and begins the plugins, or sets `error`. */
void run_begin(struct run *run, struct read_options options);
/* Does that, and delivers every record. */
void run_read(struct run *run, struct read_options options);

static inline bool run_has_results(const struct run *run)
{
    return !run->error || run->error->kind == ERROR_DAMAGED;
}

/* Leaves the plugins without a result, for a reason that is told elsewhere. */
static inline void run_give_up(struct run *run)
{
    EACH_INSTANCE(instance, run)
        instance->phase = INSTANCE_FAILED;
}

/* What a plugin's `save` writes, as a memory output for the caller to free; NULL when it failed. */
struct output *run_save(struct instance *instance);
/* Has each plugin write its result, or with --save-state its state, and finishes their outputs. */
void run_end(struct run *run);
/* The part of that which is for the filters. */
void run_end_filter(struct run *run);
/* Adds what one plugin's part of a larger result lacks from the run's own recording. Call it after the last look-up. */
void run_add_gaps(struct run *run, const struct instance *instance, struct gaps *total);
/* The lines on what the merged recordings lack, or NULL. The caller frees them. */
char *run_describe_merged_gaps(const struct run *run);

/* For the parts of a run. */
/* Begins a configured plugin, and subscribes it. */
void run_begin_plugin(struct run *run, struct instance *instance);
/* As run_end, for an interval that is not the last. An output that goes on is not finished. */
void run_write_results(struct run *run);
/* Those of the run's own recording. */
const struct gaps *run_find_gaps(struct run *run);
/* Counts the samples and the losses of an account for the side that is being merged. */
void run_add_coverage(struct instance *instance, const struct gaps *gaps);
void run_flush_outputs(struct run *run);
enum exit_code run_report(struct run *run);

#endif
