/* Rules for code that has no unwind data: signal trampolines, PLT stubs, entry points, and frame pointers. */
#ifndef PERFHOST_UNWIND_GUESS_H
#define PERFHOST_UNWIND_GUESS_H

#include "binary/elf_file.h"
#include "unwind/rule.h"

/* Where a frame stands. */
struct code_place {
    /* The code from its address on; empty when that is not to be had. */
    struct bytes code;
    /* NULL without a file, and then there is no `link_address`. */
    const struct elf_file *file;
    uint64_t link_address;
    bool interrupted;
};

/* For when the stack pointer is at the signal frame of x86-64 or arm64. */
void guess_signal_frame(const struct architecture *architecture, struct rule *rule);
/* False unless the code returns from a signal. */
bool guess_signal_return(const struct architecture *architecture, struct bytes code, struct rule *rule);
/* When nothing better is known, the rule follows the frame pointer. */
void guess_rule(const struct architecture *architecture, const struct code_place *place, struct rule *rule);

#endif
