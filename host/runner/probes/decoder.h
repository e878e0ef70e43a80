/* What one instruction does to the flow of control, and whether it may bear a probe: x86-64 by Zydis, arm64 by
 * capstone. */
#ifndef PERFHOST_PROBES_DECODER_H
#define PERFHOST_PROBES_DECODER_H

#include "util/cursor.h"
#include "util/error.h"

enum control { CONTROL_ONWARD, CONTROL_CALL, CONTROL_JUMP, CONTROL_CONDITIONAL, CONTROL_RETURN, CONTROL_TRAP };

enum probing {
    PROBE_HERE,
    /* Not here, but a probe on the next instruction sees the same stack at much the same time. */
    PROBE_AFTER,
    PROBE_NOWHERE,
};

/* Registers are sets of general registers, by their numbers in machine code. */
struct decoded {
    uint64_t address;
    /* Of a call or a jump; 0 for an indirect one. */
    uint64_t target;
    /* An address that the instruction computes or uses; or 0. */
    uint64_t reference;
    uint32_t read_registers;
    uint32_t written_registers;
    /* Those that say which memory it reads or writes. */
    uint32_t address_registers;
    uint8_t size;
    uint8_t control;
    uint8_t probing;
    /* It reads or writes memory at `reference`, or at a distance from it that `address_registers` give. */
    bool accesses_reference;
    bool is_padding;
    bool is_addition;
    /* No compiler writes it, so these bytes are more likely data. */
    bool is_unusual;
    /* It overwrites the register in which Go keeps the goroutine. */
    bool loses_goroutine;
};

struct decoder {
    /* False unless the code starts with a whole instruction. An address may be built by several instructions, so give
     * them in the order in which they run. */
    bool (*decode)(struct decoder *decoder, struct bytes code, uint64_t address, struct decoded *decoded);
    void (*free)(struct decoder *decoder);
};

struct x86_traits {
    /* A constant may then be an address too. */
    bool has_fixed_addresses;
    bool may_use_shadow_stack;
};

struct decoder *x86_decoder_new(struct x86_traits traits);
MUST_USE struct error *arm64_decoder_new(struct decoder **decoder);

#endif
