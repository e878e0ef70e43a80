/* A line on standard error that shows how far a long run has come, when that is a terminal. */
#ifndef PERFHOST_SYSTEM_PROGRESS_H
#define PERFHOST_SYSTEM_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool enabled;
    bool shown;
    uint64_t next_time;
};

struct progress progress_start(bool wanted);
/* It draws only now and then. `total` is 0 when unknown. */
void progress_show(struct progress *progress, uint64_t done, uint64_t total, const char *unit);
void progress_end(struct progress *progress);

#endif
