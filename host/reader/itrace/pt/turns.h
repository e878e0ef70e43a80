/* Whose turn is next among the buffers of a trace: a binary heap, earliest first. */
#ifndef PERFHOST_ITRACE_PT_TURNS_H
#define PERFHOST_ITRACE_PT_TURNS_H

#include "itrace/pt/setup.h"

struct turn {
    uint64_t time;
    struct track *track;
};

typedef ARRAY(struct turn) turn_heap;

void turns_add(turn_heap *turns, struct turn turn);
/* There must be one. */
struct track *turns_take_first(turn_heap *turns);

#endif
