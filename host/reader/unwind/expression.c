#include "unwind/expression.h"

#include <dwarf.h>

#include "util/leb128.h"

/* As with a cursor, a fault gives zeros and sets `failed`. */
struct evaluation {
    struct unwind_state *state;
    struct cursor code;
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

static uint64_t register_value(struct evaluation *run, uint64_t dwarf_number)
{
    const unsigned number = register_of_dwarf(dwarf_number);
    if (state_knows(run->state, number))
        return run->state->values[number];
    run->state->lacked_vector_length |= number == ARM64_VECTOR_LENGTH;
    return fail(run);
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

static uint64_t register_plus_offset(struct evaluation *run, uint64_t number)
{
    return register_value(run, number) + (uint64_t)cursor_sleb128(&run->code);
}

static uint64_t read_constant(struct cursor *in, uint8_t atom)
{
    switch (atom) {
    case DW_OP_const1u:
        return cursor_u8(in);
    case DW_OP_const1s:
        return (uint64_t)(int8_t)cursor_u8(in);
    case DW_OP_const2u:
        return cursor_u16(in);
    case DW_OP_const2s:
        return (uint64_t)(int16_t)cursor_u16(in);
    case DW_OP_const4u:
        return cursor_u32(in);
    case DW_OP_const4s:
        return (uint64_t)cursor_i32(in);
    case DW_OP_const8u:
    case DW_OP_const8s:
        return cursor_u64(in);
    default:
        return cursor_leb128(in, atom == DW_OP_consts);
    }
}

/* The value that an operation pushes. */
static uint64_t compute(struct evaluation *run, uint8_t atom)
{
    struct cursor *in = &run->code;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return atom - DW_OP_lit0;
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return read_constant(in, atom);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return register_plus_offset(run, atom - DW_OP_breg0);
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31)
        return register_value(run, atom - DW_OP_reg0);
    switch (atom) {
    case DW_OP_bregx:
        return register_plus_offset(run, cursor_uleb128(in));
    case DW_OP_regx:
        return register_value(run, cursor_uleb128(in));
    case DW_OP_dup:
        return peek(run, 0);
    case DW_OP_over:
        return peek(run, 1);
    case DW_OP_pick:
        return peek(run, cursor_u8(in));
    case DW_OP_deref:
        return load(run, pop(run), run->state->architecture->word_size);
    case DW_OP_deref_size:
        return load(run, pop(run), cursor_u8(in));
    case DW_OP_plus_uconst:
        return pop(run) + cursor_uleb128(in);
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

static void branch(struct evaluation *run, struct bytes expression, bool is_taken)
{
    const int16_t distance = (int16_t)cursor_u16(&run->code);
    const size_t target = expression.size - run->code.left + (size_t)distance;
    if (is_taken && !run->code.overran)
        run->code = cursor_at(expression, target, expression.size - target, false);
}

bool expression_evaluate(struct bytes expression, struct unwind_state *state, const uint64_t *cfa, uint64_t *value)
{
    struct evaluation run = {state, cursor_over(expression.data, expression.size, false),
                             .unused_bits = 64 - 8U * state->architecture->word_size};
    if (cfa)
        push(&run, *cfa);
    for (unsigned steps = 0; run.code.left && !run.failed; steps++) {
        if (steps == MAX_EXPRESSION_STEPS)
            return false;
        const uint8_t atom = cursor_u8(&run.code);
        switch (atom) {
        case DW_OP_nop:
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
            branch(&run, expression, atom == DW_OP_skip || pop(&run));
            break;
        default:
            push(&run, compute(&run, atom));
        }
    }
    *value = pop(&run);
    return !run.failed && !run.code.overran;
}
