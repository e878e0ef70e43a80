/* Sampled registers, with the names that perf gives them on each architecture. */
#include <fnmatch.h>

#include "columns.h"
#include "script.h"

/* Registers in the order of <asm/perf_regs.h>: `count` numbered ones from `first`, or names with spaces between. */
struct run {
    const char *names;
    unsigned first;
    unsigned count;
};

static const struct architecture {
    /* Shell patterns for what `uname -m` prints. */
    const char *machines[2];
    struct run runs[5];
} architectures[] = {
    {{"x86*", "i?86"},
     {{.names = "AX BX CX DX SI DI BP SP IP FLAGS CS SS DS ES FS GS"},
      {"R", 8, 8},
      {.names = "unknown unknown unknown unknown unknown unknown unknown unknown"},
      {.names = "XMM0 XMM0 XMM1 XMM1 XMM2 XMM2 XMM3 XMM3 XMM4 XMM4 XMM5 XMM5 XMM6 XMM6 XMM7 XMM7 XMM8 XMM8 XMM9 XMM9 "
                "XMM10 XMM10 XMM11 XMM11 XMM12 XMM12 XMM13 XMM13 XMM14 XMM14 XMM15 XMM15"}}},
    {{"aarch64*", "arm64*"},
     {{"x", 0, 30},
      {.names = "lr sp pc"},
      {.names = "unknown unknown unknown unknown unknown unknown unknown unknown unknown unknown unknown unknown "
                "unknown vg"}}},
    {{"arm*", "sa110"}, {{"r", 0, 11}, {.names = "fp ip sp lr pc"}}},
    {{"ppc*", "powerpc*"},
     {{"r", 0, 32},
      {.names = "nip msr orig_r3 ctr link xer ccr softe trap dar dsisr sier mmcra mmcr0 mmcr1 mmcr2 mmcr3 sier2 sier3"},
      {"pmc", 1, 6},
      {.names = "sdar siar"}}},
    {{"s390*"}, {{"R", 0, 16}, {"FP", 0, 16}, {.names = "MASK PC"}}},
    {{"mips*"}, {{.names = "PC"}, {"$", 1, 25}, {.names = "unknown unknown"}, {"$", 28, 4}}},
    {{0}, {{0}}},
};

static bool is_machine(const struct architecture *architecture, const char *arch)
{
    const char *const *machines = architecture->machines;
    return fnmatch(machines[0], arch, 0) == 0 || (machines[1] && fnmatch(machines[1], arch, 0) == 0);
}

static void set_label(struct register_label *label, const char *name, size_t length)
{
    label->length = (size_t)snprintf(label->text, sizeof label->text, "%5.*s:0x", (int)length, name);
}

static struct register_label *label_run(struct register_label *label, const struct run *run)
{
    for (unsigned i = 0; i < run->count; i++) {
        char name[REGISTER_LABEL_SIZE];
        set_label(label++, name, (size_t)snprintf(name, sizeof name, "%s%u", run->names, run->first + i));
    }
    for (const char *name = run->names; !run->count && *name; name += strspn(name, " ")) {
        const size_t length = strcspn(name, " ");
        set_label(label++, name, length);
        name += length;
    }
    return label;
}

void label_registers(struct register_label labels[REGISTER_COUNT], const char *arch)
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        set_label(&labels[i], "unknown", strlen("unknown"));
    const struct architecture *architecture = architectures;
    while (architecture->machines[0] && !is_machine(architecture, arch))
        architecture++;
    for (const struct run *run = architecture->runs; run->names; run++)
        labels = label_run(labels, run);
}

void print_registers(const struct register_label labels[REGISTER_COUNT], const ph_registers *registers, ph_host *host)
{
    if (!registers->values)
        return;
    char *to = ph_room(host, (REGISTER_COUNT + 1) * (REGISTER_LABEL_SIZE + COLUMN_ROOM));
    to = PUT_LITERAL(put_unsigned(PUT_LITERAL(to, " ABI:"), registers->abi, 0), " ");
    const uint64_t *value = registers->values;
    for (uint64_t mask = registers->mask; mask; mask &= mask - 1) {
        const struct register_label *label = &labels[__builtin_ctzll(mask)];
        memcpy(to, label->text, sizeof label->text);
        to = PUT_LITERAL(ph_format_hex(to + label->length, *value++), " ");
    }
    ph_commit(host, to);
}
