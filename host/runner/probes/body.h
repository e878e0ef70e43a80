/* The instructions of one function, or of a part that the compiler has moved out of one. A probe on a byte that starts
 * no instruction corrupts the program, so code is decoded along the flow of control, and what is left only where
 * something can lead there. */
#ifndef PERFHOST_PROBES_BODY_H
#define PERFHOST_PROBES_BODY_H

#include "probes/decoder.h"
#include "util/memory.h"

enum { LARGEST_BODY = 16 << 20 };

struct body_instruction {
    struct decoded decoded;
    /* Only a jump through a register, or the unwinder, can lead to it. */
    bool is_presumed;
    /* It is the last of the body, and the code runs on into what follows. */
    bool runs_on;
    /* An indirect jump to the sum of a fixed address and a distance, which is how compilers make a switch. */
    bool is_switch;
};

/* Set the first four, and leave the rest zero. */
struct body {
    struct decoder *decoder;
    uint64_t start;
    struct bytes code;
    /* Code that no jump of the body leads to may run: a handler of exceptions, or a case in a cold part. */
    bool has_hidden_entries;

    /* In the order in which they were found. */
    ARRAY(struct body_instruction) instructions;
    /* For each byte, the instruction that has it, plus one. */
    uint32_t *owners;
    /* Why it cannot be decoded whole, and where; or NULL. No instruction may be used then. */
    const char *flaw;
    uint64_t flaw_address;
};

static inline bool body_has(const struct body *body, uint64_t address)
{
    return address - body->start < body->code.size;
}

/* Adds what can run from the body's start and from an address in it. False if it then has a flaw. */
bool body_decode(struct body *body, uint64_t address);
/* The instruction that starts at an address, or NULL. Valid until the next body_decode. */
const struct body_instruction *body_instruction_at(const struct body *body, uint64_t address);
/* Whether it has code that only an indirect jump, or the unwinder, can reach. */
bool body_has_cases(const struct body *body);
void body_free(struct body *body);

#endif
