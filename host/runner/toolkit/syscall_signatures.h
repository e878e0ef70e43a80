/* The arguments of system calls, by the names that the kernel's tracepoints give them. */
#ifndef PERFHOST_TOOLKIT_SYSCALL_SIGNATURES_H
#define PERFHOST_TOOLKIT_SYSCALL_SIGNATURES_H

#include <perfhost/abi/calls.h>

#include <stdbool.h>

enum argument_type {
    /* A pointer, a size or an unsigned long. */
    ARGUMENT_WORD = ' ',
    ARGUMENT_LONG = 'l',
    ARGUMENT_INT = 'i',
    ARGUMENT_UNSIGNED = 'u',
    /* 64 bits, which take two registers in a 32-bit program. */
    ARGUMENT_OFFSET = 'o',
    ARGUMENT_DESCRIPTOR = 'f',
    /* The descriptor that a path starts from. */
    ARGUMENT_FOLDER = 'd',
    /* A pointer to text, which newer kernels record. */
    ARGUMENT_TEXT = 's',
};

enum { LONGEST_SYSCALL_WORD = 31 };

struct signature {
    /* The call's own name, or for a 32-bit variant such as fcntl64, that of the call which it stands for. */
    char base[LONGEST_SYSCALL_WORD + 1];
    uint32_t count;
    struct {
        char name[LONGEST_SYSCALL_WORD + 1];
        enum argument_type type;
    } arguments[PH_CALL_ARGUMENTS];
    /* For each: how many of its upper bits are no part of it, and the bits that it has once its sign is extended. */
    uint8_t spare_bits[PH_CALL_ARGUMENTS];
    uint64_t masks[PH_CALL_ARGUMENTS];
    bool is_32_bit;
    /* An offset starts in an even register. */
    bool aligns_offsets;
};

/* A call that is not known has no arguments. `arch` is as `uname -m` prints it. */
struct signature signature_of(const char *call, const char *arch, bool is_32_bit);
/* Takes a name, or arg0 to arg5. PH_CALL_ARGUMENTS when there is no such argument. */
uint32_t signature_find(const struct signature *signature, const char *name);
/* The same for arg0 to arg5 alone. */
uint32_t numbered_argument(const char *name);
/* For a 32-bit program, in place: an offset's two registers become one argument. */
void signature_join_offsets(const struct signature *signature, uint64_t *registers);

/* In place: each argument is cut to its type, and extended with its sign if it has one. */
static inline void signature_convert(const struct signature *signature, uint64_t *arguments)
{
    for (uint32_t at = 0; at < signature->count; at++)
        arguments[at] = (uint64_t)((int64_t)(arguments[at] << signature->spare_bits[at]) >> signature->spare_bits[at]) &
                        signature->masks[at];
}

/* The name of the call whose tracepoints in the system "syscalls" end with `traced`, and the reverse. */
const char *syscall_of_tracepoint(const char *traced);
const char *tracepoint_of_syscall(const char *call);

#endif
