/* An event's struct perf_event_attr in words, for --header. */
#include "attrs.h"

enum { FLAGS_OFFSET = 40, SAMPLE_ID_ALL_BIT = 18, PRECISE_BIT = 15 };

struct bit_name {
    unsigned bit;
    const char *name;
};

/* In perf's order, which is not that of the bits, and without TRANSACTION, which it forgets. */
static const struct bit_name sample_bits[] = {
    {0, "IP"},
    {1, "TID"},
    {2, "TIME"},
    {3, "ADDR"},
    {4, "READ"},
    {5, "CALLCHAIN"},
    {6, "ID"},
    {7, "CPU"},
    {8, "PERIOD"},
    {9, "STREAM_ID"},
    {10, "RAW"},
    {11, "BRANCH_STACK"},
    {12, "REGS_USER"},
    {13, "STACK_USER"},
    {16, "IDENTIFIER"},
    {18, "REGS_INTR"},
    {15, "DATA_SRC"},
    {14, "WEIGHT"},
    {19, "PHYS_ADDR"},
    {20, "AUX"},
    {21, "CGROUP"},
    {22, "DATA_PAGE_SIZE"},
    {23, "CODE_PAGE_SIZE"},
    {24, "WEIGHT_STRUCT"},
    {0, NULL},
};

static const struct bit_name read_bits[] = {
    {0, "TOTAL_TIME_ENABLED"}, {1, "TOTAL_TIME_RUNNING"}, {2, "ID"}, {3, "GROUP"}, {4, "LOST"}, {0, NULL},
};

static const struct bit_name branch_bits[] = {
    {0, "USER"},       {1, "KERNEL"},      {2, "HV"},        {3, "ANY"},        {4, "ANY_CALL"},
    {5, "ANY_RETURN"}, {6, "IND_CALL"},    {7, "ABORT_TX"},  {8, "IN_TX"},      {9, "NO_TX"},
    {10, "COND"},      {11, "CALL_STACK"}, {12, "IND_JUMP"}, {13, "CALL"},      {14, "NO_FLAGS"},
    {15, "NO_CYCLES"}, {16, "TYPE_SAVE"},  {17, "HW_INDEX"}, {18, "PRIV_SAVE"}, {0, NULL},
};

/* The flags from bit 0. Each is one bit, but for the two of precise_ip. */
static const char *const flag_names[] = {
    "disabled",
    "inherit",
    "pinned",
    "exclusive",
    "exclude_user",
    "exclude_kernel",
    "exclude_hv",
    "exclude_idle",
    "mmap",
    "comm",
    "freq",
    "inherit_stat",
    "enable_on_exec",
    "task",
    "watermark",
    "precise_ip",
    "mmap_data",
    "sample_id_all",
    "exclude_host",
    "exclude_guest",
    "exclude_callchain_kernel",
    "exclude_callchain_user",
    "mmap2",
    "comm_exec",
    "use_clockid",
    "context_switch",
    "write_backward",
    "namespaces",
    "ksymbol",
    "bpf_event",
    "aux_output",
    "cgroup",
    "text_poke",
    "build_id",
    "inherit_thread",
    "remove_on_exec",
    "sigtrap",
    NULL,
};

enum notation { DECIMAL, SIGNED, HEX, BITS, FLAGS, HIDDEN };

/* In the order of the struct. */
static const struct member {
    const char *name;
    uint8_t size;
    uint8_t notation;
    const struct bit_name *bits;
} attr_members[] = {
    {"type", 4, DECIMAL, NULL},
    {"size", 4, DECIMAL, NULL},
    {"config", 8, HEX, NULL},
    {"{ sample_period, sample_freq }", 8, DECIMAL, NULL},
    {"sample_type", 8, BITS, sample_bits},
    {"read_format", 8, BITS, read_bits},
    {"", 8, FLAGS, NULL},
    {"{ wakeup_events, wakeup_watermark }", 4, DECIMAL, NULL},
    {"bp_type", 4, DECIMAL, NULL},
    {"{ bp_addr, config1 }", 8, HEX, NULL},
    {"{ bp_len, config2 }", 8, HEX, NULL},
    {"branch_sample_type", 8, BITS, branch_bits},
    {"sample_regs_user", 8, HEX, NULL},
    {"sample_stack_user", 4, DECIMAL, NULL},
    {"clockid", 4, SIGNED, NULL},
    {"sample_regs_intr", 8, HEX, NULL},
    {"aux_watermark", 4, DECIMAL, NULL},
    {"sample_max_stack", 2, DECIMAL, NULL},
    {"", 2, HIDDEN, NULL},
    {"aux_sample_size", 4, DECIMAL, NULL},
    {"", 4, HIDDEN, NULL},
    {"sig_data", 8, DECIMAL, NULL},
    {0},
};

/* A big-endian compiler allocates bit-fields from the top of the word. */
static unsigned flag_value(uint64_t flags, bool big_endian, unsigned bit, unsigned width)
{
    return (unsigned)(flags >> (big_endian ? 64 - bit - width : bit)) & ((1U << width) - 1);
}

bool attr_has_sample_ids(const uint8_t *attr)
{
    uint64_t flags;
    memcpy(&flags, attr + FLAGS_OFFSET, sizeof flags);
    return flags >> SAMPLE_ID_ALL_BIT & 1;
}

static void print_flags(uint64_t flags, bool big_endian, ph_host *host)
{
    unsigned bit = 0;
    for (const char *const *name = flag_names; *name; name++) {
        const unsigned width = bit == PRECISE_BIT ? 2 : 1;
        const unsigned value = flag_value(flags, big_endian, bit, width);
        if (value)
            ph_printf(host, ", %s = %u", *name, value);
        bit += width;
    }
}

static void print_member(const struct member *member, uint64_t value, ph_host *host)
{
    ph_printf(host, ", %s = ", member->name);
    if (member->notation == DECIMAL)
        ph_print_unsigned(host, value);
    if (member->notation == SIGNED)
        ph_print_signed(host, (int32_t)value);
    if (member->notation == HEX)
        ph_printf(host, "%#" PRIx64, value);
    const char *gap = "";
    for (const struct bit_name *bit = member->bits; bit && bit->name; bit++) {
        if (value >> bit->bit & 1) {
            ph_printf(host, "%s%s", gap, bit->name);
            gap = "|";
        }
    }
}

void print_attr(struct reader attr, ph_host *host)
{
    for (const struct member *member = attr_members; member->name; member++) {
        const uint64_t value = read_number(&attr, member->size);
        if (member->notation == FLAGS)
            print_flags(value, reads_big_endian(&attr), host);
        else if (value && member->notation != HIDDEN)
            print_member(member, value, host);
    }
}
