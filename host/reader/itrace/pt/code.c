/* Finding traced code in the mapped files, and cutting it into blocks. */
#include "itrace/pt/code.h"

enum {
    MOST_BLOCK_INSTRUCTIONS = 128,
    LARGEST_BLOCK = MOST_BLOCK_INSTRUCTIONS * pt_max_insn_size,
    CONTEXT_MODE_BITS = 2,
    FUNCTION_ALIGNMENT = 16,
    LARGEST_KERNEL_TEXT = 128 << 20,
};

struct module_block {
    const struct module *module;
    uint64_t address;
    enum pt_exec_mode mode;
    struct block block;
};

void code_init(struct code *code, const struct machine *machine, struct symbolizer *symbolizer)
{
    *code = (struct code){.machine = machine, .symbolizer = symbolizer};
    char *memory = code->placed_memory = must_allocate((1 << PLACED_BLOCK_BITS) + 1, sizeof *code->placed);
    code->placed = (struct block *)(memory + -(uintptr_t)memory % sizeof *code->placed);
}

void code_free(struct code *code)
{
    free(code->placed_memory);
    free(code->blocks.items);
    hash_index_free(&code->index);
    arena_free(&code->arena);
    number_map_free(&code->patches);
    free(code->missing.items);
    number_map_free(&code->reports_left);
}

void code_enter(struct code *code, const struct thread *thread)
{
    code->thread = thread;
    code->contexts[0] = thread->process ? (uint32_t)thread->process->space.generation << CONTEXT_MODE_BITS : 0;
    code->contexts[1] = (uint32_t)(code->machine->kernel.generation + code->patch_count) << CONTEXT_MODE_BITS;
}

void code_patch(struct code *code, uint64_t address, struct bytes bytes)
{
    for (size_t at = 0; at < bytes.size; at++)
        number_map_set(&code->patches, address + at, bytes.data[at]);
    code->patch_count++;
}

const struct mapping *code_mapping(const struct code *code, uint64_t address)
{
    return machine_find_mapping(code->machine, code->thread, address >= KERNEL_START ? PH_MODE_KERNEL : PH_MODE_USER,
                                address);
}

/* The kernel's code as it is now, in `copy`. Code that it made itself may be known from patches alone. */
static struct bytes patched(const struct code *code, uint64_t address, struct bytes original, uint8_t *copy)
{
    size_t size = 0;
    for (; size < LARGEST_BLOCK; size++) {
        const uint32_t patch = number_map_get(&code->patches, address + size);
        if (patch == NO_ID && size >= original.size)
            break;
        copy[size] = patch == NO_ID ? original.data[size] : (uint8_t)patch;
    }
    return (struct bytes){copy, size};
}

/* Its instructions start in the first `mapped` bytes. */
static bool decode_block(struct code *code, struct bytes bytes, uint64_t mapped, enum pt_exec_mode mode,
                         struct block *block)
{
    uint8_t sizes[MOST_BLOCK_INSTRUCTIONS];
    *block = (struct block){0};
    while (block->count < MOST_BLOCK_INSTRUCTIONS && block->size < mapped && block->last.transfer == TRANSFER_NONE &&
           instruction_read((struct bytes){bytes.data + block->size, bytes.size - block->size}, mode, &block->last)) {
        sizes[block->count++] = block->last.size;
        block->size += block->last.size;
    }
    if (!block->count)
        return false;
    uint8_t *copy = arena_allocate(&code->arena, (size_t)block->size + block->count);
    memcpy(copy, bytes.data, block->size);
    memcpy(copy + block->size, sizes, block->count);
    block->bytes = copy;
    return true;
}

/* To match perf: it reports a missing file twice, or once if it has already failed to open it. That is so for the
 * kernel, and for what a process maps before its vdso. */
static uint32_t times_to_report(const struct code *code, const struct module *module)
{
    const struct modules *modules = &code->machine->modules;
    for (size_t id = 0; id < modules->by_id.count; id++)
        if (modules->by_id.items[id]->kind == MODULE_VDSO)
            return module->view.id < id || module->kind == MODULE_KERNEL ? 1 : 2;
    return module->kind == MODULE_KERNEL ? 1 : 2;
}

static enum code_fault note_missing(struct code *code, const struct module *module)
{
    uint32_t left = number_map_get(&code->reports_left, module->view.id);
    if (left == NO_ID) {
        left = times_to_report(code, module);
        *ARRAY_PUSH(&code->missing) = module;
    }
    if (!left)
        return CODE_KNOWN_MISSING;
    number_map_set(&code->reports_left, module->view.id, left - 1);
    return CODE_UNREADABLE;
}

static bool load_block(struct code *code, uint64_t address, enum pt_exec_mode mode, struct block *block,
                       enum code_fault *fault)
{
    *fault = CODE_UNREADABLE;
    const struct mapping *mapping = code_mapping(code, address);
    if (!mapping)
        return false;
    struct module_block wanted = {mapping->module, address + mapping->bias, mode, {0}};
    uint8_t copy[LARGEST_BLOCK];
    struct bytes bytes = symbolizer_code(code->symbolizer, wanted.module, wanted.address);
    if (code->patch_count && address >= KERNEL_START)
        bytes = patched(code, address, bytes, copy);
    if (!bytes.size) {
        *fault = note_missing(code, wanted.module);
        return false;
    }

    const uint64_t mapped = mapping->end - address;
    const uint64_t hash = hash_pair(wanted.address, wanted.module->view.id);
    EACH_CANDIDATE(id, &code->index, hash) {
        const struct module_block *known = &code->blocks.items[id];
        if (known->module == wanted.module && known->address == wanted.address && known->mode == mode &&
            (uint64_t)(known->block.size - known->block.last.size) < mapped && known->block.size <= bytes.size &&
            memcmp(known->block.bytes, bytes.data, known->block.size) == 0) {
            *block = known->block;
            return true;
        }
    }
    if (!decode_block(code, bytes, mapped, mode, &wanted.block))
        return false;
    hash_index_add(&code->index, hash, (uint32_t)code->blocks.count);
    *ARRAY_PUSH(&code->blocks) = wanted;
    *block = wanted.block;
    return true;
}

const struct block *code_place_block(struct code *code, uint64_t address, enum pt_exec_mode mode,
                                     enum code_fault *fault)
{
    struct block *placed = code_slot(code, address);
    if (!load_block(code, address, mode, placed, fault))
        return NULL;
    placed->address = address;
    placed->context = code_context(code, address, mode);
    return placed;
}

static uint64_t find_function(struct symbolizer *symbolizer, const struct module *kernel, const char *name)
{
    const uint64_t size = MIN(kernel->end - kernel->start, LARGEST_KERNEL_TEXT);
    for (uint64_t offset = 0; offset < size;) {
        struct symbol_match match;
        const uint64_t address = kernel->start + offset;
        if (!symbolizer_find(symbolizer, kernel, address, &match))
            offset += FUNCTION_ALIGNMENT - address % FUNCTION_ALIGNMENT;
        else if (strcmp(match.linkage_name, name) == 0)
            return match.start;
        else
            offset += MAX(MIN(match.start + match.length - address, size), 1);
    }
    return 0;
}

uint64_t code_find_kernel_function(struct code *code, const char *name)
{
    const struct modules *modules = &code->machine->modules;
    for (size_t id = 0; id < modules->by_id.count; id++) {
        const struct module *module = modules->by_id.items[id];
        if (module->kind == MODULE_KERNEL && symbolizer_code(code->symbolizer, module, module->start).size)
            return find_function(code->symbolizer, module, name);
    }
    return 0;
}
