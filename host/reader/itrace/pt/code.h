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
    /* Once it is placed: its run-time address, and what stands for the address space and the mode. */
    uint64_t address;
    uint32_t context;
    struct instruction last;
    uint16_t size;
    uint8_t count;
};
_Static_assert(sizeof(struct block) <= 32, "two fit in a cache line");

enum { PLACED_BLOCK_BITS = 15 };

struct code {
    const struct machine *machine;
    struct symbolizer *symbolizer;

    /* The thread that is running, and what stands for its user and its kernel space. */
    const struct thread *thread;
    uint32_t contexts[2];
    /* A cache by run-time address, inside `placed_memory` so that it is aligned. */
    struct block *placed;
    void *placed_memory;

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

static inline uint32_t code_context(const struct code *code, uint64_t address, enum pt_exec_mode mode)
{
    return code->contexts[address >= KERNEL_START] | mode;
}

static inline struct block *code_slot(const struct code *code, uint64_t address)
{
    return &code->placed[address * 0x9e3779b97f4a7c15ULL >> (64 - PLACED_BLOCK_BITS)];
}

/* The block that starts at an address, if it was used lately. */
static inline const struct block *code_placed_block(const struct code *code, uint64_t address, enum pt_exec_mode mode)
{
    const struct block *block = code_slot(code, address);
    return block->address == address && block->context == code_context(code, address, mode) ? block : NULL;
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
