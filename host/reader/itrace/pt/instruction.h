/* What one x86 instruction does to the flow of control. */
#ifndef PERFHOST_ITRACE_PT_INSTRUCTION_H
#define PERFHOST_ITRACE_PT_INSTRUCTION_H

#include <intel-pt.h>

#include "input/format.h"

/* What a trace has for an instruction: nothing, nothing, a taken bit, and a target or a return's bit. */
enum transfer { TRANSFER_NONE, TRANSFER_DIRECT, TRANSFER_CONDITIONAL, TRANSFER_INDIRECT };

struct instruction {
    /* From the end of a direct or conditional branch to its target. */
    int32_t displacement;
    /* PH_BRANCH_ bits. */
    uint16_t flags;
    uint8_t size;
    uint8_t transfer;
};

/* False when the code does not start with a whole instruction. */
bool instruction_read(struct bytes code, enum pt_exec_mode mode, struct instruction *instruction);

#endif
