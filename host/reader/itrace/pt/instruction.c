#include "itrace/pt/instruction.h"

#include <Zydis/Zydis.h>

static struct instruction indirect(uint16_t flags)
{
    return (struct instruction){0, PH_BRANCH_TAKEN | flags, 0, TRANSFER_INDIRECT};
}

static struct instruction branch(const ZydisDecodedInstruction *decoded, enum transfer transfer, uint16_t flags)
{
    if (!decoded->raw.imm[0].is_relative)
        return indirect(flags);
    return (struct instruction){(int32_t)decoded->raw.imm[0].value.s, PH_BRANCH_TAKEN | flags, 0, transfer};
}

/* VMCALL, INT1 and the abort of a transaction show in a trace as interruptions, so they are no branches here. */
static struct instruction classify(const ZydisDecodedInstruction *decoded)
{
    static const struct instruction PLAIN = {.transfer = TRANSFER_NONE};
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return branch(decoded, TRANSFER_DIRECT, PH_BRANCH_CALL);
    case ZYDIS_MNEMONIC_JMP:
        return branch(decoded, TRANSFER_DIRECT, 0);
    case ZYDIS_MNEMONIC_RET:
        return indirect(PH_BRANCH_RETURN);
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_INTO:
        return indirect(PH_BRANCH_CALL | PH_BRANCH_INTERRUPT);
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_UIRET:
        return indirect(PH_BRANCH_RETURN | PH_BRANCH_INTERRUPT);
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_SYSENTER:
        return indirect(PH_BRANCH_CALL | PH_BRANCH_SYSCALL);
    case ZYDIS_MNEMONIC_SYSRET:
    case ZYDIS_MNEMONIC_SYSEXIT:
        return indirect(PH_BRANCH_RETURN | PH_BRANCH_SYSCALL);
    case ZYDIS_MNEMONIC_VMLAUNCH:
    case ZYDIS_MNEMONIC_VMRESUME:
        return indirect(PH_BRANCH_CALL | PH_BRANCH_VM_ENTRY);
    case ZYDIS_MNEMONIC_XBEGIN:
    case ZYDIS_MNEMONIC_XEND:
        return PLAIN;
    default:
        return decoded->meta.category == ZYDIS_CATEGORY_COND_BR
                   ? branch(decoded, TRANSFER_CONDITIONAL, PH_BRANCH_CONDITIONAL)
                   : PLAIN;
    }
}

bool instruction_read(struct bytes code, enum pt_exec_mode mode, struct instruction *instruction)
{
    ZydisDecoder decoder;
    if (mode == ptem_64bit)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    else if (mode == ptem_32bit)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
    else if (mode == ptem_16bit)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_16, ZYDIS_STACK_WIDTH_16);
    else
        return false;
    ZydisDecodedInstruction decoded;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.size, &decoded)))
        return false;
    *instruction = classify(&decoded);
    instruction->size = decoded.length;
    return true;
}
