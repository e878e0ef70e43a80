/* Go's table, and the moduledata that leads to it. The input is one byte of choices, and then a file's only segment,
 * which is also each section that is read. */
#include "binary/go_table.h"
#include "fuzz.h"

enum { IS_NARROW = 1, HAS_MODULE_SECTION = 2, LOOKUPS = 64, STEP = 3 };

static void look_around(const struct go_table *go)
{
    for (uint64_t address = go->code_start, step = 0; step < LOOKUPS; step++, address += STEP) {
        struct source_level levels[MAX_INLINE_DEPTH];
        struct go_frame frame;
        const size_t count = go_table_source(go, address, step % 2, levels);
        for (size_t level = 0; level < count; level++)
            if (strlen(levels[level].function) > go->names.size || strlen(levels[level].file) > go->files.size)
                abort();
        if (go_table_frame(go, address, &frame) && strlen(frame.function) > go->names.size)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size-- == 0)
        return 0;
    const uint8_t choices = *data++;
    struct segment segment = {.memory_size = size, .file_size = size};
    struct section sections[] = {
        {.name = ""},
        {1, choices & HAS_MODULE_SECTION ? ".go.module" : ".noptrdata", {.sh_flags = SHF_ALLOC, .sh_size = size}},
        {2, ".rela.dyn", {.sh_type = SHT_RELA, .sh_size = size}},
    };
    const struct elf_file file = {
        .header.e_ident[EI_CLASS] = choices & IS_NARROW ? ELFCLASS32 : ELFCLASS64,
        .image = {data, size},
        .has_code = true,
        .segments = {.items = &segment, .count = 1},
        .sections = {.items = sections, .count = LENGTH_OF(sections)},
    };
    const struct go_table go = go_table_of(&file);
    struct table *symbols = table_new(false);
    go_table_load(&go, &file, symbols);
    table_free(symbols);
    look_around(&go);
    return 0;
}
