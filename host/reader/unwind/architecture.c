#include "unwind/architecture.h"

#include <elf.h>

/* As x86's <asm/perf_regs.h> numbers them. */
enum { AX, BX, CX, DX, SI, DI, BP, SP, IP, R8 = 16, R9, R10, R11, R12, R13, R14, R15 };

static const struct architecture x86_64 = {
    .machine = EM_X86_64,
    .word_size = 8,
    .register_count = 17,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .program_counter = 16,
    .return_register = 16,
    .sample_bits = {AX, DX, CX, BX, SI, DI, BP, SP, R8, R9, R10, R11, R12, R13, R14, R15, IP},
};

static const struct architecture x86_32 = {
    .machine = EM_386,
    .word_size = 4,
    .register_count = 9,
    .stack_pointer = 4,
    .frame_pointer = 5,
    .program_counter = 8,
    .return_register = 8,
    .sample_bits = {AX, CX, DX, BX, SP, BP, SI, DI, IP},
};

static const struct architecture arm64 = {
    .machine = EM_AARCH64,
    .word_size = 8,
    .register_count = 34,
    .stack_pointer = 31,
    .frame_pointer = 29,
    .program_counter = 32,
    .return_register = ARM64_LINK_REGISTER,
    .sample_bits = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                    17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, ARM64_VG},
};

#if defined(__aarch64__)
#define THIS_MACHINE "aarch64"
#elif defined(__x86_64__)
#define THIS_MACHINE "x86_64"
#else
#define THIS_MACHINE "other"
#endif

const struct architecture *architecture_find(const char *name, uint64_t abi)
{
    if (!name[0])
        name = THIS_MACHINE;
    if (strcmp(name, "x86_64") == 0 || (name[0] == 'i' && ends_with(name, "86")))
        return abi == ABI_64_BITS ? &x86_64 : abi == ABI_32_BITS ? &x86_32 : NULL;
    if (strcmp(name, "aarch64") == 0 || strcmp(name, "arm64") == 0)
        return abi == ABI_64_BITS ? &arm64 : NULL;
    return NULL;
}
