/* Gaps in a saved state. docs/fleet.md gives the format. */
#ifndef PERFHOST_RUN_GAP_STATE_H
#define PERFHOST_RUN_GAP_STATE_H

#include "gaps/gaps.h"
#include "output/output.h"

void gaps_write(const struct gaps *gaps, struct output *output);
/* These fill the empty `gaps`. The cursor has overrun if the bytes were no such thing. */
void gaps_read(struct gaps *gaps, struct cursor *in);
void gaps_read_of_1_1(struct gaps *gaps, struct cursor *in);

#endif
