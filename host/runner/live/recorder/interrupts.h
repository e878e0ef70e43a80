/* Ctrl-C, SIGTERM and a hang-up during a live run. They end the recording, and not this process. */
#ifndef PERFHOST_LIVE_RECORDER_INTERRUPTS_H
#define PERFHOST_LIVE_RECORDER_INTERRUPTS_H

#include <stdbool.h>

/* A hang-up that is ignored, as under nohup, stays so. */
void interrupts_catch(void);
/* Passes each on to the supervisor with that socket, as well as one that has come already; with -1, to none. */
void interrupts_forward(int socket);
bool interrupts_came(void);
/* Hang-ups stay caught: a terminal that closes sends several, and the results are still to be written. */
void interrupts_release(void);

#endif
