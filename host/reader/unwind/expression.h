/* The DWARF expressions that unwind data may hold. */
#ifndef PERFHOST_UNWIND_EXPRESSION_H
#define PERFHOST_UNWIND_EXPRESSION_H

#include "unwind/state.h"

/* Compilers write about ten operations, without loops. */
enum { MAX_EXPRESSION_SIZE = 4096, MAX_EXPRESSION_STEPS = 256, MAX_EXPRESSION_DEPTH = 64 };

/* The value that is left on top of a stack which starts with `*cfa`, or empty if that is NULL. False when the
 * expression is malformed, passes a limit, or needs what `state` lacks. */
bool expression_evaluate(struct bytes expression, struct unwind_state *state, const uint64_t *cfa, uint64_t *value);

#endif
