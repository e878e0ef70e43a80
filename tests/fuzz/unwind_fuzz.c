/* Unwinds a made-up sample by made-up unwind data, and through this program's own code.
 * The input is: the processor (1 byte), the number of instruction bytes (1), the instructions of one FDE, the register
 * mask (8), a byte for each register, and the stack copy. */
#include <dwarf.h>

#include "fuzz.h"
#include "unwind/cfi_program.h"
#include "unwind/unwinder.h"

enum { CODE = 0x1000, CODE_SIZE = 256, STACK = 0x8000, MAX_FRAMES = 32, PROGRAM_SIZE = 1 << 24 };

/* An .eh_frame of one CIE and one FDE. */
struct image {
    struct __attribute__((packed)) {
        uint32_t length, id;
        uint8_t version, augmentation, code_alignment, data_alignment, return_register, define_cfa[3];
    } cie;
    struct __attribute__((packed)) {
        uint32_t length, cie_distance;
        uint64_t start, size;
        uint8_t instructions[UINT8_MAX + 1];
    } fde;
};

static void make_image(struct image *image, const struct architecture *architecture, struct cursor instructions)
{
    enum { MINUS_EIGHT = 0x78 };
    *image = (struct image){
        .cie = {sizeof image->cie - 4,
                0,
                1,
                0,
                1,
                MINUS_EIGHT,
                architecture->return_register,
                {DW_CFA_def_cfa, architecture->stack_pointer, 8}},
        .fde = {sizeof image->fde - 4, sizeof image->cie + 4, CODE, CODE_SIZE, {0}},
    };
    cursor_copy(&instructions, image->fde.instructions, instructions.left);
}

static void unwind_by_instructions(const struct architecture *architecture, struct cursor instructions,
                                   const ph_sample *sample)
{
    struct image image;
    make_image(&image, architecture, instructions);
    struct cfi_table table = {{{(const uint8_t *)&image, sizeof image}, 0}, true, sizeof(uint64_t)};
    cfi_table_open(&table, (struct placed_bytes){0});
    if (table.scanned.count != 1)
        abort();
    struct unwind_state state = {.architecture = architecture,
                                 .copy = {sample->user_stack, sample->user_stack_size},
                                 .copy_start = STACK,
                                 .known = sample->user_registers.mask,
                                 .interrupted = true};
    memcpy(state.values, sample->user_registers.values, sizeof state.values);
    state_set(&state, architecture->stack_pointer, STACK);
    struct arena arena = {0};
    struct rule rule;
    uint32_t end;
    for (unsigned frames = 0; frames < MAX_FRAMES; frames++) {
        const uint64_t address = CODE + state.values[architecture->program_counter] % CODE_SIZE;
        if (!cfi_rule(&table, architecture, address, &arena, &rule) || !rule_apply(&rule, &state, &end))
            break;
    }
    arena_free(&arena);
    cfi_table_free(&table);
}

/* What lasts from one input to the next: this program is mapped at 0, and so read only once. */
struct world {
    struct binary_cache *binary_cache;
    struct modules modules;
    struct space space;
    struct recording *recordings[2];
    struct symbolizer *symbolizers[2];
};

static struct world *the_world(void)
{
    static struct world world;
    if (!world.binary_cache) {
        world.binary_cache = binary_cache_new(&(struct symbol_options){0});
        modules_init(&world.modules);
        const struct module program = {.kind = MODULE_FILE, .file = "/proc/self/exe"};
        space_map(&world.space, (struct mapping){0, PROGRAM_SIZE, 0, modules_intern(&world.modules, &program)});
        world.space.generation = 1;
        for (size_t at = 0; at < LENGTH_OF(world.recordings); at++) {
            world.recordings[at] = recording_new("fuzz");
            world.recordings[at]->view.arch = at ? "aarch64" : "x86_64";
            world.symbolizers[at] = symbolizer_new(world.binary_cache, world.recordings[at]);
        }
    }
    return &world;
}

static void unwind_through_program(struct world *world, bool on_arm, const ph_sample *sample)
{
    struct unwinder *unwinder = unwinder_new(world->symbolizers[on_arm], world->recordings[on_arm]);
    uint64_t chain[UNWOUND_CHAIN_SIZE(MAX_FRAMES)];
    uint32_t end;
    if (unwind_sample(unwinder, &world->space, sample, chain, MAX_FRAMES, &end) > LENGTH_OF(chain) ||
        end == PH_END_AS_RECORDED || end >= END_OF_FRAME_POINTERS)
        abort();
    unwind_leaf_caller(unwinder, &world->space, sample, sample->user_registers.values[0]);
    unwinder_free(unwinder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct world *world = the_world();
    struct cursor in = cursor_over(data, size, false);
    const unsigned processor = cursor_u8(&in) % 3;
    const bool on_arm = processor == 2;
    const struct cursor instructions = cursor_part(&in, cursor_u8(&in));
    uint64_t values[64] = {0};
    ph_sample sample = {.user_registers = {processor ? 2 : 1, cursor_u64(&in), values}};
    for (size_t number = 0; number < MAX_REGISTERS; number++)
        values[number] = STACK + cursor_u8(&in);
    sample.user_stack = in.at;
    sample.user_stack_size = in.left;
    unwind_by_instructions(architecture_find(world->recordings[on_arm]->view.arch, sample.user_registers.abi),
                           instructions, &sample);
    unwind_through_program(world, on_arm, &sample);
    return 0;
}
