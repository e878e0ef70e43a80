/* Rules from the call frame information in .eh_frame and .debug_frame, which libdw reads. */
#ifndef PERFHOST_UNWIND_CFI_H
#define PERFHOST_UNWIND_CFI_H

#include "binary/binary.h"
#include "unwind/rule.h"
#include "util/arena.h"

struct code_kind {
    /* An EM_ value. */
    uint16_t machine;
    bool is_go;
};

/* It takes the binary's lock. */
struct code_kind cfi_code_kind(struct binary *binary);

/* Both return false when the address has no usable rule. Expressions are copied into `arena`. */
bool cfi_rule(Dwarf_CFI *table, const struct architecture *architecture, uint64_t link_address, struct arena *arena,
              struct rule *rule);
/* The caller holds the binary's lock. */
bool cfi_rule_in_binary(struct binary *binary, const struct architecture *architecture, uint64_t link_address,
                        struct arena *arena, struct rule *rule);

#endif
