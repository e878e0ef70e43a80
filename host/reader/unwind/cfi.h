/* Rules from the call frame information of a binary, or of a runtime's jitdump. Each function returns false when the
 * address has no usable rule, and copies expressions into `arena`. */
#ifndef PERFHOST_UNWIND_CFI_H
#define PERFHOST_UNWIND_CFI_H

#include "binary/binary.h"
#include "symbols/symbolizer.h"
#include "unwind/cfi_table.h"
#include "unwind/rule.h"
#include "util/arena.h"

/* Any thread may call it. */
bool cfi_rule_in_binary(struct binary *binary, const struct architecture *architecture, uint64_t link_address,
                        struct arena *arena, struct rule *rule);
/* The same, but where the debug file would have to be sought first it sets `*needs_debug_file`, unless that is NULL. */
bool cfi_rule_at_hand(struct binary *binary, const struct architecture *architecture, uint64_t link_address,
                      struct arena *arena, struct rule *rule, bool *needs_debug_file);
/* The entry of .eh_frame for an address. Its pointers last as long as the binary. */
bool cfi_entry_in_binary(struct binary *binary, uint64_t link_address, struct cfi_entry *entry);
/* Also false for a module of another kind. */
bool cfi_rule_in_jitdump(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                         const struct architecture *architecture, struct arena *arena, struct rule *rule);

#endif
