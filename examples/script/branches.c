/* Branches: the kind of a traced one, and the entries of a hardware branch stack. */
#include "columns.h"
#include "script.h"

enum {
    INTERRUPTS_DISABLED = 1 << 13,
    INTERRUPTS_TOGGLED = 1 << 14,
    /* These follow the kind, in brackets. */
    STATE_FLAGS = PH_BRANCH_IN_TX | INTERRUPTS_DISABLED | INTERRUPTS_TOGGLED,
    KIND_WIDTH = 15,
    STATE_WIDTH = 6,
    FLAGS_ROOM = 128,
};

static const char *branch_kind(uint32_t flags)
{
    switch (flags ^ PH_BRANCH_TAKEN) {
    case 0:
        return "jmp";
    case PH_BRANCH_CONDITIONAL:
        return "jcc";
    case PH_BRANCH_CALL:
        return "call";
    case PH_BRANCH_RETURN:
        return "return";
    case PH_BRANCH_CALL | PH_BRANCH_SYSCALL:
        return "syscall";
    case PH_BRANCH_RETURN | PH_BRANCH_SYSCALL:
        return "sysret";
    case PH_BRANCH_CALL | PH_BRANCH_INTERRUPT:
        return "int";
    case PH_BRANCH_RETURN | PH_BRANCH_INTERRUPT:
        return "iret";
    case PH_BRANCH_CALL | PH_BRANCH_INTERRUPT | PH_BRANCH_ASYNC:
        return "hw int";
    case PH_BRANCH_CALL | PH_BRANCH_VM_ENTRY:
        return "vmentry";
    case PH_BRANCH_CALL | PH_BRANCH_VM_EXIT:
        return "vmexit";
    case PH_BRANCH_ASYNC:
        return "async";
    case PH_BRANCH_TX_ABORT:
        return "tx abrt";
    case PH_BRANCH_TRACE_BEGIN:
        return "tr strt";
    case PH_BRANCH_TRACE_END:
        return "tr end";
    default:
        return NULL;
    }
}

static char *put_string(char *to, const char *string)
{
    return put_bytes(to, string, strlen(string));
}

/* One letter for each bit that is set. */
static char *put_flag_letters(char *to, uint32_t flags)
{
    static const char letters[] = "bcrosyiABExghDt?????????????????";
    for (; flags; flags &= flags - 1)
        *to++ = letters[__builtin_ctz(flags)];
    return to;
}

static char *put_state(char *to, uint32_t state)
{
    if (!state)
        return to;
    to = put_padding(to, ' ', (unsigned)__builtin_popcount(state) + 2, STATE_WIDTH);
    return PUT_LITERAL(put_flag_letters(PUT_LITERAL(to, "("), state), ")");
}

void print_branch_flags(const struct dialect *dialect, uint32_t flags, ph_host *host)
{
    uint32_t kind = flags & ~STATE_FLAGS;
    if (dialect->trace_edges_are_jumps && kind & PH_BRANCH_TRACE_BEGIN)
        kind &= ~PH_BRANCH_TRACE_END;
    const char *prefix = "";
    const bool is_edge = kind & (PH_BRANCH_TRACE_BEGIN | PH_BRANCH_TRACE_END);
    const char *name = is_edge && dialect->trace_edges_are_jumps ? NULL : branch_kind(kind);
    if (!name && (name = branch_kind(kind & ~PH_BRANCH_TRACE_BEGIN)))
        prefix = "tr strt ";
    if (!name && (name = branch_kind(kind & ~PH_BRANCH_TRACE_END)))
        prefix = "tr end  ";
    char *start = PUT_LITERAL(ph_room(host, FLAGS_ROOM), "  ");
    char *to = name ? put_string(put_string(start, prefix), name) : put_flag_letters(start, flags);
    to = put_padding(to, ' ', (unsigned)(to - start), KIND_WIDTH);
    if (name)
        to = put_state(to, flags & STATE_FLAGS);
    to = put_padding(to, ' ', (unsigned)(to - start) - KIND_WIDTH, STATE_WIDTH);
    ph_commit(host, PUT_LITERAL(to, " "));
}

/* The bits of a ph_branch's `flags`. */
enum {
    MISPREDICTED = 1 << 0,
    PREDICTED = 1 << 1,
    IN_TRANSACTION = 1 << 2,
    ABORTED = 1 << 3,
    CYCLES_SHIFT = 4,
    TYPE_SHIFT = 20,
    SPECULATION_SHIFT = 24,
    NEW_TYPE_SHIFT = 26,
    NOT_TAKEN_SHIFT = 33,
    TYPE_MASK = 15,
    /* The type is in the second field. */
    TYPE_EXTENDED = 15,
};

static const char *branch_type(uint64_t flags)
{
    static const char *const types[TYPE_EXTENDED] = {"",         "COND", "UNCOND",  "IND",    "CALL",
                                                     "IND_CALL", "RET",  "SYSCALL", "SYSRET", "COND_CALL",
                                                     "COND_RET", "ERET", "IRQ",     "SERROR", "NO_TX"};
    static const char *const new_types[TYPE_MASK + 1] = {"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
                                                         "ARCH_2",     "ARCH_3",     "ARCH_4",     "ARCH_5"};
    const unsigned type = flags >> TYPE_SHIFT & TYPE_MASK;
    const char *name = type == TYPE_EXTENDED ? new_types[flags >> NEW_TYPE_SHIFT & TYPE_MASK] : types[type];
    return name ? name : "(null)";
}

static void print_outcome(const struct dialect *dialect, uint64_t flags, ph_host *host)
{
    static const char *const speculations[] = {"/-", "/SPEC_WRONG_PATH", "/NON_SPEC_CORRECT_PATH",
                                               "/SPEC_CORRECT_PATH"};
    char *to = ph_room(host, FLAGS_ROOM);
    to = put_bytes(to, flags & PREDICTED ? "/P" : flags & MISPREDICTED ? "/M" : "/-", 2);
    if (dialect->branches_not_taken && flags >> NOT_TAKEN_SHIFT & 1)
        *to++ = 'N';
    to = put_bytes(to, flags & IN_TRANSACTION ? "/X" : "/-", 2);
    to = put_bytes(to, flags & ABORTED ? "/A/" : "/-/", 3);
    to = PUT_LITERAL(put_unsigned(to, (uint16_t)(flags >> CYCLES_SHIFT), 0), "/");
    if (flags >> TYPE_SHIFT & TYPE_MASK)
        to = put_string(to, branch_type(flags));
    if (dialect->branch_speculation)
        to = put_string(to, speculations[flags >> SPECULATION_SHIFT & 3]);
    ph_commit(host, PUT_LITERAL(to, " "));
}

static void note_module_read(struct script *self, ph_frame_id id, ph_host *host)
{
    bool *read = PH_ROW(host, &self->modules_read, host->frame(host, id)->module);
    *read = *read || host->frame_link_address(host, id) != 0;
}

/* perf 6.1 stops turning a file's addresses into offsets once it has read the file's symbols, which it does for a
 * sample's ip and for a call graph that it prints. */
static void note_modules_read(struct script *self, const struct event_style *style, const ph_sample *sample,
                              ph_host *host)
{
    note_module_read(self, ip_frame(sample, host), host);
    if (!style->has_call_graph || !(style->selection->fields & FIELD_IP))
        return;
    uint32_t count;
    const ph_frame_id *frames = host->stack_frames(host, host->sample_stack(host, sample), PH_VIEW_PERF, &count);
    for (uint32_t i = 0; i < count; i++)
        note_module_read(self, frames[i], host);
}

static uint64_t branch_offset(struct script *self, const ph_sample *sample, uint64_t address, ph_host *host)
{
    const struct places *places = &self->places;
    const ph_frame *frame = host->frame(host, address_frame(sample, address, host));
    if (kernel_claims(places, sample, address, frame->id, host))
        return address - places->kernel_start;
    if (frame->module == PH_UNKNOWN || *PH_ROW(host, &self->modules_read, frame->module))
        return address;
    return frame->module == places->kernel ? address - places->kernel_start : place_offset(places, frame);
}

/* `fields` has one of the three branch stack fields. */
static void print_branch_end(struct script *self, field_set fields, const ph_sample *sample, uint64_t address,
                             ph_host *host)
{
    const field_set place =
        (fields & (FIELD_DSO | FIELD_DSOFF)) | (fields & FIELD_BRSTACKSYM ? FIELD_SYM | FIELD_SYMOFF : 0);
    const uint64_t shown = fields & FIELD_BRSTACKOFF ? branch_offset(self, sample, address, host) : address;
    if (!(fields & FIELD_BRSTACKSYM))
        ph_commit(host, ph_format_hex(PUT_LITERAL(ph_room(host, COLUMN_ROOM), "0x"), shown));
    if (place)
        print_address_place(&self->places, FORM_IN_BRANCH, place, sample, address, host);
}

void print_branch_stack(struct script *self, const struct event_style *style, const ph_sample *sample, ph_host *host)
{
    field_set fields = style->selection->fields;
    if (fields & FIELD_BRSTACK)
        fields &= ~FIELD_BRSTACKSYM;
    if (fields & (FIELD_BRSTACK | FIELD_BRSTACKSYM))
        fields &= ~FIELD_BRSTACKOFF;
    if (fields & FIELD_BRSTACKOFF)
        note_modules_read(self, style, sample, host);
    for (uint32_t i = 0; i < sample->branch_count; i++) {
        const ph_branch *branch = &sample->branches[i];
        if (!(fields & FIELD_BRSTACKSYM))
            ph_print_char(host, ' ');
        print_branch_end(self, fields, sample, branch->from, host);
        ph_print_char(host, '/');
        print_branch_end(self, fields, sample, branch->to, host);
        print_outcome(self->dialect, branch->details, host);
    }
}
