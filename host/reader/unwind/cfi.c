#include "unwind/cfi.h"

#include <stdatomic.h>

#include "binary/binary_private.h"
#include "binary/dwarf/debug_frames.h"
#include "symbols/jit/jitdump_provider.h"
#include "unwind/cfi_program.h"

struct tables {
    struct cfi_table eh_frame;
    /* The debug file is sought only when .eh_frame lacks an address. */
    atomic_bool debug_was_sought;
    struct cfi_table debug_frame;
    uint64_t debug_displacement;
};

static void release_tables(void *data)
{
    struct tables *tables = data;
    cfi_table_free(&tables->eh_frame);
    cfi_table_free(&tables->debug_frame);
    free(tables);
}

static uint8_t address_size_of(const struct elf_file *file)
{
    return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? sizeof(uint32_t) : sizeof(uint64_t);
}

static struct placed_bytes bytes_from(const struct elf_file *file, uint64_t link_address)
{
    return (struct placed_bytes){link_address ? elf_file_bytes_at(file, link_address) : (struct bytes){0},
                                 link_address};
}

static void open_eh_frame(struct cfi_table *table, const struct elf_file *file)
{
    const struct placed_bytes header = bytes_from(file, file->eh_frame_header);
    const struct section section = elf_file_section(file, ".eh_frame");
    *table =
        (struct cfi_table){{elf_file_contents(file, &section), section.header.sh_addr}, true, address_size_of(file)};
    /* A program runs without its section headers. */
    if (!section.index)
        table->section = bytes_from(file, cfi_header_target(header, table->address_size));
    cfi_table_open(table, header);
}

static const struct tables *tables_of(struct binary *binary, bool with_debug_frame)
{
    const struct elf_file *file = binary_layout(binary);
    binary_lock(binary);
    struct attachment *attachment = binary_attachment(binary, ATTACHMENT_UNWIND);
    struct tables *tables = attachment->data;
    if (!tables) {
        tables = NEW(struct tables);
        if (file->has_code)
            open_eh_frame(&tables->eh_frame, file);
        *attachment = (struct attachment){tables, release_tables};
    }
    if (with_debug_frame && !tables->debug_was_sought) {
        const struct bytes frames = binary_debug_frames(binary, &tables->debug_displacement);
        tables->debug_frame = (struct cfi_table){{frames, 0}, false, address_size_of(file)};
        cfi_table_open(&tables->debug_frame, (struct placed_bytes){0});
        tables->debug_was_sought = true;
    }
    binary_unlock(binary);
    return tables;
}

bool cfi_rule_at_hand(struct binary *binary, const struct architecture *architecture, uint64_t link_address,
                      struct arena *arena, struct rule *rule, bool *needs_debug_file)
{
    if (binary_machine(binary) != architecture->machine || elf_file_is_swapped(binary_layout(binary)))
        return false;
    const struct tables *tables = tables_of(binary, false);
    if (cfi_rule(&tables->eh_frame, architecture, link_address, arena, rule))
        return true;
    if (!tables->debug_was_sought) {
        if (needs_debug_file) {
            *needs_debug_file = true;
            return false;
        }
        tables_of(binary, true);
    }
    return cfi_rule(&tables->debug_frame, architecture, link_address - tables->debug_displacement, arena, rule);
}

bool cfi_rule_in_binary(struct binary *binary, const struct architecture *architecture, uint64_t link_address,
                        struct arena *arena, struct rule *rule)
{
    return cfi_rule_at_hand(binary, architecture, link_address, arena, rule, NULL);
}

bool cfi_entry_in_binary(struct binary *binary, uint64_t link_address, struct cfi_entry *entry)
{
    return cfi_table_find(&tables_of(binary, false)->eh_frame, link_address, entry);
}

bool cfi_rule_in_jitdump(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                         const struct architecture *architecture, struct arena *arena, struct rule *rule)
{
    struct jit_unwind_data data;
    if (!jitdump_unwind_data_at(symbolizer, module, address, &data))
        return false;
    struct cfi_table table = {{data.eh_frame, data.start}, true, sizeof(uint64_t)};
    cfi_table_open(&table, (struct placed_bytes){0});
    const bool found = cfi_rule(&table, architecture, address, arena, rule);
    cfi_table_free(&table);
    return found;
}
