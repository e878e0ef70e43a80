#include <Zydis/Zydis.h>

#include "probes/decoder.h"
#include "util/memory.h"

enum { STACK_POINTER = 1 << 4, GOROUTINE = 1 << 14, OPCODE_NOP = 0x90 };

struct x86_decoder {
    struct decoder decoder;
    ZydisDecoder zydis;
    struct x86_traits traits;
};

static uint32_t bit_of(ZydisRegister name)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? 1U << ZydisRegisterGetId(whole) : 0;
}

static enum control control_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return CONTROL_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return CONTROL_JUMP;
    case ZYDIS_MNEMONIC_RET:
        return CONTROL_RETURN;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return CONTROL_TRAP;
    default:
        return instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE && instruction->raw.imm[0].is_relative
                   ? CONTROL_CONDITIONAL
                   : CONTROL_ONWARD;
    }
}

/* Kernels refuse a lock prefix, and those of the four segments that 64-bit code ignores. */
static bool has_refused_prefix(const ZydisDecodedInstruction *instruction)
{
    for (size_t at = 0; at < instruction->raw.prefix_count; at++)
        if (strchr("\xf0\x26\x2e\x36\x3e", instruction->raw.prefixes[at].value))
            return true;
    return false;
}

static bool is_harmed_by_stepping(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_INTERRUPT:
    case ZYDIS_CATEGORY_IO:
    case ZYDIS_CATEGORY_IOSTRINGOP:
    case ZYDIS_CATEGORY_STRINGOP:
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_SYSRET:
        return true;
    default:
        return instruction->mnemonic == ZYDIS_MNEMONIC_PUSHFQ || instruction->mnemonic == ZYDIS_MNEMONIC_POPFQ ||
               instruction->mnemonic == ZYDIS_MNEMONIC_XBEGIN || instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
    }
}

static enum probing probing_of(const struct x86_decoder *self, const ZydisDecodedInstruction *instruction,
                               const struct decoded *decoded)
{
    /* A kernel that emulates a call may leave out the shadow stack. */
    if (decoded->control == CONTROL_TRAP || is_harmed_by_stepping(instruction) ||
        (decoded->control == CONTROL_CALL && self->traits.may_use_shadow_stack))
        return PROBE_NOWHERE;
    /* Some kernels take a vector instruction for the jump that has the same opcode byte, and run that in its place.
     * They also skip an exchange that has the opcode of a nop, and turn a long nop into a call. */
    const bool is_mistaken = instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || decoded->is_padding ||
                             (instruction->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && instruction->opcode == OPCODE_NOP);
    if (!is_mistaken && !has_refused_prefix(instruction))
        return PROBE_HERE;
    return decoded->control == CONTROL_ONWARD && !(decoded->written_registers & STACK_POINTER) ? PROBE_AFTER
                                                                                               : PROBE_NOWHERE;
}

static void add_memory(const struct x86_decoder *self, const ZydisDecodedOperandMem *memory, struct decoded *decoded)
{
    const uint32_t registers = bit_of(memory->base) | bit_of(memory->index);
    const bool accesses = memory->type != ZYDIS_MEMOP_TYPE_AGEN;
    *(accesses ? &decoded->address_registers : &decoded->read_registers) |= registers;
    const bool is_relative = memory->base == ZYDIS_REGISTER_RIP;
    if (is_relative || (self->traits.has_fixed_addresses && memory->disp.value > 0)) {
        decoded->reference = (is_relative ? decoded->address + decoded->size : 0) + (uint64_t)memory->disp.value;
        decoded->accesses_reference = accesses;
    }
}

static void add_operand(const struct x86_decoder *self, const ZydisDecodedOperand *operand, struct decoded *decoded)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        decoded->read_registers |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? bit_of(operand->reg.value) : 0;
        decoded->written_registers |=
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? bit_of(operand->reg.value) : 0;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        add_memory(self, &operand->mem, decoded);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
        decoded->target = decoded->address + decoded->size + operand->imm.value.u;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && self->traits.has_fixed_addresses &&
               !decoded->reference) {
        decoded->reference = operand->imm.value.u;
    }
}

static bool decode(struct decoder *decoder, struct bytes code, uint64_t address, struct decoded *decoded)
{
    const struct x86_decoder *self = (struct x86_decoder *)decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&self->zydis, code.data, code.size, &instruction, operands)))
        return false;
    const ZydisInstructionCategory category = instruction.meta.category;
    *decoded = (struct decoded){
        .address = address,
        .size = instruction.length,
        .control = control_of(&instruction),
        .is_padding = instruction.mnemonic == ZYDIS_MNEMONIC_NOP,
        .is_addition = instruction.mnemonic == ZYDIS_MNEMONIC_ADD,
        .is_unusual = category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_IOSTRINGOP ||
                      instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
                      (instruction.length == 2 && !code.data[0] && !code.data[1]),
    };
    for (size_t at = 0; at < instruction.operand_count && !decoded->is_padding; at++)
        add_operand(self, &operands[at], decoded);
    /* Go reloads the register from thread-local storage after it has called assembly. */
    decoded->loses_goroutine =
        decoded->written_registers & GOROUTINE && !(instruction.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS);
    decoded->probing = probing_of(self, &instruction, decoded);
    return true;
}

static void free_decoder(struct decoder *decoder)
{
    free(decoder);
}

struct decoder *x86_decoder_new(struct x86_traits traits)
{
    struct x86_decoder *self = NEW(struct x86_decoder);
    *self = (struct x86_decoder){{decode, free_decoder}, .traits = traits};
    ZydisDecoderInit(&self->zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return &self->decoder;
}
