/* The size and kind of single instructions. */
#include "unit.h"

#ifdef PERFHOST_HAS_LIBIPT
#include "itrace/pt/instruction.h"

#define CODE(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})

enum { JUMP = PH_BRANCH_TAKEN, CALL = JUMP | PH_BRANCH_CALL, RETURN = JUMP | PH_BRANCH_RETURN };

TEST(each_branch_has_the_flags_of_perf_and_its_displacement)
{
    const struct {
        struct bytes code;
        enum pt_exec_mode mode;
        enum transfer transfer;
        unsigned flags;
        int32_t displacement;
    } cases[] = {
        {CODE("\x48\xb8\xe8\xe9\xc3\x00\x00\x00\x00\x00"), ptem_64bit, TRANSFER_NONE, 0, 0},
        {CODE("\x48"), ptem_32bit, TRANSFER_NONE, 0, 0},
        {CODE("\x0f\x01\xc1"), ptem_64bit, TRANSFER_NONE, 0, 0},
        {CODE("\xc7\xf8\x10\x00\x00\x00"), ptem_64bit, TRANSFER_NONE, 0, 0},
        {CODE("\x62\xe2\x7d\x28\x7a\xc6"), ptem_64bit, TRANSFER_NONE, 0, 0},
        {CODE("\xf2\xe8\xfb\xff\xff\xff"), ptem_64bit, TRANSFER_DIRECT, CALL, -5},
        {CODE("\x66\x66\x48\xe8\x00\x01\x00\x00"), ptem_64bit, TRANSFER_DIRECT, CALL, 256},
        {CODE("\x66\xe9\xfe\xff"), ptem_32bit, TRANSFER_DIRECT, JUMP, -2},
        {CODE("\xeb\x80"), ptem_64bit, TRANSFER_DIRECT, JUMP, -128},
        {CODE("\x2e\x0f\x84\x10\x00\x00\x00"), ptem_64bit, TRANSFER_CONDITIONAL, JUMP | PH_BRANCH_CONDITIONAL, 16},
        {CODE("\xe2\xfe"), ptem_64bit, TRANSFER_CONDITIONAL, JUMP | PH_BRANCH_CONDITIONAL, -2},
        {CODE("\x41\xff\xd3"), ptem_64bit, TRANSFER_INDIRECT, CALL, 0},
        {CODE("\xff\x2c\x24"), ptem_64bit, TRANSFER_INDIRECT, JUMP, 0},
        {CODE("\x48\xcb"), ptem_64bit, TRANSFER_INDIRECT, RETURN, 0},
        {CODE("\xcc"), ptem_64bit, TRANSFER_INDIRECT, CALL | PH_BRANCH_INTERRUPT, 0},
        {CODE("\x48\xcf"), ptem_64bit, TRANSFER_INDIRECT, RETURN | PH_BRANCH_INTERRUPT, 0},
        {CODE("\x0f\x34"), ptem_32bit, TRANSFER_INDIRECT, CALL | PH_BRANCH_SYSCALL, 0},
        {CODE("\x48\x0f\x07"), ptem_64bit, TRANSFER_INDIRECT, RETURN | PH_BRANCH_SYSCALL, 0},
        {CODE("\x0f\x01\xc3"), ptem_64bit, TRANSFER_INDIRECT, CALL | PH_BRANCH_VM_ENTRY, 0},
    };
    for (size_t at = 0; at < LENGTH_OF(cases); at++) {
        struct instruction instruction;
        const struct bytes cut = {cases[at].code.data, cases[at].code.size - 1};
        assert_false(instruction_read(cut, cases[at].mode, &instruction));
        assert_true(instruction_read(cases[at].code, cases[at].mode, &instruction));
        assert_int_equal(instruction.size, cases[at].code.size);
        assert_int_equal(instruction.transfer, cases[at].transfer);
        assert_int_equal(instruction.flags, cases[at].flags);
        assert_int_equal(instruction.displacement, cases[at].displacement);
    }
}
#else
TEST(each_branch_has_the_flags_of_perf_and_its_displacement)
{
    skip();
}
#endif

RUN_TESTS(cmocka_unit_test(each_branch_has_the_flags_of_perf_and_its_displacement))
