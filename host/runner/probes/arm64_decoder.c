#include <capstone/capstone.h>
#include <dlfcn.h>

#include "probes/decoder.h"
#include "util/memory.h"

enum { INSTRUCTION_SIZE = 4, LINK_REGISTER = 30, STACK_POINTER = 31, GOROUTINE = 28, REGISTER_COUNT = 32 };

/* Linking capstone would cost each run of the program its 77,000 relocations, so it is loaded when it is needed. */
struct capstone {
    __typeof__(cs_open) *open;
    __typeof__(cs_close) *close;
    __typeof__(cs_option) *option;
    __typeof__(cs_disasm) *disasm;
    __typeof__(cs_free) *free;
    csh handle;
};

struct arm64_decoder {
    struct decoder decoder;
    struct capstone capstone;
    /* What an adrp has left in each register, or 0. */
    uint64_t pages[REGISTER_COUNT];
};

/* Whether a mnemonic is among words, each of which stands between spaces. */
static bool is_one_of(const cs_insn *instruction, const char *words)
{
    char word[sizeof instruction->mnemonic + 2];
    snprintf(word, sizeof word, " %s ", instruction->mnemonic);
    return strstr(words, word);
}

static uint32_t bit_of(unsigned name)
{
    if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28)
        return 1U << (name - ARM64_REG_X0);
    if (name >= ARM64_REG_W0 && name <= ARM64_REG_W30)
        return 1U << (name - ARM64_REG_W0);
    return name == ARM64_REG_X29   ? 1U << (LINK_REGISTER - 1)
           : name == ARM64_REG_X30 ? 1U << LINK_REGISTER
           : name == ARM64_REG_SP  ? 1U << STACK_POINTER
                                   : 0;
}

static enum control control_of(const cs_insn *instruction)
{
    const char *name = instruction->mnemonic;
    if (starts_with(name, "b.") || starts_with(name, "bc.") || is_one_of(instruction, " cbz cbnz tbz tbnz "))
        return CONTROL_CONDITIONAL;
    return is_one_of(instruction, " bl blr blraa blraaz blrab blrabz ") ? CONTROL_CALL
           : is_one_of(instruction, " b br braa braaz brab brabz ")     ? CONTROL_JUMP
           : is_one_of(instruction, " ret retaa retab ")                ? CONTROL_RETURN
           : is_one_of(instruction, " brk hlt udf ")                    ? CONTROL_TRAP
                                                                        : CONTROL_ONWARD;
}

static enum probing probing_of(const cs_insn *instruction, const struct decoded *decoded, bool loads_literal)
{
    const char *name = instruction->mnemonic;
    /* A trap between an exclusive load and its store makes the store fail, for ever. */
    const bool is_exclusive =
        starts_with(name, "ldx") || starts_with(name, "ldax") || starts_with(name, "stx") || starts_with(name, "stlx");
    if (is_exclusive || decoded->control == CONTROL_CALL || decoded->control == CONTROL_TRAP ||
        is_one_of(instruction, " svc retaa retab braa braaz brab brabz "))
        return PROBE_NOWHERE;
    /* Some kernels fault when they emulate the load of a literal, and none steps a system instruction. */
    if (!loads_literal && !is_one_of(instruction, " mrs msr sys dc ic "))
        return PROBE_HERE;
    return decoded->written_registers & (1U << STACK_POINTER | 1U << LINK_REGISTER) ? PROBE_NOWHERE : PROBE_AFTER;
}

static uint64_t page_in(const struct arm64_decoder *self, uint32_t registers)
{
    return registers ? self->pages[__builtin_ctz(registers)] : 0;
}

/* Returns the last constant among the operands. */
static uint64_t add_operands(const struct arm64_decoder *self, const cs_insn *instruction, struct decoded *decoded)
{
    const cs_arm64 *detail = &instruction->detail->arm64;
    const bool has_result = decoded->control == CONTROL_ONWARD && !starts_with(instruction->mnemonic, "st") &&
                            !is_one_of(instruction, " cmp cmn tst ccmp ccmn ");
    uint64_t constant = 0;
    for (const cs_arm64_op *operand = detail->operands; operand < detail->operands + detail->op_count; operand++) {
        if (operand->type == ARM64_OP_REG) {
            *(has_result && operand == detail->operands ? &decoded->written_registers : &decoded->read_registers) |=
                bit_of(operand->reg);
        } else if (operand->type == ARM64_OP_IMM) {
            constant = (uint64_t)operand->imm;
        } else if (operand->type == ARM64_OP_MEM) {
            const uint64_t page = page_in(self, bit_of(operand->mem.base));
            decoded->address_registers = page ? 0 : bit_of(operand->mem.base) | bit_of(operand->mem.index);
            decoded->reference = page ? page + (uint64_t)operand->mem.disp : 0;
            decoded->accesses_reference = page;
        }
    }
    return constant;
}

static void describe(struct arm64_decoder *self, const cs_insn *instruction, struct decoded *decoded)
{
    decoded->control = control_of(instruction);
    decoded->is_padding = is_one_of(instruction, " nop ");
    decoded->is_addition = is_one_of(instruction, " add ");
    const uint64_t constant = add_operands(self, instruction, decoded);
    const bool loads_literal = is_one_of(instruction, " ldr ldrsw ") && !strchr(instruction->op_str, '[');
    if (decoded->control != CONTROL_ONWARD && decoded->control != CONTROL_TRAP) {
        decoded->target = constant;
    } else if (loads_literal || is_one_of(instruction, " adr ")) {
        decoded->reference = constant;
        decoded->accesses_reference = loads_literal;
    } else if (decoded->is_addition && page_in(self, decoded->read_registers)) {
        decoded->reference = page_in(self, decoded->read_registers) + constant;
        decoded->is_addition = false;
    }
    if (decoded->written_registers)
        self->pages[__builtin_ctz(decoded->written_registers)] = is_one_of(instruction, " adrp ") ? constant : 0;
    decoded->loses_goroutine = decoded->written_registers & 1U << GOROUTINE;
    decoded->probing = probing_of(instruction, decoded, loads_literal);
}

static bool decode(struct decoder *decoder, struct bytes code, uint64_t address, struct decoded *decoded)
{
    enum { BRANCH_MASK = 0x1c, GROUP_OF_BRANCHES = 0x14, SVE_MASK = 0x1e, GROUP_OF_SVE = 0x04 };
    struct arm64_decoder *self = (struct arm64_decoder *)decoder;
    if (code.size < INSTRUCTION_SIZE || address % INSTRUCTION_SIZE)
        return false;
    *decoded = (struct decoded){.address = address, .size = INSTRUCTION_SIZE, .probing = PROBE_NOWHERE};
    cs_insn *instruction;
    if (self->capstone.disasm(self->capstone.handle, code.data, INSTRUCTION_SIZE, address, 1, &instruction)) {
        describe(self, instruction, decoded);
        self->capstone.free(instruction, 1);
        return true;
    }
    /* capstone 4 lacks the atomics and SVE. Their size is known all the same, and their group says that they do not
     * branch. Zero never runs. */
    decoded->control = memcmp(code.data, "\0\0\0", INSTRUCTION_SIZE) == 0 ? CONTROL_TRAP : CONTROL_ONWARD;
    decoded->is_unusual = decoded->control == CONTROL_ONWARD;
    const bool is_sve = (code.data[INSTRUCTION_SIZE - 1] & SVE_MASK) == GROUP_OF_SVE;
    /* The lowest bits say which register gets the result. */
    if (is_sve && code.data[0] % REGISTER_COUNT < GOROUTINE)
        decoded->probing = PROBE_AFTER;
    return (code.data[INSTRUCTION_SIZE - 1] & BRANCH_MASK) != GROUP_OF_BRANCHES;
}

static void free_decoder(struct decoder *decoder)
{
    struct capstone *capstone = &((struct arm64_decoder *)decoder)->capstone;
    capstone->close(&capstone->handle);
    free(decoder);
}

struct error *arm64_decoder_new(struct decoder **decoder)
{
    AUTO_FREE char *name = must_format("libcapstone.so.%d", CS_API_MAJOR);
    void *library = dlopen(name, RTLD_NOW | RTLD_NODELETE);
    if (!library)
        return error_failed("cannot decode arm64 code: %s.\nInstall the package libcapstone%d.", dlerror(),
                            CS_API_MAJOR);
    struct capstone capstone = {dlsym(library, "cs_open"), dlsym(library, "cs_close"), dlsym(library, "cs_option"),
                                dlsym(library, "cs_disasm"), dlsym(library, "cs_free")};
    if (capstone.open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &capstone.handle) != CS_ERR_OK)
        return error_failed("cannot decode arm64 code: %s was built without it.", name);
    capstone.option(capstone.handle, CS_OPT_DETAIL, CS_OPT_ON);
    struct arm64_decoder *self = NEW(struct arm64_decoder);
    *self = (struct arm64_decoder){{decode, free_decoder}, capstone};
    *decoder = &self->decoder;
    return NULL;
}
