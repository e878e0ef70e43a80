#include "symbols/layout.h"

/* A recording does not tell its machine's page size. */
static const uint64_t page_sizes[] = {4 << 10, 16 << 10, 64 << 10};

struct span {
    uint64_t start;
    uint64_t end;
};

/* A module's first mapping of code, held against a file. */
struct comparison {
    const struct elf_file *file;
    uint64_t page_size;
    struct span addresses;
    struct span offsets;
    /* A loader maps whole segments. A process may have split them by the time that perf attaches to it. */
    bool may_be_part;
};

static struct span in_pages(const struct comparison *with, uint64_t start, uint64_t size)
{
    return (struct span){start & -with->page_size, (start + size + with->page_size - 1) & -with->page_size};
}

static bool is_mapping_of(const struct comparison *with, struct span mapped, struct span segment)
{
    return with->may_be_part ? mapped.start >= segment.start && mapped.end <= segment.end
                             : mapped.start == segment.start && mapped.end == segment.end;
}

/* A program that is not a PIE runs at its link addresses, wherever its code lies in the file. */
static bool fits_by_address(const struct comparison *with, const struct segment *code, uint64_t *shift)
{
    const struct span pages = in_pages(with, code->address, code->file_size);
    *shift = (code->offset - code->address) - (with->offsets.start - with->addresses.start);
    /* patchelf may move the start of a segment that has both the headers and the code. */
    return with->file->header.e_type == ET_EXEC &&
           (with->addresses.end == pages.end || is_mapping_of(with, with->addresses, pages));
}

static bool ends_with_code(const struct comparison *with)
{
    for (size_t at = 0; at < with->file->segments.count; at++) {
        const struct segment *segment = &with->file->segments.items[at];
        if (segment->is_code && in_pages(with, segment->offset, segment->file_size).end == with->offsets.end)
            return true;
    }
    return false;
}

static bool fits_by_offset(const struct comparison *with, const struct segment *code, uint64_t *shift)
{
    const struct span pages = in_pages(with, code->offset, code->file_size);
    const struct segment *first = with->file->segments.items;
    *shift = 0;
    /* A loader first maps room for the whole file, with the rights of the first segment. */
    if (with->offsets.start == 0 && with->offsets.end >= in_pages(with, first->offset, first->file_size).end)
        return true;
    /* The kernel joins neighbours that have the same rights. */
    return is_mapping_of(with, with->offsets, pages) || (with->offsets.start == pages.start && ends_with_code(with));
}

/* Code that fills pages of its own can only have moved by whole pages. */
static bool fits_by_size(const struct comparison *with, const struct segment *code, uint64_t *shift)
{
    const struct span pages = in_pages(with, code->offset, code->file_size);
    size_t candidates = 0;
    for (size_t at = 0; at < with->file->segments.count; at++)
        candidates += with->file->segments.items[at].is_code;
    *shift = pages.start - with->offsets.start;
    return candidates == 1 && !with->may_be_part && code->offset == pages.start && pages.start > 0 &&
           with->offsets.start > 0 && pages.end - pages.start == with->offsets.end - with->offsets.start;
}

/* An optimizer such as BOLT leaves the old code in place, and adds the new after all else. */
static bool holds_offset(const struct elf_file *file, uint64_t offset)
{
    for (size_t at = 0; at < file->segments.count; at++) {
        if (offset < file->segments.items[at].offset + file->segments.items[at].file_size)
            return true;
    }
    return false;
}

bool layout_shift(const struct module *module, const struct elf_file *file, uint64_t *shift)
{
    static bool (*const tests[])(const struct comparison *, const struct segment *,
                                 uint64_t *) = {fits_by_address, fits_by_offset, fits_by_size};
    const uint64_t offset = module->first_code.offset - file->offset_in_archive;
    const uint64_t size = module->first_code.end - module->first_code.start;
    struct comparison with = {.file = file, .may_be_part = !module->first_code.time || file->offset_in_archive};
    *shift = -file->offset_in_archive;
    /* The mappings that `perf inject --jit` makes up are not of segments. */
    if (module->kind != MODULE_FILE || !module->first_code.end || module->is_injected)
        return true;
    for (size_t test = 0; test < LENGTH_OF(tests); test++) {
        for (size_t page = 0; page < LENGTH_OF(page_sizes); page++) {
            with.page_size = page_sizes[page];
            with.addresses = in_pages(&with, module->first_code.start, size);
            with.offsets = in_pages(&with, offset, size);
            /* Only the smallest pages may round a mapping: a real one is whole pages. */
            if (page > 0 && (module->first_code.start | offset | size) % with.page_size)
                break;
            for (size_t at = 0; at < file->segments.count; at++) {
                if (file->segments.items[at].is_code && tests[test](&with, &file->segments.items[at], shift)) {
                    *shift -= file->offset_in_archive;
                    return file->offset_in_archive || holds_offset(file, module->last_code_offset + *shift);
                }
            }
        }
    }
    return false;
}
