#include "unit.h"

#include "unwind/guess.h"

enum { STACK = 0x7000, ABI_64 = 2, STEPPED = 99 };
enum { RBX = 3, RBP = 6, RSP = 7, RIP = 16, X29 = 29, X30 = 30, SP = 31, PC = 32 };

static struct unwind_state state_over(const char *arch, const uint64_t *copy, size_t words)
{
    struct unwind_state state = {.architecture = architecture_find(arch, ABI_64),
                                 .copy = {(const uint8_t *)copy, words * sizeof *copy},
                                 .copy_start = STACK,
                                 .interrupted = true};
    state_set(&state, state.architecture->stack_pointer, STACK);
    state_set(&state, state.architecture->program_counter, 0x100);
    return state;
}

static uint32_t step(const struct rule *rule, struct unwind_state *state)
{
    uint32_t end;
    return rule_apply(rule, state, &end) ? STEPPED : end;
}

static struct rule guessed(const struct unwind_state *state, const char *code)
{
    struct rule rule;
    const struct code_place place = {.code = {(const uint8_t *)code, strlen(code)}, .interrupted = state->interrupted};
    guess_rule(state->architecture, &place, &rule);
    return rule;
}

TEST(a_register_that_an_epilogue_has_popped_keeps_its_value)
{
    const uint64_t copy[] = {0x200};
    struct unwind_state frame = state_over("x86_64", copy, LENGTH_OF(copy));
    state_set(&frame, RBX, 5);
    struct rule rule = {.cfa_register = RSP, .cfa_offset = 8, .return_register = RIP};
    rule_save(&rule, RBX, -16);
    rule_save(&rule, RIP, -8);
    assert_int_equal(step(&rule, &frame), STEPPED);
    assert_true(state_knows(&frame, RBX));
    assert_int_equal(frame.values[RBX], 5);
    assert_int_equal(frame.values[RIP], 0x200);
    assert_int_equal(step(&rule, &frame), PH_END_OF_COPY);
}

TEST(a_return_address_of_zero_is_a_root_unless_the_frame_has_a_caller)
{
    const uint64_t copy[] = {0};
    for (int has_caller = 0; has_caller < 2; has_caller++) {
        struct unwind_state frame = state_over("x86_64", copy, LENGTH_OF(copy));
        struct rule rule = {.cfa_register = RSP, .cfa_offset = 8, .return_register = RIP};
        rule.flags = has_caller ? RULE_HAS_CALLER : 0;
        rule_save(&rule, RIP, -8);
        assert_int_equal(step(&rule, &frame), has_caller ? END_GO_UNLINKED : PH_END_ROOT);
    }
}

TEST(frame_pointers_end_at_zero_and_never_loop)
{
    const uint64_t ends[][2] = {{0, PH_END_ROOT},
                                {STACK, PH_END_NO_UNWIND_DATA},
                                {STACK + 17, PH_END_NO_UNWIND_DATA},
                                {STACK + 4096, PH_END_OF_COPY}};
    for (size_t at = 0; at < LENGTH_OF(ends); at++) {
        const uint64_t copy[] = {ends[at][0], 0x200, 0, 0, 0};
        struct unwind_state frame = state_over("x86_64", copy, LENGTH_OF(copy));
        state_set(&frame, RBP, STACK);
        const struct rule rule = guessed(&frame, "");
        assert_int_equal(step(&rule, &frame), STEPPED);
        assert_int_equal(step(&rule, &frame), ends[at][1]);
    }
}

TEST(a_zero_that_was_never_a_frame_pointer_is_no_root)
{
    struct unwind_state frame = state_over("x86_64", NULL, 0);
    state_set(&frame, RBP, 0);
    const struct rule rule = guessed(&frame, "");
    assert_int_equal(step(&rule, &frame), PH_END_NO_UNWIND_DATA);
}

TEST(at_the_edges_of_a_function_the_frame_pointer_is_not_followed)
{
    static const struct {
        const char *code;
        uint64_t caller;
    } cases[] = {{"\x55\x48\x89\xe5", 0x200}, {"\x48\x89\xe5", 0x300}, {"\xc3", 0x200}, {"\x90", 0x400}};
    const uint64_t copy[] = {0x200, 0x300, 0, 0x400};
    for (size_t at = 0; at < LENGTH_OF(cases); at++) {
        struct unwind_state frame = state_over("x86_64", copy, LENGTH_OF(copy));
        state_set(&frame, RBP, STACK + 16);
        const struct rule rule = guessed(&frame, cases[at].code);
        assert_int_equal(step(&rule, &frame), STEPPED);
        assert_int_equal(frame.values[RIP], cases[at].caller);
    }
}

TEST(arm64_finds_its_stack_pointer_again_after_a_frame_record)
{
    /* A frame of 32 bytes whose record is at its bottom, and then one of 48. */
    const uint64_t copy[] = {STACK + 32, 0x200, 0xbad, 0xbad, 0, 0x300};
    struct unwind_state frame = state_over("aarch64", copy, LENGTH_OF(copy));
    state_set(&frame, X29, STACK);
    const struct rule first = guessed(&frame, "");
    struct rule second = {.cfa_register = SP, .cfa_offset = 48, .return_register = X30};
    rule_save(&second, X29, -48);
    rule_save(&second, X30, -40);
    assert_int_equal(step(&first, &frame), STEPPED);
    assert_int_equal(step(&second, &frame), STEPPED);
    assert_int_equal(frame.values[PC], 0x300);
    assert_int_equal(frame.values[SP], STACK + 80);
}

TEST(the_link_register_serves_only_an_interrupted_frame)
{
    struct unwind_state frame = state_over("aarch64", NULL, 0);
    state_set(&frame, X30, 0x200);
    const struct rule rule = {
        .cfa_register = SP, .cfa_offset = 16, .return_register = X30, .flags = RULE_IN_LINK_REGISTER};
    assert_int_equal(step(&rule, &frame), STEPPED);
    assert_int_equal(frame.values[PC], 0x200);
    assert_int_equal(step(&rule, &frame), PH_END_NO_UNWIND_DATA);
}

TEST(a_frame_on_a_lower_stack_is_out_of_reach)
{
    struct unwind_state frame = state_over("x86_64", NULL, 0);
    state_set(&frame, RBP, STACK - 4096);
    struct rule rule = {.cfa_register = RBP, .cfa_offset = 16, .return_register = RIP};
    rule_save(&rule, RIP, -8);
    assert_int_equal(step(&rule, &frame), END_OUT_OF_REACH);
}

RUN_TESTS(cmocka_unit_test(a_frame_on_a_lower_stack_is_out_of_reach),
          cmocka_unit_test(a_register_that_an_epilogue_has_popped_keeps_its_value),
          cmocka_unit_test(a_return_address_of_zero_is_a_root_unless_the_frame_has_a_caller),
          cmocka_unit_test(frame_pointers_end_at_zero_and_never_loop),
          cmocka_unit_test(a_zero_that_was_never_a_frame_pointer_is_no_root),
          cmocka_unit_test(at_the_edges_of_a_function_the_frame_pointer_is_not_followed),
          cmocka_unit_test(arm64_finds_its_stack_pointer_again_after_a_frame_record),
          cmocka_unit_test(the_link_register_serves_only_an_interrupted_frame))
