#include "binary/dwarf/debug_frames.h"

#include "binary/binary_parts.h"
#include "binary/dwarf/dwarf_file.h"

static void release(void *file)
{
    dwarf_file_close(file);
}

static const struct elf_file *if_it_has_frames(const struct elf_file *file)
{
    return file && debug_section(file, "frame").index ? file : NULL;
}

struct bytes binary_debug_frames(struct binary *binary, uint64_t *displacement)
{
    const struct found_files *files = &binary->files;
    const char *failure = NULL;
    const struct elf_file *file =
        if_it_has_frames(files->debug) ?: if_it_has_frames(files->symbols) ?: if_it_has_frames(files->code);
    if (!file && !files->debug)
        file = if_it_has_frames(binary_download(binary, &failure));
    binary->unwinding.failure = failure ? must_copy(failure) : NULL;
    if (!file || file->header.e_type == ET_REL)
        return (struct bytes){0};
    *displacement = elf_file_displacement(binary_layout(binary), file);
    struct dwarf_file *opened = dwarf_file_open(binary, file, DWARF_FOR_FRAMES, &binary->unwinding.failure);
    *binary_attachment(binary, ATTACHMENT_DEBUG_FRAMES) = (struct attachment){opened, release};
    return opened ? dwarf_file_frames(opened) : (struct bytes){0};
}
