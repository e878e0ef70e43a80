/* What the stacks of a result lack. */
#ifndef PERFHOST_STACKS_STACK_GAPS_H
#define PERFHOST_STACKS_STACK_GAPS_H

#include "gaps/gaps.h"
#include "stacks/stacks.h"

/* A limit on frames that the user chose is no gap. */
void stacks_find_gaps(struct stacks *stacks, bool limit_was_chosen, bool is_early_part, struct gaps *gaps);
/* After that: the samples so far count no more. */
void stacks_restart_gaps(struct stacks *stacks);

#endif
