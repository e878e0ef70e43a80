/* A live run: `perf record` as a child, writing its recording to a pipe. */
#ifndef PERFHOST_LIVE_LIVE_H
#define PERFHOST_LIVE_LIVE_H

#include "run/run.h"

enum live_ending {
    /* The command succeeded, the time was up, or the plugins wanted no more. */
    LIVE_WHOLE,
    LIVE_COMMAND_FAILED,
    /* By a signal, or by the end of what --pid names. Without a reader, the run has an error that says so. */
    LIVE_INTERRUPTED,
    /* The run, or a plugin of it, has the error. */
    LIVE_NOT_RECORDED,
};

struct live_options {
    /* What messages call the recording, or NULL. */
    const char *label;
    /* The command reads /dev/null. */
    bool without_input;
};

/* Records what the settings name with what the configured plugins asked for, and reads the recording as run_read does.
 * The caller catches the interrupts. */
enum live_ending live_read(struct run *run, struct binary_cache *binary_cache, struct live_options options);

MUST_USE struct error *live_check_program(const char *program);

/* Whether the recording is one side of a comparison, in which a command that ended early would pass for a fast one. */
bool live_compares(const struct settings *settings);

#endif
