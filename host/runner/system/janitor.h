/* A process that cleans up after this one, however this one ends: SIGKILL included. */
#ifndef PERFHOST_SYSTEM_JANITOR_H
#define PERFHOST_SYSTEM_JANITOR_H

#include <stdbool.h>
#include <sys/types.h>

/* Zero is none. */
struct janitor {
    pid_t pid;
    int lifeline;
};

/* `clean` gets a copy of memory as it is now, and may call only what is safe in a signal handler. Sets errno on
 * failure. */
bool janitor_start(struct janitor *janitor, void (*clean)(const void *argument), const void *argument);
/* Has it clean up now, and waits for that. */
void janitor_finish(struct janitor *janitor);

#endif
