/* The DWARF expressions that unwind data may hold. */
#ifndef PERFHOST_UNWIND_EXPRESSION_H
#define PERFHOST_UNWIND_EXPRESSION_H

#include <elfutils/libdw.h>

#include "unwind/state.h"

/* Compilers write about ten operations, without loops. */
enum { MAX_EXPRESSION_STEPS = 256, MAX_EXPRESSION_DEPTH = 64 };

struct expression {
    const Dwarf_Op *operations;
    size_t count;
};

/* The value that is left on top. False when the expression is malformed, passes a limit, or needs what `state` lacks.
 */
bool expression_evaluate(struct expression expression, struct unwind_state *state, uint64_t cfa, uint64_t *value);

#endif
