/* A process between perfhost and perf, which sees to it that neither perf nor anything below it is left running,
 * even when perfhost is killed. */
#ifndef PERFHOST_LIVE_RECORDER_SUPERVISOR_H
#define PERFHOST_LIVE_RECORDER_SUPERVISOR_H

#include <sys/types.h>

#include "util/words.h"

/* The comm of the process. */
#define SUPERVISOR_NAME "perf.supervisor"

/* How long a process gets to end by itself before it is killed. */
enum { GRACE_SECONDS = 2 };

struct supervisor {
    pid_t pid;
    int socket;
    /* The read end of the program's standard output. */
    int output;
};

/* All is borrowed. */
struct launch {
    const word_list *command;
    /* A descriptor that the program gets too, or -1. */
    int inherited;
    bool without_input;
    /* The nanoseconds from its beginning until the program is stopped, or 0. */
    uint64_t duration;
    /* Whether its priority is raised at its beginning, when it has started its own command already. */
    bool is_urgent;
};

struct program_end {
    /* A wait status. */
    int status;
    /* The errno that kept it from starting, or 0. */
    int start_error;
    /* Whether it was interrupted or abandoned. */
    bool stopped;
    /* Whether a hang-up ended it, and so perhaps in the middle of its output. */
    bool hung_up;
    /* Whether it was stopped because its duration was over. */
    bool timed_out;
};

enum supervisor_request {
    /* Each has the program finish its output and end. Only the second overrules an earlier hang-up. */
    REQUEST_STOP,
    REQUEST_INTERRUPT,
    /* The program's descendants get SIGHUP, and those that outlive it are left alone. */
    REQUEST_HANG_UP,
};

/* False, with errno set, on failure. */
bool supervisor_start(struct supervisor *supervisor, const struct launch *launch);
/* Says that the program's preparations are over. It needs no socket, so the relay can call it. */
void supervisor_tell_beginning(const struct supervisor *supervisor);
/* Safe in a signal handler. */
void supervisor_ask(int socket, enum supervisor_request request);
bool supervisor_has_output_open(const struct supervisor *supervisor);
/* Stops the program unless it has closed its output, and waits until all is over. */
struct program_end supervisor_finish(struct supervisor *supervisor);

/* As they are under nohup. */
bool hang_ups_are_ignored(void);

#endif
