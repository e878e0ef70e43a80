/* A command that is held before its exec until its counters are open, and waiting for the counting to be over. */
#ifndef PERFHOST_EXAMPLES_COUNTING_CHILD_H
#define PERFHOST_EXAMPLES_COUNTING_CHILD_H

#include <signal.h>
#include <sys/types.h>

#include <perfhost/plugin.h>

struct child {
    /* 0 when there is none, or it has been waited for. */
    pid_t pid;
    /* A socket on which it waits for a byte, and answers with the errno of a failed exec. */
    int channel;
    /* As waitpid gives it. */
    int status;
};

/* Blocks the signals that the waiting functions take. `*before` gets the mask to restore. */
void hold_signals(sigset_t *before);
/* Returns whether SIGINT or SIGTERM came since the last wait. */
bool release_signals(const sigset_t *before);

/* These return 0 or an errno. */
int child_prepare(struct child *child, const char *const *command, const sigset_t *mask);
int child_start(struct child *child);

/* Passes SIGINT and SIGTERM on to it. Returns whether one came. */
bool child_wait(struct child *child);
/* Ends one that was never started. */
void child_abandon(struct child *child);

/* Returns at SIGINT or SIGTERM, or when `count` is not 0 and all those processes or threads have ended. */
void wait_for_others(const int32_t *ids, size_t count);

#endif
