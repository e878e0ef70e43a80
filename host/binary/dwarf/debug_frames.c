#include "binary/dwarf/debug_frames.h"

#include "binary/binary_parts.h"
#include "binary/dwarf/dwarf_file.h"

struct debug_frames {
    struct dwarf_file *file;
    Dwarf *dwarf;
};

static void release(void *data)
{
    struct debug_frames *frames = data;
    dwarf_file_end(frames->dwarf);
    dwarf_file_close(frames->file);
    free(frames);
}

static const struct elf_file *if_it_has_frames(const struct elf_file *file)
{
    return file && debug_section(file, "frame").index ? file : NULL;
}

Dwarf *binary_debug_frames(struct binary *binary)
{
    struct attachment *attachment = binary_attachment(binary, ATTACHMENT_DEBUG_FRAMES);
    if (attachment->data)
        return ((struct debug_frames *)attachment->data)->dwarf;
    struct debug_frames *frames = NEW(struct debug_frames);
    *attachment = (struct attachment){frames, release};

    const struct found_files *files = &binary->files;
    const char *failure = NULL;
    const struct elf_file *file =
        if_it_has_frames(files->debug) ?: if_it_has_frames(files->symbols) ?: if_it_has_frames(files->code);
    if (!file && !files->debug)
        file = if_it_has_frames(binary_download(binary, &failure));
    binary->unwinding.failure = failure ? must_copy(failure) : NULL;
    if (file && file->header.e_type != ET_REL)
        frames->file = dwarf_file_open(binary, file, DWARF_FOR_FRAMES, &binary->unwinding.failure);
    if (frames->file)
        frames->dwarf = dwarf_file_begin(frames->file, &binary->unwinding.failure);
    return frames->dwarf;
}
