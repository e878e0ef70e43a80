/* Forgetting stacks, frames and symbols, and the names of JIT code that has changed. */
#ifndef PERFHOST_STACKS_FORGETTING_H
#define PERFHOST_STACKS_FORGETTING_H

#include "stacks/stacks.h"

/* How many stacks, frames and symbols there are. */
size_t stacks_entries(const struct stacks *stacks);

/* Keeps what has a key of `kept` for its id, and marks the modules of that. It also keeps the frames that have been in
 * use in a marked file, whose look-ups cost most. Nothing stays at its address. */
void stacks_forget(struct stacks *stacks, const struct number_map *kept, bool *module_marks);

/* Has the frames in each perf map that has changed looked up again. Returns whether there was one. */
bool frames_refresh_names(struct frames *frames);
/* Whether that may yet rename a frame. */
bool frames_may_be_renamed(const struct frames *frames);

#endif
