/* Reading single instructions with libipt. It decodes them only while it follows a trace, so it is given a made-up
 * one that merely starts somewhere. */
#include "itrace/pt/instruction.h"

enum { TRACE_CAPACITY = 64, SOMEWHERE = 0x1000 };

enum {
    OPCODE_ESCAPE = 0x0f,
    OPCODE_INT3 = 0xcc,
    OPCODE_INT = 0xcd,
    OPCODE_INTO = 0xce,
    OPCODE_IRET = 0xcf,
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
    OPCODE_INT1 = 0xf1,
    ESCAPED_VIRTUALIZATION = 0x01,
};

struct instruction_reader {
    struct pt_insn_decoder *decoder;
    struct pt_encoder *encoder;
    /* The mode in which the decoder is ready for an instruction, if any. */
    enum pt_exec_mode ready_in;
    struct bytes code;
    uint8_t trace[TRACE_CAPACITY];
};

static int serve_code(uint8_t *buffer, size_t size, const struct pt_asid *space, uint64_t ip, void *context)
{
    struct instruction_reader *reader = context;
    size = MIN(size, reader->code.size);
    memcpy(buffer, reader->code.data, size);
    /* A second request is for the rest of an instruction that was cut off. */
    reader->code.size = 0;
    return size ? (int)size : -pte_nomap;
}

struct instruction_reader *instruction_reader_new(void)
{
    struct instruction_reader *reader = NEW(struct instruction_reader);
    struct pt_config config;
    pt_config_init(&config);
    config.begin = reader->trace;
    config.end = reader->trace + sizeof reader->trace;
    reader->encoder = pt_alloc_encoder(&config);
    reader->decoder = pt_insn_alloc_decoder(&config);
    if (!reader->encoder || !reader->decoder)
        out_of_memory();
    pt_image_set_callback(pt_insn_get_image(reader->decoder), serve_code, reader);
    return reader;
}

void instruction_reader_free(struct instruction_reader *reader)
{
    pt_insn_free_decoder(reader->decoder);
    pt_free_encoder(reader->encoder);
    free(reader);
}

static void restart(struct instruction_reader *reader, enum pt_exec_mode mode)
{
    const struct pt_packet packets[] = {
        {.type = ppt_psb},
        {.type = ppt_mode, .payload.mode = {.leaf = pt_mol_exec, .bits.exec = pt_set_exec_mode(mode)}},
        {.type = ppt_fup, .payload.ip = {pt_ipc_sext_48, SOMEWHERE}},
        {.type = ppt_psbend},
        {.type = ppt_tnt_8, .payload.tnt = {1, 0}},
    };
    pt_enc_sync_set(reader->encoder, 0);
    for (size_t at = 0; at < LENGTH_OF(packets); at++)
        pt_enc_next(reader->encoder, &packets[at]);
    struct pt_event event;
    for (int status = pt_insn_sync_set(reader->decoder, 0); status > 0 && (status & pts_event_pending);)
        status = pt_insn_event(reader->decoder, &event, sizeof event);
}

/* The instruction from its opcode on. */
static struct cursor skip_prefixes(const struct pt_insn *insn, enum pt_exec_mode mode)
{
    static const uint8_t PREFIXES[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3};
    enum { REX_MASK = 0xf0, REX = 0x40 };
    struct cursor in = cursor_over(insn->raw, insn->size, false);
    while (in.left && (memchr(PREFIXES, *in.at, sizeof PREFIXES) || (mode == ptem_64bit && (*in.at & REX_MASK) == REX)))
        cursor_u8(&in);
    return in;
}

static struct instruction relative(enum transfer transfer, uint16_t flags, struct cursor operand)
{
    const int32_t displacement = operand.left == sizeof(int8_t)    ? (int8_t)cursor_u8(&operand)
                                 : operand.left == sizeof(int16_t) ? (int16_t)cursor_u16(&operand)
                                                                   : cursor_i32(&operand);
    return (struct instruction){displacement, PH_BRANCH_TAKEN | flags, 0, transfer};
}

static struct instruction indirect(uint16_t flags)
{
    return (struct instruction){0, PH_BRANCH_TAKEN | flags, 0, TRANSFER_INDIRECT};
}

static struct instruction classify(const struct pt_insn *insn, enum pt_exec_mode mode)
{
    static const struct instruction PLAIN = {.transfer = TRANSFER_NONE};
    struct cursor in = skip_prefixes(insn, mode);
    const uint8_t opcode = cursor_u8(&in);
    const bool escaped = opcode == OPCODE_ESCAPE;
    const bool virtualizes = escaped && cursor_u8(&in) == ESCAPED_VIRTUALIZATION;
    switch (insn->iclass) {
    case ptic_cond_jump:
        return relative(TRANSFER_CONDITIONAL, PH_BRANCH_CONDITIONAL, in);
    case ptic_call:
        return opcode == OPCODE_CALL ? relative(TRANSFER_DIRECT, PH_BRANCH_CALL, in) : indirect(PH_BRANCH_CALL);
    case ptic_jump:
        return opcode == OPCODE_JUMP || opcode == OPCODE_SHORT_JUMP ? relative(TRANSFER_DIRECT, 0, in) : indirect(0);
    case ptic_far_jump:
        return indirect(0);
    case ptic_return:
        return indirect(PH_BRANCH_RETURN);
    case ptic_far_call:
        /* VMCALL and INT1 show in a trace as interruptions. */
        if (virtualizes || opcode == OPCODE_INT1)
            return PLAIN;
        if (opcode == OPCODE_INT3 || opcode == OPCODE_INT || opcode == OPCODE_INTO)
            return indirect(PH_BRANCH_CALL | PH_BRANCH_INTERRUPT);
        return indirect(PH_BRANCH_CALL | (escaped ? PH_BRANCH_SYSCALL : 0));
    case ptic_far_return:
        if (virtualizes)
            return indirect(PH_BRANCH_CALL | PH_BRANCH_VM_ENTRY);
        return indirect(PH_BRANCH_RETURN | (escaped                 ? PH_BRANCH_SYSCALL
                                            : opcode == OPCODE_IRET ? PH_BRANCH_INTERRUPT
                                                                    : 0));
    default:
        return PLAIN;
    }
}

bool instruction_read(struct instruction_reader *reader, struct bytes code, enum pt_exec_mode mode,
                      struct instruction *instruction)
{
    if (!code.size)
        return false;
    if (reader->ready_in != mode)
        restart(reader, mode);
    reader->code = code;
    struct pt_insn insn = {0};
    const int status = pt_insn_next(reader->decoder, &insn, sizeof insn);
    /* A branch does not fit the made-up trace, but has been decoded by the time that libipt notices. */
    reader->ready_in = status == 0 && insn.iclass == ptic_other ? mode : ptem_unknown;
    if (insn.iclass == ptic_error || !insn.size || insn.size > code.size)
        return false;
    *instruction = classify(&insn, mode);
    instruction->size = insn.size;
    return true;
}
