/* The registers of one frame, and the copy of the stack that the frames lie in. */
#ifndef PERFHOST_UNWIND_STATE_H
#define PERFHOST_UNWIND_STATE_H

#include "unwind/architecture.h"
#include "util/cursor.h"

struct unwind_state {
    const struct architecture *architecture;
    struct bytes copy;
    /* The address that the copy was taken from. */
    uint64_t copy_start;
    /* Bit n says that `values[n]` holds register n. */
    uint64_t known;
    /* The thread stopped in this frame; otherwise the program counter is a return address. */
    bool interrupted;
    /* This frame was reached through a frame pointer, and not through unwind data. */
    bool guessed;
    /* Something was sought outside the copy. */
    bool left_copy;
    bool lacked_vector_length;
    bool passed_go_handler;
    uint64_t values[MAX_REGISTERS];
};

static inline bool state_knows(const struct unwind_state *state, uint64_t number)
{
    return number < MAX_REGISTERS && (state->known >> number & 1);
}

static inline void state_set(struct unwind_state *state, unsigned number, uint64_t value)
{
    state->values[number] = value;
    state->known |= 1ULL << number;
}

static inline void state_forget(struct unwind_state *state, unsigned number)
{
    state->known &= ~(1ULL << number);
}

/* Every processor that can be unwound is little-endian. `size` is at most 8. */
static inline bool state_read(struct unwind_state *state, uint64_t address, size_t size, uint64_t *value)
{
    const uint64_t offset = address - state->copy_start;
    if (UNLIKELY(offset >= state->copy.size || size > state->copy.size - offset)) {
        state->left_copy = true;
        return false;
    }
    if (LIKELY(size == sizeof *value)) {
        memcpy(value, state->copy.data + offset, sizeof *value);
        return true;
    }
    *value = 0;
    for (size_t at = 0; at < size; at++)
        *value |= (uint64_t)state->copy.data[offset + at] << 8 * at;
    return true;
}

#endif
