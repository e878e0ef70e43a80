/* Keeping memory flat: between two intervals, the run forgets what has ended and what nobody holds an id of. */
#ifndef PERFHOST_RUN_FORGETTING_H
#define PERFHOST_RUN_FORGETTING_H

#include "run/run.h"

struct forgetting {
    /* The weight of the tables at which it next pays. */
    size_t next_weight;
    /* PERFHOST_FORGET_ALWAYS is set, to show up a plugin that keeps ids. */
    bool is_always_due;
};

struct forgetting forgetting_new(void);
bool forgetting_is_due(const struct forgetting *forgetting, const struct run *run);
/* Right after the reader's gaps have been restarted. */
void run_forget(struct run *run, struct forgetting *forgetting);

#endif
