/* A copy of this process that writes to it through a pipe, and talks with it through a socket. */
#ifndef PERFHOST_LIVE_RECORDER_FORKED_PROCESS_H
#define PERFHOST_LIVE_RECORDER_FORKED_PROCESS_H

#include <signal.h>
#include <stdbool.h>

/* Each process has only its own ends. */
struct forked_process {
    /* 0 in the child. */
    pid_t pid;
    int socket;
    int pipe;
    /* The signals that the parent blocks. The child starts with all of them blocked. */
    sigset_t mask;
};

/* False, with errno set, on failure. */
bool fork_with_channels(struct forked_process *child);

#endif
