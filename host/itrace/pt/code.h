/* The traced code, as blocks that are decoded once. */
#ifndef PERFHOST_ITRACE_PT_CODE_H
#define PERFHOST_ITRACE_PT_CODE_H

#include "itrace/pt/instruction.h"
#include "itrace/pt/setup.h"
#include "machine/machine.h"
#include "symbols/symbolizer.h"

/* Instructions of which only the last can be a branch. */
struct block {
    /* `size` bytes of code, and after them the size of each instruction. They last as long as the `struct code`. */
    const uint8_t *bytes;
    struct instruction last;
    uint16_t size;
    uint8_t count;
};

/* A block at a run-time address, in the address spaces and the mode that `context` stands for. */
struct placed_block {
    uint64_t address;
    uint64_t context;
    struct block block;
};

enum { PLACED_BLOCK_BITS = 14, CONTEXT_MODE_BITS = 2 };

struct code {
    const struct machine *machine;
    struct symbolizer *symbolizer;
    struct instruction_reader *reader;

    /* The thread that is running, and the generations of its user and kernel space. */
    const struct thread *thread;
    uint64_t generations[2];
    struct placed_block *placed;

    /* Every block that has been decoded, by its place in a module. */
    ARRAY(struct module_block) blocks;
    struct hash_index index;
    struct arena arena;

    /* Bytes that the kernel has changed in its own code. */
    struct number_map patches;
    uint64_t patch_count;

    /* Modules whose code was wanted and not found, and by id how often each is still to be an error. */
    ARRAY(const struct module *) missing;
    struct number_map reports_left;
};

enum code_fault {
    CODE_UNREADABLE,
    /* The module has no code, and that has been reported. */
    CODE_KNOWN_MISSING,
};

void code_init(struct code *code, const struct machine *machine, struct symbolizer *symbolizer);
void code_free(struct code *code);

/* Call it again whenever the machine may have changed. */
void code_enter(struct code *code, const struct thread *thread);
void code_patch(struct code *code, uint64_t address, struct bytes bytes);

const struct mapping *code_mapping(const struct code *code, uint64_t address);
/* The run-time address of a function of the kernel, or 0 if the kernel's code or symbols are not there. */
uint64_t code_find_kernel_function(struct code *code, const char *name);

static inline uint64_t code_context(const struct code *code, uint64_t address, enum pt_exec_mode mode)
{
    return code->generations[address >= KERNEL_START] << CONTEXT_MODE_BITS | mode;
}

static inline struct placed_block *code_slot(const struct code *code, uint64_t address)
{
    return &code->placed[address * 0x9e3779b97f4a7c15ULL >> (64 - PLACED_BLOCK_BITS)];
}

/* The block that starts at an address, if it was used lately. */
static inline const struct block *code_placed_block(const struct code *code, uint64_t address, enum pt_exec_mode mode)
{
    const struct placed_block *placed = code_slot(code, address);
    return placed->address == address && placed->context == code_context(code, address, mode) ? &placed->block : NULL;
}

const struct block *code_place_block(struct code *code, uint64_t address, enum pt_exec_mode mode,
                                     enum code_fault *fault);

/* The block that starts at an address, valid until the next call. With NULL, `*fault` is set. */
static inline const struct block *code_block(struct code *code, uint64_t address, enum pt_exec_mode mode,
                                             enum code_fault *fault)
{
    const struct block *block = code_placed_block(code, address, mode);
    return LIKELY(block) ? block : code_place_block(code, address, mode, fault);
}

#endif
