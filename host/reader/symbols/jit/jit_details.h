/* The source lines and the unwind data that a jitdump has for one function. They are read when asked for. */
#ifndef PERFHOST_SYMBOLS_JIT_JIT_DETAILS_H
#define PERFHOST_SYMBOLS_JIT_JIT_DETAILS_H

#include "symbols/jit/jit_records.h"

struct jit_line {
    /* It lies in the jitdump. */
    const char *file;
    uint32_t line;
};

/* An .eh_frame section. It describes the function's offsets in the jitdump, if it is taken to lie at `start`. */
struct jit_unwind_data {
    struct bytes eh_frame;
    uint64_t start;
};

/* `file` is the whole jitdump, and `offset` is that of a byte of the function's code in it. */
bool jit_line_at(const struct jit_records *records, struct bytes file, const struct jit_function *function,
                 uint64_t offset, struct jit_line *line);
bool jit_unwind_data_of(const struct jit_records *records, struct bytes file, const struct jit_function *function,
                        struct jit_unwind_data *data);

#endif
