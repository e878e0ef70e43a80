/* A process between perf's pipe and the reader's. It sees to it that sparse events do not wait in perf's buffers, or in
 * the reader, for more to come. It also saves the copy that --keep asks for, even if perfhost crashes or is killed. */
#ifndef PERFHOST_LIVE_RECORDER_RELAY_H
#define PERFHOST_LIVE_RECORDER_RELAY_H

#include <time.h>

#include "live/recorder/supervisor.h"
#include "output/output.h"

/* The comm of the process. A system-wide run leaves out its system calls, so no other program should have it. */
#define RELAY_NAME "perf.relay"

struct relay {
    /* Set these. The first three are borrowed. `control` is the socket of perf's --control, and `copy` may be
     * NULL. */
    const struct supervisor *supervisor;
    int control;
    struct output *copy;
    /* A moment before the command started. */
    struct timespec start;
    /* Whether to tell the reader how far the time has come while perf has nothing to write. */
    bool tells_time;
    /* The record of perf's whole command line. */
    struct bytes command_line;

    /* What the reader reads. */
    int to_reader;
    pid_t pid;
    int socket;
};

/* False, with errno set, on failure. */
bool relay_start(struct relay *relay);
/* For when the reader is done. With a copy to complete, it waits for perf to end its output. */
void relay_finish(struct relay *relay);
/* For a process that is about to end: waits some seconds for the copy, and says whether it is in place. Safe in a
 * signal handler. */
bool relay_abandon(const struct relay *relay);

#endif
