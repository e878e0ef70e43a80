/* Decoding whole functions, for both processors on either. */
#include "probes/body.h"
#include "unit.h"

#define CODE(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})
#define WORDS(...) ((struct bytes){(const uint8_t *)(const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})})

enum { START = 0x10000 };
#define RET 0xd65f03c0U

/* A letter for each instruction in the order of addresses: its control, in capitals where it may bear a probe. */
static void assert_decodes(struct decoder *decoder, struct bytes code, const char *expected)
{
    struct body body = {decoder, START, code};
    char letters[32] = "";
    const bool is_whole = body_decode(&body, START);
    for (size_t at = 0; is_whole && at < code.size; at++) {
        const struct body_instruction *found = body_instruction_at(&body, START + at);
        if (found)
            letters[strlen(letters)] =
                (found->decoded.probing == PROBE_HERE ? "OCJBRT" : "ocjbrt")[found->decoded.control];
    }
    assert_string_equal(is_whole ? letters : body.flaw, expected);
    body_free(&body);
}

TEST(x86_code_is_decoded_only_where_it_can_run)
{
    struct decoder *x86 = x86_decoder_new((struct x86_traits){.may_use_shadow_stack = true});
    assert_decodes(x86, CODE("\x55\xe8\x00\x01\x00\x00\x5d\xc3\xc3\x06"), "OcOR");
    assert_decodes(x86, CODE("\x74\x01\xf0\xff\x07\xc3"), "BoR");
    assert_decodes(x86, CODE("\xff\xe0\x90\xc3\x0f\x0b"), "JoRt");
    assert_decodes(x86, CODE("\xff\xe0\x00\x00\xc3"), "there seems to be data among the instructions");
    assert_decodes(x86, CODE("\x74\x01\xb0\xc3\xc3"), "a jump leads into an instruction");
    assert_decodes(x86, CODE("\x48\x8b"), "the bytes are no known instruction");
    x86->free(x86);
}

TEST(vector_instructions_with_the_opcode_of_a_jump_bear_no_probe)
{
    struct decoder *x86 = x86_decoder_new((struct x86_traits){.may_use_shadow_stack = true});
    assert_decodes(x86, CODE("\x62\xe2\x7d\x28\x7a\xc6\xc5\xf8\x77\xc5\xf9\xeb\xc1\x49\x90\xc3"), "ooooR");
    x86->free(x86);
}

TEST(arm64_code_has_its_branches_and_its_unsafe_instructions)
{
    struct decoder *arm;
    assert_no_error(arm64_decoder_new(&arm));
    /* paciasp; cbz x0, +8; bl; b.ne +8; tbz w0, 0, +4; autiasp; ret */
    assert_decodes(arm, WORDS(0xd503233f, 0xb4000040, 0x94000100, 0x54000041, 0x36000020, 0xd50323bf, RET), "OBcBBOR");
    /* ldaxr; add; stlxr; cbnz to the start; ret */
    assert_decodes(arm, WORDS(0x885ffc01, 0x11000421, 0x8802fc01, 0x35ffffa2, RET), "oOoBR");
    /* mrs x0, tpidr_el0; ldr x0 from the constant at the end; br x1; ret */
    assert_decodes(arm, WORDS(0xd53bd040, 0x58000060, 0xd61f0020, RET, RET, RET), "ooJR");
    /* adr x2, the second ret; str x2, [x0]; ret; ret */
    assert_decodes(arm, WORDS(0x10000062, 0xf9000002, RET, RET),
                   "it takes the address of bytes that may be code or data");
    arm->free(arm);
}

TEST(an_arm64_address_is_put_together_from_two_instructions)
{
    struct decoder *arm;
    assert_no_error(arm64_decoder_new(&arm));
    /* adrp x1, +0x1000; add x0, x1, 0x20; ldr x2, [x1, 0x18]; ret */
    struct body body = {arm, START, WORDS(0xb0000001, 0x91008020, 0xf9400c22, RET)};
    assert_true(body_decode(&body, START));
    assert_int_equal(body_instruction_at(&body, START + 4)->decoded.reference, START + 0x1020);
    assert_int_equal(body_instruction_at(&body, START + 8)->decoded.reference, START + 0x1018);
    body_free(&body);
    arm->free(arm);
}

/* Whatever the bytes, no probe can land inside an instruction that a jump or its neighbour leads to. */
TEST(in_random_code_each_way_leads_to_the_start_of_an_instruction)
{
    static const uint8_t bytes[] = {0x74, 0xeb, 0x01, 0x02, 0xfc, 0xc3, 0xb0, 0x50, 0x90, 0xff, 0xe0, 0x48};
    struct decoder *x86 = x86_decoder_new((struct x86_traits){.may_use_shadow_stack = true});
    uint64_t seed = 1;
    unsigned whole = 0;
    for (int round = 0; round < 5000; round++) {
        uint8_t code[16];
        for (size_t at = 0; at < sizeof code; at++)
            code[at] = bytes[random_below(&seed, sizeof bytes)];
        struct body body = {x86, START, {code, sizeof code}};
        const bool is_whole = body_decode(&body, START);
        whole += is_whole;
        for (size_t at = 0; is_whole && at < body.instructions.count; at++) {
            const struct decoded *decoded = &body.instructions.items[at].decoded;
            assert_true(!body_has(&body, decoded->target) || body_instruction_at(&body, decoded->target));
            for (size_t inside = 1; inside < decoded->size; inside++)
                assert_null(body_instruction_at(&body, decoded->address + inside));
        }
        body_free(&body);
    }
    assert_uint_in_range(whole, 500, 4500);
    x86->free(x86);
}

RUN_TESTS(cmocka_unit_test(x86_code_is_decoded_only_where_it_can_run),
          cmocka_unit_test(vector_instructions_with_the_opcode_of_a_jump_bear_no_probe),
          cmocka_unit_test(arm64_code_has_its_branches_and_its_unsafe_instructions),
          cmocka_unit_test(an_arm64_address_is_put_together_from_two_instructions),
          cmocka_unit_test(in_random_code_each_way_leads_to_the_start_of_an_instruction))
