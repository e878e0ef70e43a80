/* From an entry's call frame instructions to the rule for an address. */
#ifndef PERFHOST_UNWIND_CFI_PROGRAM_H
#define PERFHOST_UNWIND_CFI_PROGRAM_H

#include "unwind/cfi_table.h"
#include "unwind/rule.h"
#include "util/arena.h"

/* Compilers remember one state at a time. */
enum { MAX_REMEMBERED_STATES = 64 };

/* False when the address has no usable rule. Expressions are copied into `arena`. */
bool cfi_rule(const struct cfi_table *table, const struct architecture *architecture, uint64_t link_address,
              struct arena *arena, struct rule *rule);

#endif
