/* Rules from the unwind data that a runtime wrote to its jitdump. */
#ifndef PERFHOST_UNWIND_JIT_CFI_H
#define PERFHOST_UNWIND_JIT_CFI_H

#include "symbols/symbolizer.h"
#include "unwind/rule.h"

/* False for a module of another kind, and when the address has no usable rule. Expressions are copied into `arena`. */
bool jit_cfi_rule(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                  const struct architecture *architecture, struct arena *arena, struct rule *rule);

#endif
