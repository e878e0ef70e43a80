/* What unwinding must know of a processor. Registers have their DWARF numbers. */
#ifndef PERFHOST_UNWIND_ARCHITECTURE_H
#define PERFHOST_UNWIND_ARCHITECTURE_H

#include <perfhost/abi.h>

#include "util/memory.h"

enum { MAX_REGISTERS = 33, ARM64_LINK_REGISTER = 30 };
/* The `abi` of a sample's registers. */
enum { ABI_32_BITS = 1, ABI_64_BITS = 2, ABI_COUNT };

struct architecture {
    /* An EM_ value. */
    uint16_t machine;
    uint8_t word_size;
    uint8_t register_count;
    uint8_t stack_pointer;
    uint8_t frame_pointer;
    uint8_t program_counter;
    /* Where a call leaves its return address. It is `program_counter` when a call pushes it. */
    uint8_t return_register;
    /* The bit of a sample's register mask for each register. */
    uint8_t sample_bits[MAX_REGISTERS];
};

/* `name` is as `uname -m` prints it, or "" for this machine. `abi` is that of the sample's registers.
 * NULL for a processor that cannot be unwound. */
const struct architecture *architecture_find(const char *name, uint64_t abi);

static inline bool has_link_register(const struct architecture *architecture)
{
    return architecture->return_register != architecture->program_counter;
}

#endif
