/* The window: workers unwind the samples ahead of the one being delivered, and start the look-ups for their frames.
 *
 * It opens once stacks have been asked for, and prepares samples like those that were asked about. A worker unwinds
 * against a snapshot of the address space, and its chain is taken if the space still has that generation. The reader's
 * thread never waits for a chain: it unwinds whatever is not ready. So no answer depends on the workers. */
#ifndef PERFHOST_STACKS_WINDOW_H
#define PERFHOST_STACKS_WINDOW_H

#include "order/order.h"
#include "stacks/stacks.h"
#include "util/os/background.h"

/* Where delivery stands. The window borrows all of it. */
struct window_feed {
    struct order *order;
    /* What order_next gave last. */
    const struct span *span;
    /* The first of its records that has not been taken. */
    const record_header *const *next;
    /* From this time on, samples may meet JIT code that the machine does not have yet. */
    const uint64_t *next_jit_time;
};

struct window;

/* From now on the table takes its chains from the window. NULL when there is no CPU for a worker. */
struct window *window_new(struct stacks *stacks, struct background *background, struct window_feed feed);
/* Call it while the order is open. `window` may be NULL. */
void window_free(struct window *window);

#endif
