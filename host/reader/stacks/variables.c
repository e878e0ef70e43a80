#include "stacks/variables.h"

#include "binary/binary_private.h"
#include "stacks/frames_private.h"

/* Zeroed variables may be mapped in several pieces, each of which has a record. */
enum { MOST_ZEROED_PIECES = 8 };

/* A program or a library in one process. */
struct image {
    const struct module *module;
    const struct elf_file *layout;
    /* Added to an address in the module, it gives the offset in the file. */
    uint64_t shift;
    /* Added to a link address, it gives the run-time address. */
    uint64_t base;
};

static bool is_loaded(const struct image *image, const struct space *space)
{
    for (size_t at = 0; at < image->layout->segments.count; at++) {
        const struct segment *segment = &image->layout->segments.items[at];
        const uint64_t address = image->base + segment->address;
        const struct mapping *mapping = segment->file_size ? space_find(space, address) : NULL;
        if (segment->file_size &&
            (!mapping || mapping->module != image->module || address + mapping->bias + image->shift != segment->offset))
            return false;
    }
    return true;
}

/* Segments share pages of the file, so an offset does not tell which one a mapping is. The right one puts all the
 * others where they are. None does for a file that was only mapped to be read. */
static bool find_image(struct frames *frames, const struct space *space, const struct mapping *mapping,
                       struct image *image)
{
    const struct module_file file = symbolizer_file(frames->symbolizer, mapping->module);
    if (!file.binary)
        return false;
    *image = (struct image){mapping->module, binary_layout(file.binary), file.shift};
    for (size_t at = image->layout->segments.count; at-- > 0;) {
        const struct segment *segment = &image->layout->segments.items[at];
        image->base = segment->offset - file.shift - mapping->bias - segment->address;
        if (is_loaded(image, space))
            return true;
    }
    return false;
}

/* The mapping itself, or the one whose zeroed variables it may hold. */
static const struct mapping *mapping_of_program(const struct space *space, const struct mapping *mapping)
{
    for (int left = MOST_ZEROED_PIECES; mapping && mapping->module->kind == MODULE_ANONYMOUS && left; left--)
        mapping = space_find(space, mapping->start - 1);
    return mapping && mapping->module->kind == MODULE_FILE && mapping->module->first_code.end ? mapping : NULL;
}

/* `place` is the address as the module has it. */
static struct variable look_up(struct frames *frames, const struct module *module, uint64_t place, uint64_t address)
{
    struct symbol_match match;
    /* Only an ELF file's symbols have aliases, and sizes. Those of kallsyms reach over all that it leaves out. */
    const bool found = symbolizer_find(frames->symbolizer, module, place, &match) && match.aliases && !match.is_label;
    /* Only a module in which a frame was looked up tells why it has no names. */
    if (!found && !frames_module_was_searched(frames, module->view.id))
        frames_symbol_of(frames, frames_intern(frames, module, place, 0));
    if (found && match.is_alone)
        return (struct variable){match.name, module, address - (place - match.start), match.length};
    return (struct variable){found ? match.name : NULL, module, address, 1};
}

struct variable variable_at(struct frames *frames, const struct thread *thread, uint64_t address)
{
    const struct mapping *mapping = machine_find_mapping(frames->machine, thread, PH_MODE_UNKNOWN, address);
    /* The kernel's mapping may end with its code. */
    const struct module *kernel = frames->machine->modules.kernel;
    if (kernel && (mapping ? mapping->module == kernel : address > INT64_MAX))
        return look_up(frames, kernel, address, address);
    if (!mapping)
        return (struct variable){.start = address, .length = 1};
    const struct space *space = &thread->process->space;
    const struct mapping *program = mapping_of_program(space, mapping);
    struct variable memory = {NULL, mapping->module, mapping->start, mapping->end - mapping->start};
    struct image image;
    if (!program || !find_image(frames, space, program, &image)) {
        if (program == mapping && !symbolizer_binary(frames->symbolizer, mapping->module))
            look_up(frames, mapping->module, address + mapping->bias, address);
        return memory;
    }
    uint64_t offset;
    if (elf_file_offset_of(image.layout, address - image.base, &offset))
        return look_up(frames, image.module, offset - image.shift, address);
    /* A heap may start where the variables end. */
    const struct segment *last = &image.layout->segments.items[image.layout->segments.count - 1];
    const uint64_t end = image.base + last->address + last->memory_size;
    memory.start = address >= end ? MAX(end, mapping->start) : address;
    memory.length = address >= end ? mapping->end - memory.start : 1;
    return memory;
}
