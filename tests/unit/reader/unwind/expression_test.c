#include "unit.h"

#include <dwarf.h>

#include "unwind/expression.h"

enum { STACK = 0x7000, CFA = 0x9000, RSP = 7, RIP = 16, RBX = 3, ABI_32 = 1, ABI_64 = 2 };
#define FAILS 0xfa115

static uint64_t evaluate(uint64_t abi, uint64_t ip, const uint64_t *cfa, struct bytes expression)
{
    static const uint64_t copy[] = {0x1122334455667788, 42};
    struct unwind_state state = {.architecture = architecture_find("x86_64", abi),
                                 .copy = {(const uint8_t *)copy, sizeof copy},
                                 .copy_start = STACK};
    state_set(&state, RSP, STACK);
    state_set(&state, RIP, ip);
    uint64_t value;
    return expression_evaluate(expression, &state, cfa, &value) ? value : FAILS;
}

#define OPERATIONS(...) ((struct bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})
#define VALUE(...) evaluate(ABI_64, 0, NULL, OPERATIONS(__VA_ARGS__))
#define OP(name) DW_OP_##name
/* For an operand that takes one byte as LEB128. */
#define OP_WITH(name, operand) OP(name), (operand)&0x7f
#define BRANCH(name, distance) OP(name), (uint8_t)(distance), (distance) < 0 ? 0xff : 0
#define NUMBER(value) OP_WITH(consts, value)

TEST(the_linkers_plt_expression_counts_the_pushed_index)
{
    for (uint64_t ip = 0x1020; ip < 0x1030; ip++)
        assert_int_equal(evaluate(ABI_64, ip, NULL,
                                  OPERATIONS(OP_WITH(breg7, 8), OP_WITH(breg16, 0), OP(lit15), OP(and), OP(lit11),
                                             OP(ge), OP(lit3), OP(shl), OP(plus))),
                         STACK + (ip < 0x102b ? 8 : 16));
}

TEST(operators_take_their_operands_in_order_and_with_their_sign)
{
    static const struct {
        uint8_t atom;
        int64_t result;
    } cases[] = {{DW_OP_plus, -5}, {DW_OP_minus, -9}, {DW_OP_mul, -14}, {DW_OP_div, -3},
                 {DW_OP_mod, 1},   {DW_OP_and, 0},    {DW_OP_or, -5},   {DW_OP_xor, -5},
                 {DW_OP_shl, -28}, {DW_OP_shra, -2},  {DW_OP_lt, 1},    {DW_OP_le, 1},
                 {DW_OP_gt, 0},    {DW_OP_ge, 0},     {DW_OP_eq, 0},    {DW_OP_ne, 1},
                 {DW_OP_drop, -7}, {DW_OP_swap, -7},  {DW_OP_over, -7}, {DW_OP_dup, 2},
                 {DW_OP_neg, -2},  {DW_OP_not, -3},   {DW_OP_nop, 2},   {DW_OP_shr, (int64_t)((uint64_t)-7 >> 2)}};
    for (size_t at = 0; at < LENGTH_OF(cases); at++)
        assert_int_equal(VALUE(NUMBER(-7), OP(lit2), cases[at].atom), cases[at].result);
    assert_int_equal(VALUE(NUMBER(-7), OP(abs)), 7);
    assert_int_equal(VALUE(OP(lit1), OP(lit2), OP(lit3), OP(rot)), 2);
    assert_int_equal(VALUE(OP(lit1), OP(lit2), OP(lit3), OP(rot), OP_WITH(pick, 2)), 3);
    assert_int_equal(evaluate(ABI_64, 0, &(uint64_t){CFA}, OPERATIONS(OP_WITH(plus_uconst, 8))), CFA + 8);
    assert_int_equal(VALUE(OP(const8s), 0, 0, 0, 0, 0, 0, 0, 0x80, NUMBER(-1), OP(div)), INT64_MIN);
}

TEST(memory_is_read_only_inside_the_copy)
{
    assert_int_equal(VALUE(OP_WITH(breg7, 8), OP(deref)), 42);
    assert_int_equal(VALUE(OP_WITH(breg7, 1), OP_WITH(deref_size, 2)), 0x6677);
    assert_int_equal(VALUE(OP_WITH(breg7, 9), OP(deref)), FAILS);
    assert_int_equal(VALUE(OP_WITH(breg7, -1), OP(deref)), FAILS);
    assert_int_equal(VALUE(OP_WITH(breg7, 0), OP_WITH(deref_size, 9)), FAILS);
}

TEST(a_32_bit_task_has_32_bit_arithmetic)
{
    assert_int_equal(evaluate(ABI_32, 0, NULL, OPERATIONS(OP_WITH(breg7, 0), OP(deref))), 0x55667788);
    assert_int_equal(evaluate(ABI_32, 0, NULL, OPERATIONS(OP(lit0), OP(lit1), OP(minus))), UINT32_MAX);
    assert_int_equal(evaluate(ABI_32, 0, NULL, OPERATIONS(OP(const4u), 0xff, 0xff, 0xff, 0xff, OP(lit0), OP(lt))), 1);
}

TEST(branches_go_by_byte_offset_and_a_loop_fails)
{
    for (int taken = 0; taken < 2; taken++)
        assert_int_equal(VALUE(OP(lit5), OP_WITH(const1u, taken), BRANCH(bra, 1), OP(lit9)), taken ? 5 : 9);
    assert_int_equal(VALUE(OP(lit5), BRANCH(skip, -3)), FAILS);
    assert_int_equal(VALUE(OP(lit5), BRANCH(skip, -5)), FAILS);
    assert_int_equal(VALUE(OP(lit5), BRANCH(skip, 1)), FAILS);
}

TEST(a_malformed_expression_fails)
{
    assert_int_equal(VALUE(OP(lit1), OP(plus)), FAILS);
    assert_int_equal(VALUE(OP(lit1), OP(lit0), OP(div)), FAILS);
    assert_int_equal(VALUE(OP(lit1), OP(lit0), OP(mod)), FAILS);
    assert_int_equal(VALUE(OP(lit1), OP(lit1), OP(rot)), FAILS);
    assert_int_equal(VALUE(OP(lit1), OP(lit1), OP(call2)), FAILS);
    assert_int_equal(VALUE(OP_WITH(regx, RBX)), FAILS);
    assert_int_equal(VALUE(OP_WITH(bregx, 100), 0), FAILS);
    assert_int_equal(VALUE(OP(nop)), FAILS);
    assert_int_equal(VALUE(OP(const2u), 1), FAILS);
}

RUN_TESTS(cmocka_unit_test(the_linkers_plt_expression_counts_the_pushed_index),
          cmocka_unit_test(operators_take_their_operands_in_order_and_with_their_sign),
          cmocka_unit_test(memory_is_read_only_inside_the_copy), cmocka_unit_test(a_32_bit_task_has_32_bit_arithmetic),
          cmocka_unit_test(branches_go_by_byte_offset_and_a_loop_fails), cmocka_unit_test(a_malformed_expression_fails))
