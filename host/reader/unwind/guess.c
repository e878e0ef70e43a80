#include "unwind/guess.h"

#define X86_PUSH_BP "\x55"
#define X86_RETURN "\xc3"
#define X86_64_BRANCH_TARGET "\xf3\x0f\x1e\xfa"
#define X86_64_MOVE_SP_TO_BP "\x48\x89\xe5"
#define X86_32_MOVE_SP_TO_BP "\x89\xe5"
#define X86_JUMP "\xe9"
#define X86_BOUNDED_JUMP "\xf2\xe9"
#define X86_PUSH_FROM_MEMORY "\xff\x35"
#define X86_32_PUSH_FROM_GOT "\xff\xb3"
/* mov $15, %rax; syscall */
#define X86_64_SIGRETURN "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"
/* mov x8, #139; svc #0 */
#define ARM64_SIGRETURN "\x68\x11\x80\xd2\x01\x00\x00\xd4"
#define ARM64_RETURN "\xc0\x03\x5f\xd6"
/* stp x16, x30, [sp, #-16]! */
#define ARM64_PLT_PUSH "\xf0\x7b\xbf\xa9"

enum {
    X86_PUSH_FROM_MEMORY_SIZE = 6,
    ARM64_INSTRUCTION_SIZE = 4,
    ARM64_PLT_HEADER_SIZE = 32,
    /* Where the kernel's signal frame holds the first register. */
    X86_64_SIGNAL_REGISTERS = 40,
    ARM64_SIGNAL_REGISTERS = 312,
    /* The dynamic loader's entry point is assembly without unwind data, of about this length. */
    ENTRY_CODE_SIZE = 72,
};

static bool has_at(struct bytes code, uint64_t offset, const char *bytes, size_t size)
{
    const struct cursor part = cursor_at(code, offset, size, false);
    return !part.overran && memcmp(part.at, bytes, size) == 0;
}

#define HAS_AT(code, offset, literal) has_at(code, offset, literal, sizeof(literal) - 1)

static struct rule empty_rule(const struct architecture *architecture, unsigned cfa_register, int32_t cfa_offset)
{
    return (struct rule){.cfa_register = (uint8_t)cfa_register,
                         .cfa_offset = cfa_offset,
                         .return_register = architecture->return_register};
}

void guess_signal_frame(const struct architecture *architecture, struct rule *rule)
{
    static const uint8_t x86_64_order[] = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16};
    const bool is_x86 = architecture->machine == EM_X86_64;
    *rule = empty_rule(architecture, architecture->stack_pointer,
                       is_x86 ? X86_64_SIGNAL_REGISTERS : ARM64_SIGNAL_REGISTERS);
    rule->flags = RULE_SIGNAL;
    rule->return_register = architecture->program_counter;
    for (unsigned slot = 0; slot <= architecture->program_counter; slot++)
        rule_save(rule, is_x86 ? x86_64_order[slot] : slot, (int32_t)(slot * architecture->word_size));
}

bool guess_signal_return(const struct architecture *architecture, struct bytes code, struct rule *rule)
{
    if (!(architecture->machine == EM_X86_64 && HAS_AT(code, 0, X86_64_SIGRETURN)) &&
        !(architecture->machine == EM_AARCH64 && HAS_AT(code, 0, ARM64_SIGRETURN)))
        return false;
    guess_signal_frame(architecture, rule);
    return true;
}

/* For code that has pushed `words` since it was called, and has changed no preserved register. */
static struct rule frameless_rule(const struct architecture *architecture, int32_t words)
{
    const int32_t word = architecture->word_size;
    struct rule rule = empty_rule(architecture, architecture->stack_pointer, words * word);
    if (has_link_register(architecture)) {
        rule.flags = RULE_IN_LINK_REGISTER;
    } else {
        rule.cfa_offset += word;
        rule_save(&rule, architecture->return_register, -word);
    }
    return rule;
}

static struct rule frame_pointer_rule(const struct architecture *architecture)
{
    const int32_t word = architecture->word_size;
    struct rule rule = empty_rule(architecture, architecture->frame_pointer, 2 * word);
    rule.flags = RULE_FRAME_POINTER;
    rule_save(&rule, architecture->frame_pointer, -2 * word);
    rule_save(&rule, architecture->return_register, -word);
    return rule;
}

/* The section of stubs that holds an address, and the offset in it. */
static bool find_plt(const struct elf_file *file, uint64_t address, struct bytes *plt, uint64_t *offset)
{
    for (size_t at = 0; at < file->sections.count; at++) {
        const struct section *section = &file->sections.items[at];
        *offset = address - section->header.sh_addr;
        if (!(section->header.sh_flags & SHF_EXECINSTR) || *offset >= section->header.sh_size)
            continue;
        *plt = elf_file_contents(file, section);
        return starts_with(section->name, ".plt") || strcmp(section->name, ".iplt") == 0;
    }
    return false;
}

static bool pushes_link_map(struct bytes plt, uint64_t offset)
{
    return HAS_AT(plt, offset, X86_PUSH_FROM_MEMORY) || HAS_AT(plt, offset, X86_32_PUSH_FROM_GOT);
}

/* A stub pushes only on its way to the dynamic loader. On x86 that is its index, then the link map. */
static int32_t words_pushed_in_plt(const struct architecture *architecture, struct bytes plt, uint64_t offset)
{
    if (architecture->machine == EM_AARCH64) {
        for (uint64_t at = 0; offset < ARM64_PLT_HEADER_SIZE && at < offset; at += ARM64_INSTRUCTION_SIZE)
            if (HAS_AT(plt, at, ARM64_PLT_PUSH))
                return 2;
        return 0;
    }
    if (pushes_link_map(plt, offset - X86_PUSH_FROM_MEMORY_SIZE))
        return 2;
    return pushes_link_map(plt, offset) || HAS_AT(plt, offset, X86_JUMP) || HAS_AT(plt, offset, X86_BOUNDED_JUMP);
}

/* At the edges of a function the frame pointer is still, or again, the caller's. Elsewhere this returns -1. */
static int32_t words_pushed_at_edge(const struct architecture *architecture, struct bytes code)
{
    if (architecture->machine == EM_AARCH64)
        return HAS_AT(code, 0, ARM64_RETURN) ? 0 : -1;
    if (HAS_AT(code, 0, X86_RETURN) || HAS_AT(code, 0, X86_64_BRANCH_TARGET X86_PUSH_BP) ||
        HAS_AT(code, 0, X86_PUSH_BP X86_64_MOVE_SP_TO_BP) || HAS_AT(code, 0, X86_PUSH_BP X86_32_MOVE_SP_TO_BP))
        return 0;
    return HAS_AT(code, 0, X86_64_MOVE_SP_TO_BP) || HAS_AT(code, 0, X86_32_MOVE_SP_TO_BP) ? 1 : -1;
}

static bool is_entry_code(const struct code_place *place)
{
    const uint64_t entry = place->file ? place->file->header.e_entry : 0;
    return entry && place->link_address - entry < ENTRY_CODE_SIZE;
}

void guess_rule(const struct architecture *architecture, const struct code_place *place, struct rule *rule)
{
    struct bytes plt;
    uint64_t offset;
    int32_t words = -1;
    if (place->interrupted && place->file && find_plt(place->file, place->link_address, &plt, &offset))
        words = words_pushed_in_plt(architecture, plt, offset);
    else if (place->interrupted)
        words = words_pushed_at_edge(architecture, place->code);
    *rule = words < 0 ? frame_pointer_rule(architecture) : frameless_rule(architecture, words);
    if (words < 0 && is_entry_code(place))
        rule->flags = RULE_ROOT;
}
