/* A thread between perf's pipe and the reader's. It saves the copy that --keep asks for, and sees to it that sparse
 * events do not wait in perf's buffers, or in the reader, for more to come. */
#ifndef PERFHOST_LIVE_RELAY_H
#define PERFHOST_LIVE_RELAY_H

#include <pthread.h>

#include "output/output.h"

struct relay {
    /* Set these three, which are borrowed. `control` is the socket of perf's --control, and `copy` may be NULL. */
    int from_perf;
    int control;
    struct output *copy;

    /* What the reader reads, and the other end of that pipe. */
    int to_reader[2];
    pthread_t thread;
};

/* False, with errno set, on failure. */
bool relay_start(struct relay *relay);
/* For when the reader is done. With a copy to complete, it waits for perf to end its output. */
void relay_finish(struct relay *relay);

#endif
