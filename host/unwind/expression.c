#include "unwind/expression.h"

#include <dwarf.h>

/* As with a cursor, a fault gives zeros and sets `failed`. */
struct evaluation {
    struct unwind_state *state;
    uint64_t stack[MAX_EXPRESSION_DEPTH];
    size_t depth;
    /* Arithmetic has the width of an address. */
    unsigned unused_bits;
    bool failed;
};

static uint64_t fail(struct evaluation *run)
{
    run->failed = true;
    return 0;
}

static void push(struct evaluation *run, uint64_t value)
{
    if (run->depth == MAX_EXPRESSION_DEPTH)
        fail(run);
    else
        run->stack[run->depth++] = value & UINT64_MAX >> run->unused_bits;
}

static uint64_t pop(struct evaluation *run)
{
    return run->depth ? run->stack[--run->depth] : fail(run);
}

static uint64_t peek(struct evaluation *run, uint64_t below_top)
{
    return below_top < run->depth ? run->stack[run->depth - 1 - below_top] : fail(run);
}

static int64_t as_signed(const struct evaluation *run, uint64_t value)
{
    return (int64_t)(value << run->unused_bits) >> run->unused_bits;
}

static uint64_t register_value(struct evaluation *run, uint64_t number)
{
    return state_knows(run->state, number) ? run->state->values[number] : fail(run);
}

static uint64_t load(struct evaluation *run, uint64_t address, uint64_t size)
{
    uint64_t value;
    return !run->failed && size <= sizeof value && state_read(run->state, address, size, &value) ? value : fail(run);
}

/* Moves the top value down, below `count` others. */
static void sink_top(struct evaluation *run, size_t count)
{
    if (run->depth <= count) {
        fail(run);
        return;
    }
    uint64_t *lowest = &run->stack[run->depth - 1 - count];
    const uint64_t top = lowest[count];
    memmove(lowest + 1, lowest, count * sizeof top);
    *lowest = top;
}

static uint64_t combine(struct evaluation *run, uint8_t atom)
{
    const uint64_t b = pop(run);
    const uint64_t a = pop(run);
    const int64_t signed_a = as_signed(run, a);
    const int64_t signed_b = as_signed(run, b);
    switch (atom) {
    case DW_OP_and:
        return a & b;
    case DW_OP_or:
        return a | b;
    case DW_OP_xor:
        return a ^ b;
    case DW_OP_plus:
        return a + b;
    case DW_OP_minus:
        return a - b;
    case DW_OP_mul:
        return a * b;
    case DW_OP_div:
        return signed_b == 0 ? fail(run) : signed_b == -1 ? 0 - a : (uint64_t)(signed_a / signed_b);
    case DW_OP_mod:
        return b ? a % b : fail(run);
    case DW_OP_shl:
        return b < 64 ? a << b : 0;
    case DW_OP_shr:
        return b < 64 ? a >> b : 0;
    case DW_OP_shra:
        return (uint64_t)(signed_a >> MIN(b, 63));
    case DW_OP_eq:
        return a == b;
    case DW_OP_ne:
        return a != b;
    case DW_OP_lt:
        return signed_a < signed_b;
    case DW_OP_le:
        return signed_a <= signed_b;
    case DW_OP_gt:
        return signed_a > signed_b;
    case DW_OP_ge:
        return signed_a >= signed_b;
    default:
        return fail(run);
    }
}

/* The value that an operation pushes. */
static uint64_t compute(struct evaluation *run, const Dwarf_Op *operation, uint64_t cfa)
{
    const uint8_t atom = operation->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return atom - DW_OP_lit0;
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return operation->number;
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return register_value(run, atom - DW_OP_breg0) + operation->number;
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31)
        return register_value(run, atom - DW_OP_reg0);
    switch (atom) {
    case DW_OP_bregx:
        return register_value(run, operation->number) + operation->number2;
    case DW_OP_regx:
        return register_value(run, operation->number);
    case DW_OP_call_frame_cfa:
        return cfa;
    case DW_OP_dup:
        return peek(run, 0);
    case DW_OP_over:
        return peek(run, 1);
    case DW_OP_pick:
        return peek(run, operation->number);
    case DW_OP_deref:
        return load(run, pop(run), run->state->architecture->word_size);
    case DW_OP_deref_size:
        return load(run, pop(run), operation->number);
    case DW_OP_plus_uconst:
        return pop(run) + operation->number;
    case DW_OP_neg:
        return 0 - pop(run);
    case DW_OP_not:
        return ~pop(run);
    case DW_OP_abs: {
        const int64_t value = as_signed(run, pop(run));
        return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    }
    default:
        return combine(run, atom);
    }
}

/* The index of the operation that a branch goes to; their count for a branch to the end. */
static size_t branch_target(struct evaluation *run, struct expression expression, const Dwarf_Op *branch)
{
    enum { BRANCH_SIZE = 3 };
    const uint64_t target = branch->offset + BRANCH_SIZE + (uint64_t)(int16_t)branch->number;
    for (size_t at = 0; at < expression.count; at++)
        if (expression.operations[at].offset == target)
            return at;
    return (int64_t)target > (int64_t)expression.operations[expression.count - 1].offset ? expression.count : fail(run);
}

bool expression_evaluate(struct expression expression, struct unwind_state *state, uint64_t cfa, uint64_t *value)
{
    struct evaluation run = {.state = state, .unused_bits = 64 - 8U * state->architecture->word_size};
    size_t next = 0;
    for (unsigned steps = 0; next < expression.count && !run.failed; steps++) {
        if (steps == MAX_EXPRESSION_STEPS)
            return false;
        const Dwarf_Op *operation = &expression.operations[next++];
        switch (operation->atom) {
        case DW_OP_nop:
        case DW_OP_stack_value:
            break;
        case DW_OP_drop:
            pop(&run);
            break;
        case DW_OP_swap:
            sink_top(&run, 1);
            break;
        case DW_OP_rot:
            sink_top(&run, 2);
            break;
        case DW_OP_skip:
        case DW_OP_bra:
            if (operation->atom == DW_OP_skip || pop(&run))
                next = branch_target(&run, expression, operation);
            break;
        default:
            push(&run, compute(&run, operation, cfa));
        }
    }
    *value = pop(&run);
    return !run.failed;
}
