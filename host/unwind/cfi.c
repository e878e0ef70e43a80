#include "unwind/cfi.h"

#include <dwarf.h>
#include <gelf.h>

#include "binary/binary_private.h"
#include "binary/dwarf/debug_frames.h"
#include "unwind/cfi_check.h"

struct tables {
    struct code_kind kind;
    Dwarf_CFI *eh_frame;
    /* The debug file is sought only when .eh_frame lacks an address. */
    bool debug_was_sought;
    Dwarf_CFI *debug_frame;
};

/* A rule, and its computations until their number is known. */
struct draft {
    struct rule *rule;
    struct arena *arena;
    struct expression cfa;
    size_t count;
    struct computed_register registers[MAX_REGISTERS];
};

static bool fits_offset(uint64_t offset)
{
    return (int64_t)offset == (int32_t)offset;
}

static struct expression keep(struct draft *draft, const Dwarf_Op *operations, size_t count)
{
    /* One past the limit is enough to fail. */
    count = MIN(count, MAX_EXPRESSION_STEPS + 1);
    return (struct expression){arena_copy(draft->arena, operations, count * sizeof *operations), count};
}

static bool read_cfa(struct draft *draft, Dwarf_Frame *frame)
{
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0)
        return false;
    if (count == 1 && operations->atom == DW_OP_bregx && operations->number < MAX_REGISTERS &&
        fits_offset(operations->number2)) {
        draft->rule->cfa_register = (uint8_t)operations->number;
        draft->rule->cfa_offset = (int32_t)operations->number2;
    } else {
        draft->cfa = keep(draft, operations, count);
    }
    return true;
}

/* Whether the operations are just the CFA plus an offset. */
static bool is_cfa_offset(const Dwarf_Op *operations, size_t count, int32_t *offset)
{
    if (count == 0 || count > 2 || operations[0].atom != DW_OP_call_frame_cfa)
        return false;
    *offset = count == 2 ? (int32_t)operations[1].number : 0;
    return count == 1 || (operations[1].atom == DW_OP_plus_uconst && fits_offset(operations[1].number));
}

static void add_register(struct draft *draft, const struct architecture *architecture, unsigned number,
                         const Dwarf_Op *operations, size_t count)
{
    const uint8_t last = operations[count - 1].atom;
    const bool is_value = last == DW_OP_stack_value || last == DW_OP_regx;
    int32_t offset;
    if (!is_value && is_cfa_offset(operations, count, &offset))
        rule_save(draft->rule, number, offset);
    /* That the caller's stack pointer is the CFA goes without saying. */
    else if (number != architecture->stack_pointer || last != DW_OP_stack_value ||
             !is_cfa_offset(operations, count - 1, &offset) || offset != 0)
        draft->registers[draft->count++] =
            (struct computed_register){keep(draft, operations, count), (uint8_t)number, !is_value};
}

static bool read_registers(struct draft *draft, const struct architecture *architecture, Dwarf_Frame *frame)
{
    for (unsigned number = 0; number < architecture->register_count; number++) {
        Dwarf_Op room[3];
        Dwarf_Op *operations;
        size_t count;
        if (dwarf_frame_register(frame, (int)number, room, &operations, &count) != 0)
            return false;
        /* libdw calls some preserved registers undefined when the data is silent, so that counts only for the return
         * address. */
        if (count)
            add_register(draft, architecture, number, operations, count);
        else if (number == draft->rule->return_register && operations)
            draft->rule->flags |= RULE_ROOT;
        else if (number == draft->rule->return_register && number == architecture->program_counter)
            return false;
        else if (number == draft->rule->return_register && number == architecture->return_register)
            draft->rule->flags |= RULE_IN_LINK_REGISTER;
    }
    return true;
}

bool cfi_rule(Dwarf_CFI *table, const struct architecture *architecture, uint64_t link_address, struct arena *arena,
              struct rule *rule)
{
    AUTO_FREE Dwarf_Frame *frame = NULL;
    if (!table || dwarf_cfi_addrframe(table, link_address, &frame) != 0)
        return false;
    bool is_signal = false;
    const int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (return_register < 0 || return_register >= architecture->register_count)
        return false;
    *rule = (struct rule){.return_register = (uint8_t)return_register, .flags = is_signal ? RULE_SIGNAL : 0};
    struct draft draft = {.rule = rule, .arena = arena};
    if (!read_cfa(&draft, frame) || !read_registers(&draft, architecture, frame))
        return false;
    if (draft.cfa.count || draft.count) {
        const size_t size = draft.count * sizeof *draft.registers;
        struct computations *computations = arena_allocate(arena, sizeof *computations + size);
        computations->cfa = draft.cfa;
        computations->count = draft.count;
        memcpy(computations->registers, draft.registers, size);
        rule->computations = computations;
    }
    return true;
}

static void release_tables(void *data)
{
    struct tables *tables = data;
    if (tables->eh_frame)
        dwarf_cfi_end(tables->eh_frame);
    free(tables);
}

static struct tables *tables_of(struct binary *binary)
{
    struct attachment *attachment = binary_attachment(binary, ATTACHMENT_UNWIND);
    if (!attachment->data) {
        struct tables *tables = NEW(struct tables);
        Elf *elf = binary_elf(binary);
        tables->kind = (struct code_kind){binary_machine(binary), elf_file_is_go(binary_layout(binary))};
        tables->eh_frame = elf && cfi_within_limits(elf, ".eh_frame") ? dwarf_getcfi_elf(elf) : NULL;
        *attachment = (struct attachment){tables, release_tables};
    }
    return attachment->data;
}

struct code_kind cfi_code_kind(struct binary *binary)
{
    binary_lock(binary);
    const struct code_kind kind = tables_of(binary)->kind;
    binary_unlock(binary);
    return kind;
}

bool cfi_rule_in_binary(struct binary *binary, const struct architecture *architecture, uint64_t link_address,
                        struct arena *arena, struct rule *rule)
{
    struct tables *tables = tables_of(binary);
    if (tables->kind.machine != architecture->machine)
        return false;
    if (cfi_rule(tables->eh_frame, architecture, link_address, arena, rule))
        return true;
    if (!tables->debug_was_sought) {
        tables->debug_was_sought = true;
        Dwarf *dwarf = binary_debug_frames(binary);
        if (dwarf && cfi_within_limits(dwarf_getelf(dwarf), ".debug_frame"))
            tables->debug_frame = dwarf_getcfi(dwarf);
    }
    return cfi_rule(tables->debug_frame, architecture, link_address, arena, rule);
}
