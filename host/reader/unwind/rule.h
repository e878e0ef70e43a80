/* How to get from a frame at one address to its caller. The CFA is the caller's stack pointer at the call, unless
 * the rule recovers that like any other register. */
#ifndef PERFHOST_UNWIND_RULE_H
#define PERFHOST_UNWIND_RULE_H

#include "unwind/ends.h"
#include "unwind/expression.h"

/* The frame has no caller. */
#define RULE_ROOT 0x1U
/* The frame is a signal's trampoline, so its caller was interrupted. */
#define RULE_SIGNAL 0x2U
/* There is no unwind data, and the rule assumes a frame pointer. */
#define RULE_FRAME_POINTER 0x4U
/* The return address has not left the link register. */
#define RULE_IN_LINK_REGISTER 0x8U
/* No call led to the frame: a signal's handler made it look so, and the caller was interrupted. */
#define RULE_INJECTED 0x10U
/* The frame has a caller, but no way to it is known. */
#define RULE_CUT 0x20U
/* The frame is the first of Go's signal handler, which always has a stack of its own. */
#define RULE_GO_HANDLER 0x40U
/* The frame is Go's, and none of its roots, so a return address of 0 cuts the stack. */
#define RULE_HAS_CALLER 0x80U

/* A register that lies in memory, at an offset from the CFA. */
struct saved_register {
    int32_t offset;
    uint32_t number;
};

struct computed_register {
    struct bytes expression;
    uint8_t number;
    /* The expression gives the register's address, and not its value. */
    bool is_address;
};

/* The part that few rules have. */
struct computations {
    /* When it is empty, the CFA is the rule's register and offset. */
    struct bytes cfa;
    size_t count;
    struct computed_register registers[];
};

/* A register that it does not mention keeps its value. It has no gaps, so that rules can be compared as bytes. */
struct rule {
    const struct computations *computations;
    int32_t cfa_offset;
    uint8_t cfa_register;
    uint8_t return_register;
    uint8_t flags;
    uint8_t saved_count;
    /* If set, this is why the stack ends when the rule does not lead on. */
    uint32_t end;
    struct saved_register saved[MAX_REGISTERS];
};

static inline void rule_save(struct rule *rule, unsigned number, int32_t offset)
{
    rule->saved[rule->saved_count++] = (struct saved_register){offset, number};
}

/* Whether it says where the caller's value of a register is. */
bool rule_recovers(const struct rule *rule, unsigned number);
/* Turns `state` into its caller's, or returns false and sets `*end` to the reason. */
bool rule_apply(const struct rule *rule, struct unwind_state *state, uint32_t *end);

#endif
