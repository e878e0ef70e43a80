/* The life of the chosen plugins over one recording, or over none. */
#ifndef PERFHOST_RUN_RUN_H
#define PERFHOST_RUN_RUN_H

#include "run/dispatch.h"

struct run {
    struct session *session;
    /* One for each of the settings' plugins. */
    ARRAY(struct instance *) instances;
    struct filter *filter;
    struct reader *reader;
    struct dispatcher dispatcher;
    bool read_to_end;
    /* What the trace decoder had to say, or NULL. */
    char *trace_complaint;
    /* What went wrong with the recording. Unless it is mere damage, the plugins have no result. */
    struct error *error;
};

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
};

/* Opens the recording, begins the plugins and delivers every record. */
void run_read(struct run *run, struct read_options options);

static inline bool run_has_results(const struct run *run)
{
    return !run->error || run->error->code == EXIT_DAMAGED;
}

/* What a plugin's `save` writes, as a memory output for the caller to free; NULL when it failed. */
struct output *run_save(struct instance *instance);
/* Has each plugin write its result, or with --save-state its state, and finishes their outputs. */
void run_end(struct run *run);
/* The part of that which is for the filters. */
void run_end_filter(struct run *run);

#endif
