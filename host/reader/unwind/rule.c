#include "unwind/rule.h"

/* A frame pointer further than this above the stack pointer is taken for some other value. */
enum { LARGEST_GUESSED_FRAME = 1 << 20 };

static bool stop(uint32_t *end, uint32_t reason)
{
    *end = reason;
    return false;
}

static bool stop_for_lack(const struct unwind_state *state, uint32_t *end)
{
    if (state->lacked_vector_length && has_link_register(state->architecture))
        return stop(end, END_NO_VECTOR_LENGTH);
    return stop(end, state->left_copy ? PH_END_OF_COPY : PH_END_NO_UNWIND_DATA);
}

static bool frame_pointer_is_sound(const struct unwind_state *state, uint32_t *end)
{
    const struct architecture *architecture = state->architecture;
    if (!state_knows(state, architecture->frame_pointer))
        return stop_for_lack(state, end);
    const uint64_t pointer = state->values[architecture->frame_pointer];
    /* Zero ends a chain of frame pointers, but means nothing in a register that has not served as one. */
    if (pointer == 0 && state->guessed)
        return stop(end, PH_END_ROOT);
    if (pointer - state->values[architecture->stack_pointer] > LARGEST_GUESSED_FRAME ||
        pointer % architecture->word_size)
        return stop(end, PH_END_NO_UNWIND_DATA);
    return true;
}

/* On arm64 a frame record may lie anywhere in its frame, so following one leaves the stack pointer in doubt.
 * The frame pointer is sure, and the rule says how far below the CFA the record that it points to lies. */
static bool cfa_from_frame_record(const struct rule *rule, const struct unwind_state *state, uint64_t *cfa)
{
    const unsigned frame_pointer = state->architecture->frame_pointer;
    for (size_t at = 0; at < rule->saved_count; at++) {
        if (rule->saved[at].number == frame_pointer) {
            *cfa = state->values[frame_pointer] - (uint64_t)rule->saved[at].offset;
            return state_knows(state, frame_pointer);
        }
    }
    return false;
}

static bool find_cfa(const struct rule *rule, struct unwind_state *state, uint64_t *cfa)
{
    if (UNLIKELY(rule->computations && rule->computations->cfa.size))
        return expression_evaluate(rule->computations->cfa, state, NULL, cfa);
    if (UNLIKELY(state->guessed) && has_link_register(state->architecture) && !(rule->flags & RULE_SIGNAL) &&
        cfa_from_frame_record(rule, state, cfa))
        return true;
    *cfa = state->values[rule->cfa_register] + (uint64_t)rule->cfa_offset;
    return state_knows(state, rule->cfa_register);
}

/* An epilogue has popped what lies below `popped`. Compilers do not say so, since the slot still holds the value. */
static inline void restore(struct unwind_state *state, unsigned number, uint64_t address, uint64_t popped)
{
    if (UNLIKELY(address < popped) && state->interrupted && number != state->architecture->program_counter)
        return;
    uint64_t value;
    if (LIKELY(state_read(state, address, state->architecture->word_size, &value)))
        state_set(state, number, value);
    else
        state_forget(state, number);
}

/* Every expression sees the registers of the callee. */
static void restore_computed(const struct rule *rule, struct unwind_state *state, uint64_t cfa, uint64_t popped)
{
    const struct computations *computations = rule->computations;
    /* After the epilogue of a realigned frame, gcc's rule for the frame pointer is stale and leads out of the frame. */
    const bool may_be_stale = state->interrupted && !(rule->flags & RULE_SIGNAL) && !computations->cfa.size;
    struct unwind_state callee = *state;
    state->values[state->architecture->stack_pointer] = cfa;
    for (size_t at = 0; at < computations->count; at++) {
        const struct computed_register *computed = &computations->registers[at];
        uint64_t value;
        if (!expression_evaluate(computed->expression, &callee, &cfa, &value))
            state_forget(state, computed->number);
        else if (!computed->is_address)
            state_set(state, computed->number, value);
        else if (!(may_be_stale && computed->number == state->architecture->frame_pointer && value >= cfa))
            restore(state, computed->number, value, popped);
    }
    state->left_copy |= callee.left_copy;
    state->lacked_vector_length |= callee.lacked_vector_length;
}

bool rule_recovers(const struct rule *rule, unsigned number)
{
    for (size_t at = 0; at < rule->saved_count; at++)
        if (rule->saved[at].number == number)
            return true;
    for (size_t at = 0; rule->computations && at < rule->computations->count; at++)
        if (rule->computations->registers[at].number == number)
            return true;
    return false;
}

/* For a CFA that is not above the stack pointer. `*popped` is that pointer, and becomes 0 if the CFA lies elsewhere. */
static bool may_lie_low(const struct rule *rule, const struct unwind_state *state, uint64_t cfa, uint64_t *popped,
                        uint32_t *end)
{
    const unsigned stack_pointer = state->architecture->stack_pointer;
    /* A signal may change stacks, and a function that has called nothing may use no stack. */
    if (rule->flags & RULE_SIGNAL || (cfa == *popped && state->interrupted))
        return true;
    /* In longjmp and setcontext, the CFA is the saved context. */
    if (rule_recovers(rule, stack_pointer)) {
        *popped = 0;
        return true;
    }
    const bool has_changed_stacks = cfa < *popped && rule->cfa_register != stack_pointer && !state->guessed;
    return stop(end, has_changed_stacks ? END_OUT_OF_REACH : PH_END_NO_UNWIND_DATA);
}

static inline bool step(const struct rule *rule, struct unwind_state *state, uint32_t *end)
{
    const struct architecture *architecture = state->architecture;
    if (UNLIKELY(rule->flags)) {
        if (rule->flags & RULE_ROOT)
            return stop(end, PH_END_ROOT);
        if (rule->flags & RULE_CUT)
            return false;
        if (rule->flags & RULE_GO_HANDLER)
            state->passed_go_handler = true;
        if (rule->flags & RULE_FRAME_POINTER && !frame_pointer_is_sound(state, end))
            return false;
        if (rule->flags & RULE_IN_LINK_REGISTER && !state->interrupted)
            return stop(end, PH_END_NO_UNWIND_DATA);
    }
    uint64_t cfa;
    if (!find_cfa(rule, state, &cfa))
        return stop_for_lack(state, end);
    uint64_t popped = state->values[architecture->stack_pointer];
    if (UNLIKELY(cfa <= popped) && !may_lie_low(rule, state, cfa, &popped, end))
        return false;

    if (UNLIKELY(rule->computations))
        restore_computed(rule, state, cfa, popped);
    else
        state->values[architecture->stack_pointer] = cfa;
    for (size_t at = 0; at < rule->saved_count; at++)
        restore(state, rule->saved[at].number, cfa + (uint64_t)rule->saved[at].offset, popped);

    if (UNLIKELY(!state_knows(state, rule->return_register) || !state_knows(state, architecture->stack_pointer)))
        return stop_for_lack(state, end);
    state->values[architecture->program_counter] = state->values[rule->return_register];
    state->interrupted = rule->flags & (RULE_SIGNAL | RULE_INJECTED);
    state->guessed = rule->flags & RULE_FRAME_POINTER;
    /* A call through a null pointer can be interrupted at 0. */
    if (UNLIKELY(state->values[architecture->program_counter] == 0) && !state->interrupted)
        return stop(end, rule->flags & RULE_HAS_CALLER ? END_GO_UNLINKED
                         : state->guessed              ? PH_END_NO_UNWIND_DATA
                                                       : PH_END_ROOT);
    return true;
}

bool rule_apply(const struct rule *rule, struct unwind_state *state, uint32_t *end)
{
    return LIKELY(step(rule, state, end)) || (rule->end && stop(end, rule->end));
}
