/* The scout serves a plugin that asks about each stack as it comes. When an answer has to be read from debug data, it
 * goes through the call chains ahead, and has workers look up their addresses meanwhile.
 *
 * It places them in the address spaces as they are now. That is only a guess, and a wrong one costs only time. */
#ifndef PERFHOST_STACKS_SCOUT_H
#define PERFHOST_STACKS_SCOUT_H

#include "stacks/window.h"

struct scout;

/* NULL when there is no CPU for a worker. */
struct scout *scout_new(struct frames *frames, struct background *background, struct window_feed feed);
/* Call it while the order is open. `scout` may be NULL. */
void scout_free(struct scout *scout);

#endif
