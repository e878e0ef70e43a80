/* libdw is the reference. Files named on the command line are compared instead of those that this program maps. */
#include "unit.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <link.h>

#include "binary/elf_file.h"
#include "unwind/cfi_program.h"

enum { ADDRESSES_OF_A_FILE = 20000, CODE = 0x1000, RSP = 7, RIP = 16 };

static char **named_files;

static void assert_same_register(const struct rule *rule, Dwarf_Frame *frame, unsigned number)
{
    Dwarf_Op room[3];
    Dwarf_Op *operations;
    size_t count;
    assert_int_equal(dwarf_frame_register(frame, (int)number, room, &operations, &count), 0);
    for (size_t at = 0; at < rule->saved_count; at++) {
        if (rule->saved[at].number != number)
            continue;
        assert_uint_in_range(count, 1, 2);
        assert_int_equal(count == 2 ? operations[1].number : 0, (int64_t)rule->saved[at].offset);
        return;
    }
    bool is_computed = false;
    for (size_t at = 0; rule->computations && at < rule->computations->count; at++)
        is_computed |= rule->computations->registers[at].number == number;
    assert_int_equal(count > 0, is_computed);
    /* libdw takes a return address that stays in a scratch register for an undefined one. */
    if (number == rule->return_register && (number >= ARM64_LINK_REGISTER || number == RIP))
        assert_int_equal(!count && operations, !!(rule->flags & RULE_ROOT));
}

static void assert_same_rule(const struct rule *rule, Dwarf_Frame *frame, const struct architecture *architecture)
{
    bool is_signal;
    Dwarf_Op *cfa;
    size_t count;
    assert_int_equal(dwarf_frame_info(frame, NULL, NULL, &is_signal), rule->return_register);
    assert_int_equal(is_signal, !!(rule->flags & RULE_SIGNAL));
    assert_int_equal(dwarf_frame_cfa(frame, &cfa, &count), 0);
    if (rule->computations && rule->computations->cfa.size) {
        assert_int_equal(cfa->atom, rule->computations->cfa.data[0]);
    } else {
        assert_int_equal(cfa->number, rule->cfa_register);
        assert_int_equal(cfa->number2, (int64_t)rule->cfa_offset);
    }
    for (unsigned number = 0; number < architecture->register_count; number++)
        if (number != architecture->stack_pointer)
            assert_same_register(rule, frame, number);
}

/* Returns how many addresses had a rule. */
static size_t compare_with_libdw(const struct elf_file *file, bool with_header)
{
    const bool is_32_bit = file->header.e_ident[EI_CLASS] == ELFCLASS32;
    const struct architecture *architecture = architecture_find(
        file->header.e_machine == EM_AARCH64 ? "aarch64" : "x86_64", is_32_bit ? ABI_32_BITS : ABI_64_BITS);
    const struct section section = elf_file_section(file, ".eh_frame");
    const struct section text = elf_file_section(file, ".text");
    struct cfi_table table = {
        {elf_file_contents(file, &section), section.header.sh_addr}, true, architecture->word_size};
    const struct placed_bytes header = {elf_file_bytes_at(file, file->eh_frame_header), file->eh_frame_header};
    cfi_table_open(&table, with_header && header.address ? header : (struct placed_bytes){0});
    Dwarf_CFI *reference = dwarf_getcfi_elf(file->elf);
    struct arena arena = {0};
    uint64_t seed = 1;
    size_t compared = 0;
    for (size_t at = 0; reference && text.header.sh_size && at < ADDRESSES_OF_A_FILE; at++) {
        const uint64_t address = text.header.sh_addr + random_below(&seed, text.header.sh_size);
        AUTO_FREE Dwarf_Frame *frame = NULL;
        struct rule rule;
        if (dwarf_cfi_addrframe(reference, address, &frame) != 0)
            continue;
        if (!cfi_rule(&table, architecture, address, &arena, &rule))
            fail_msg("%s has no rule for %#llx", file->path, (unsigned long long)address);
        assert_same_rule(&rule, frame, architecture);
        compared++;
    }
    arena_free(&arena);
    dwarf_cfi_end(reference);
    cfi_table_free(&table);
    return compared;
}

static size_t compare_file(const char *path)
{
    struct elf_file *file = elf_file_open(path);
    const size_t compared = file ? compare_with_libdw(file, true) + compare_with_libdw(file, false) : 0;
    elf_file_close(file);
    return compared;
}

static int compare_mapped(struct dl_phdr_info *mapped, size_t size, void *compared)
{
    *(size_t *)compared += compare_file(*mapped->dlpi_name ? mapped->dlpi_name : "/proc/self/exe");
    return 0;
}

TEST(real_files_have_the_rules_that_libdw_finds)
{
    size_t compared = 0;
    for (char **path = named_files; *path; path++)
        compared += compare_file(*path);
    if (!*named_files)
        dl_iterate_phdr(compare_mapped, &compared);
    assert_true(compared > ADDRESSES_OF_A_FILE);
}

/* The rule that a .debug_frame with these instructions gives, `offset` bytes into their function. */
static bool rule_of(struct bytes instructions, uint64_t offset, struct rule *rule)
{
    enum { MINUS_EIGHT = 0x78 };
    struct __attribute__((packed)) {
        uint32_t cie_length, id;
        uint8_t cie[12];
        uint32_t fde_length, cie_offset;
        uint64_t start, size;
        uint8_t instructions[2 * MAX_REMEMBERED_STATES];
    } section = {16,
                 UINT32_MAX,
                 {1, 0, 1, MINUS_EIGHT, RIP, DW_CFA_def_cfa, RSP, 8, DW_CFA_offset | RIP, 1},
                 20 + sizeof section.instructions,
                 0,
                 CODE,
                 100};
    memcpy(section.instructions, instructions.data, instructions.size);
    struct cfi_table table = {{{(const uint8_t *)&section, sizeof section}, 0}, false, sizeof(uint64_t)};
    cfi_table_open(&table, (struct placed_bytes){0});
    struct arena arena = {0};
    const bool found = cfi_rule(&table, architecture_find("x86_64", ABI_64_BITS), CODE + offset, &arena, rule);
    arena_free(&arena);
    cfi_table_free(&table);
    return found;
}

#define INSTRUCTIONS(...) ((struct bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

TEST(a_row_holds_from_its_address_until_the_next)
{
    const struct bytes instructions = INSTRUCTIONS(DW_CFA_advance_loc | 2, DW_CFA_remember_state, DW_CFA_def_cfa_offset,
                                                   32, DW_CFA_advance_loc1, 2, DW_CFA_restore_state);
    struct rule rule = {0};
    for (uint64_t offset = 0; offset < 6; offset++) {
        assert_true(rule_of(instructions, offset, &rule));
        assert_int_equal(rule.cfa_offset, offset / 2 == 1 ? 32 : 8);
    }
    assert_false(rule_of(instructions, 100, &rule));
}

TEST(a_register_that_no_sample_has_is_passed_over)
{
    struct rule rule = {0};
    assert_true(rule_of(INSTRUCTIONS(DW_CFA_offset_extended, 0xff, 0xff, 0xff, 0x7f, 1), 0, &rule));
    assert_int_equal(rule.saved_count, 1);
}

TEST(damaged_instructions_give_no_rule)
{
    struct rule rule;
    uint8_t remembering[MAX_REMEMBERED_STATES + 1];
    memset(remembering, DW_CFA_remember_state, sizeof remembering);
    assert_true(rule_of((struct bytes){remembering, MAX_REMEMBERED_STATES}, 0, &rule));
    assert_false(rule_of((struct bytes){remembering, sizeof remembering}, 0, &rule));
    assert_false(rule_of(INSTRUCTIONS(DW_CFA_restore_state), 0, &rule));
    assert_false(rule_of(INSTRUCTIONS(DW_CFA_high_user), 0, &rule));
    assert_false(rule_of(INSTRUCTIONS(DW_CFA_def_cfa_register, 99), 0, &rule));
    assert_false(rule_of(INSTRUCTIONS(DW_CFA_def_cfa_expression, 0xff, 0x7f), 0, &rule));
}

/* How many functions a table has whose one CIE has that size. */
static size_t functions_with_cie_of(uint32_t size)
{
    const uint32_t cie[] = {size - sizeof size, UINT32_MAX};
    const uint8_t version_to_return_register[] = {1, 0, 1, 1, RIP};
    const struct {
        uint32_t length, cie_offset;
        uint64_t start, size;
    } fde = {sizeof fde - sizeof fde.length, 0, CODE, 100};
    AUTO_FREE uint8_t *section = must_allocate(size + sizeof fde, 1);
    memcpy(mempcpy(section, cie, sizeof cie), version_to_return_register, sizeof version_to_return_register);
    memcpy(section + size, &fde, sizeof fde);
    struct cfi_table table = {{{section, size + sizeof fde}, 0}, false, sizeof(uint64_t)};
    cfi_table_open(&table, (struct placed_bytes){0});
    cfi_table_free(&table);
    return table.scanned.count;
}

TEST(a_cie_past_the_limit_is_not_read)
{
    assert_int_equal(functions_with_cie_of(MAX_CIE_SIZE), 1);
    assert_int_equal(functions_with_cie_of(MAX_CIE_SIZE + 8), 0);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(real_files_have_the_rules_that_libdw_finds),
                                       cmocka_unit_test(a_row_holds_from_its_address_until_the_next),
                                       cmocka_unit_test(a_register_that_no_sample_has_is_passed_over),
                                       cmocka_unit_test(damaged_instructions_give_no_rule),
                                       cmocka_unit_test(a_cie_past_the_limit_is_not_read)};
    named_files = arguments + 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
