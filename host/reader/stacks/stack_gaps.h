/* What the stacks of a result lack, each kind with its cure. */
#ifndef PERFHOST_STACKS_STACK_GAPS_H
#define PERFHOST_STACKS_STACK_GAPS_H

#include "stacks/stacks.h"
#include "unwind/ends.h"

enum { MOST_STACK_GAPS = END_COUNT };

struct stack_gap {
    uint64_t samples;
    /* It goes on from "12 stacks (3.4%) ", and has no full stop. */
    const char *text;
};

/* Returns their number. A limit on frames that the user chose is no gap. */
size_t stacks_find_gaps(struct stacks *stacks, bool limit_was_chosen, struct stack_gap gaps[MOST_STACK_GAPS]);

#endif
