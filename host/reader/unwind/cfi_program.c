#include "unwind/cfi_program.h"

#include <dwarf.h>

#include "util/leb128.h"

enum { PRIMARY_BITS = 0xc0, OPERAND_BITS = 0x3f };
/* They say whether arm64's return address is signed, which the unwinder finds out by itself. */
enum { NEGATE_SIGNING_WITH_PC = 0x2c, NEGATE_SIGNING = 0x2d };

enum recovery_kind { UNCHANGED, UNDEFINED, AT_OFFSET, IS_OFFSET, IN_REGISTER, AT_EXPRESSION, IS_EXPRESSION };

/* How to get one of the caller's registers. */
struct recovery {
    enum recovery_kind kind;
    /* An offset from the CFA, a register, or where an expression's length lies in the section. */
    uint64_t operand;
};

struct row {
    uint64_t cfa_register;
    uint64_t cfa_offset;
    /* Where its length lies in the section, or 0 if the CFA is the register plus the offset. */
    uint64_t cfa_expression;
    /* The last stands for all those that no sample has. */
    struct recovery registers[MAX_REGISTERS + 1];
};

struct program {
    const struct cfi_entry *entry;
    uint64_t location;
    struct row row;
    /* As the CIE left it. */
    struct row initial;
    size_t remembered_count;
    struct row remembered[MAX_REMEMBERED_STATES];
};

static size_t read_register(struct cursor *in)
{
    return register_of_dwarf(cursor_uleb128(in));
}

static uint64_t read_offset(const struct program *program, struct cursor *in, bool is_signed)
{
    return cursor_leb128(in, is_signed) * (uint64_t)program->entry->data_alignment;
}

static uint64_t skip_expression(const struct program *program, struct cursor *in)
{
    const uint64_t place = (uint64_t)(in->at - program->entry->table->section.bytes.data);
    cursor_bytes(in, cursor_uleb128(in));
    return place;
}

/* The instructions whose first operand is the register that they are about. False for any other. */
static bool describe_register(struct program *program, uint8_t opcode, struct cursor *in)
{
    const size_t number = read_register(in);
    struct recovery *recovery = &program->row.registers[number];
    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        *recovery = (struct recovery){AT_OFFSET, read_offset(program, in, opcode == DW_CFA_offset_extended_sf)};
        return true;
    case DW_CFA_GNU_negative_offset_extended:
        *recovery = (struct recovery){AT_OFFSET, 0 - read_offset(program, in, false)};
        return true;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        *recovery = (struct recovery){IS_OFFSET, read_offset(program, in, opcode == DW_CFA_val_offset_sf)};
        return true;
    case DW_CFA_register:
        *recovery = (struct recovery){IN_REGISTER, read_register(in)};
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        *recovery = (struct recovery){opcode == DW_CFA_expression ? AT_EXPRESSION : IS_EXPRESSION,
                                      skip_expression(program, in)};
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        *recovery = (struct recovery){opcode == DW_CFA_undefined ? UNDEFINED : UNCHANGED};
        return true;
    case DW_CFA_restore_extended:
        *recovery = program->initial.registers[number];
        return true;
    default:
        return false;
    }
}

static bool advance(struct program *program, uint64_t steps)
{
    program->location = saturating_add(program->location, steps * program->entry->code_alignment);
    return true;
}

static bool obey_extended(struct program *program, uint8_t opcode, struct cursor *in)
{
    struct row *row = &program->row;
    switch (opcode) {
    case DW_CFA_nop:
    case NEGATE_SIGNING:
    case NEGATE_SIGNING_WITH_PC:
        return true;
    case DW_CFA_GNU_args_size:
        cursor_uleb128(in);
        return true;
    case DW_CFA_set_loc:
        program->location = cfi_read_address(program->entry, in);
        return true;
    case DW_CFA_advance_loc1:
        return advance(program, cursor_u8(in));
    case DW_CFA_advance_loc2:
        return advance(program, cursor_u16(in));
    case DW_CFA_advance_loc4:
        return advance(program, cursor_u32(in));
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        row->cfa_register = read_register(in);
        row->cfa_offset = opcode == DW_CFA_def_cfa ? cursor_uleb128(in) : read_offset(program, in, true);
        row->cfa_expression = 0;
        return true;
    case DW_CFA_def_cfa_register:
        row->cfa_register = read_register(in);
        row->cfa_expression = 0;
        return true;
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
        row->cfa_offset = opcode == DW_CFA_def_cfa_offset ? cursor_uleb128(in) : read_offset(program, in, true);
        return true;
    case DW_CFA_def_cfa_expression:
        row->cfa_expression = skip_expression(program, in);
        return true;
    case DW_CFA_remember_state:
        if (program->remembered_count == MAX_REMEMBERED_STATES)
            return false;
        program->remembered[program->remembered_count++] = *row;
        return true;
    case DW_CFA_restore_state:
        if (!program->remembered_count)
            return false;
        *row = program->remembered[--program->remembered_count];
        return true;
    default:
        return describe_register(program, opcode, in);
    }
}

static bool run_until(struct program *program, struct cursor in, uint64_t link_address)
{
    while (in.left && program->location <= link_address) {
        const uint8_t opcode = cursor_u8(&in);
        const unsigned operand = opcode & OPERAND_BITS;
        if ((opcode & PRIMARY_BITS) == DW_CFA_advance_loc)
            advance(program, operand);
        else if ((opcode & PRIMARY_BITS) == DW_CFA_offset)
            program->row.registers[register_of_dwarf(operand)] =
                (struct recovery){AT_OFFSET, read_offset(program, &in, false)};
        else if ((opcode & PRIMARY_BITS) == DW_CFA_restore)
            program->row.registers[register_of_dwarf(operand)] = program->initial.registers[register_of_dwarf(operand)];
        else if (!obey_extended(program, opcode, &in))
            return false;
    }
    return !in.overran;
}

/* A copy, since a jitdump may move. One that is too long to be evaluated is cut, so that it fails. */
static struct bytes expression_at(const struct cfi_table *table, uint64_t place, struct arena *arena)
{
    struct cursor in = cursor_over(table->section.bytes.data + place, table->section.bytes.size - place, false);
    const uint64_t size = cursor_uleb128(&in);
    static const uint8_t failing[] = {DW_OP_hi_user};
    return size && size <= MAX_EXPRESSION_SIZE ? (struct bytes){arena_copy(arena, in.at, size), size}
                                               : (struct bytes){failing, sizeof failing};
}

/* The CFA is on the stack when a register's expression starts. */
static struct bytes expression_of(const struct cfi_table *table, struct recovery recovery, struct arena *arena)
{
    if (recovery.kind == AT_EXPRESSION || recovery.kind == IS_EXPRESSION)
        return expression_at(table, recovery.operand, arena);
    if (recovery.kind == IN_REGISTER) {
        const uint8_t read[] = {DW_OP_regx, (uint8_t)recovery.operand};
        return (struct bytes){arena_copy(arena, read, sizeof read), sizeof read};
    }
    uint8_t add[] = {DW_OP_const8u, [1 + sizeof recovery.operand] = DW_OP_plus};
    memcpy(add + 1, &recovery.operand, sizeof recovery.operand);
    return (struct bytes){arena_copy(arena, add, sizeof add), sizeof add};
}

static bool fits_offset(uint64_t offset)
{
    return (int64_t)offset == (int32_t)offset;
}

static void add_registers(const struct program *program, const struct architecture *architecture, struct arena *arena,
                          struct rule *rule)
{
    const struct cfi_table *table = program->entry->table;
    struct computed_register computed[MAX_REGISTERS];
    size_t count = 0;
    for (unsigned number = 0; number < architecture->register_count; number++) {
        const struct recovery recovery = program->row.registers[number];
        /* That the caller's stack pointer is the CFA goes without saying. */
        const bool is_implied =
            number == architecture->stack_pointer && recovery.kind == IS_OFFSET && !recovery.operand;
        if (recovery.kind == AT_OFFSET && fits_offset(recovery.operand))
            rule_save(rule, number, (int32_t)recovery.operand);
        else if (recovery.kind != UNCHANGED && recovery.kind != UNDEFINED && !is_implied)
            computed[count++] =
                (struct computed_register){expression_of(table, recovery, arena), (uint8_t)number,
                                           recovery.kind == AT_OFFSET || recovery.kind == AT_EXPRESSION};
    }
    if (!count && !program->row.cfa_expression)
        return;
    struct computations *computations = arena_allocate(arena, sizeof *computations + count * sizeof *computed);
    if (program->row.cfa_expression)
        computations->cfa = expression_at(table, program->row.cfa_expression, arena);
    computations->count = count;
    memcpy(computations->registers, computed, count * sizeof *computed);
    rule->computations = computations;
}

static bool make_rule(const struct program *program, const struct architecture *architecture, struct arena *arena,
                      struct rule *rule)
{
    const struct row *row = &program->row;
    const uint64_t return_register = program->entry->return_register;
    if (return_register >= architecture->register_count ||
        (!row->cfa_expression && (row->cfa_register == MAX_REGISTERS || !fits_offset(row->cfa_offset))))
        return false;
    const enum recovery_kind of_return = row->registers[return_register].kind;
    if (of_return == UNCHANGED && return_register == architecture->program_counter)
        return false;
    const bool is_in_link_register = of_return == UNCHANGED && return_register == architecture->return_register;
    *rule = (struct rule){
        .cfa_offset = row->cfa_expression ? 0 : (int32_t)row->cfa_offset,
        .cfa_register = row->cfa_expression ? 0 : (uint8_t)row->cfa_register,
        .return_register = (uint8_t)return_register,
        .flags = (program->entry->is_signal ? RULE_SIGNAL : 0) | (of_return == UNDEFINED ? RULE_ROOT : 0) |
                 (is_in_link_register ? RULE_IN_LINK_REGISTER : 0),
    };
    add_registers(program, architecture, arena, rule);
    return true;
}

bool cfi_rule(const struct cfi_table *table, const struct architecture *architecture, uint64_t link_address,
              struct arena *arena, struct rule *rule)
{
    struct cfi_entry entry;
    if (!cfi_table_find(table, link_address, &entry))
        return false;
    /* Clearing the remembered states would take longer than all the rest. */
    struct program program;
    program.entry = &entry;
    program.location = entry.start;
    program.remembered_count = 0;
    program.row = program.initial = (struct row){.cfa_register = MAX_REGISTERS};
    if (!run_until(&program, entry.initial_instructions, UINT64_MAX))
        return false;
    program.initial = program.row;
    program.location = entry.start;
    return run_until(&program, entry.instructions, link_address) && make_rule(&program, architecture, arena, rule);
}
