/* What unwinding must know of a processor. Registers have their DWARF numbers, but for the vector length. */
#ifndef PERFHOST_UNWIND_ARCHITECTURE_H
#define PERFHOST_UNWIND_ARCHITECTURE_H

#include <perfhost/abi.h>

#include "util/memory.h"

enum { ARM64_LINK_REGISTER = 30, ARM64_VECTOR_LENGTH = 33, MAX_REGISTERS };
/* SVE's VG, the length of a vector in 64-bit words, has this number in DWARF and this bit in a sample. */
enum { ARM64_VG = 46 };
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

/* MAX_REGISTERS for one that no sample has. */
static inline unsigned register_of_dwarf(uint64_t number)
{
    return number < ARM64_VECTOR_LENGTH ? (unsigned)number : number == ARM64_VG ? ARM64_VECTOR_LENGTH : MAX_REGISTERS;
}

static inline bool has_link_register(const struct architecture *architecture)
{
    return architecture->return_register != architecture->program_counter;
}

#endif
