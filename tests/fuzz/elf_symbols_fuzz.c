/* An ELF file: its segments, symbols and PLT, read as each kind of binary; and the same as a member of a zip file. */
#include <sys/mman.h>
#include <unistd.h>

#include "binary/binary_private.h"
#include "fuzz.h"
#include "symbols/layout.h"

enum { STEP = 24, MAX_LOOKUPS = 256, PAGE = 4096 };

static void look_around(struct binary *binary, size_t size)
{
    for (uint64_t offset = 0; offset < MIN(size, (size_t)STEP * MAX_LOOKUPS); offset += STEP) {
        struct symbol_match match;
        uint64_t address;
        if (binary_find(binary, offset, &match) && offset - match.start >= match.length)
            abort();
        if (binary_link_address(binary, offset, &address) &&
            elf_file_bytes_at(binary_layout(binary), address).size > size)
            abort();
    }
}

static void read_from_archive(const uint8_t *data, size_t size)
{
    const int archive = memfd_create("archive", 0);
    if (write(archive, "PK\3\4", 4) < 0 || pwrite(archive, data, size, PAGE) < 0)
        abort();
    AUTO_FREE char *path = must_format("/proc/self/fd/%d", archive);
    const struct module module = {.kind = MODULE_FILE, .first_code = {.end = PAGE, .offset = PAGE + size / 2}};
    struct elf_file *file = elf_file_open_mapped(path, module.first_code.offset);
    if (file)
        layout_shift(&module, file, &(uint64_t){0});
    elf_file_close(file);
    close(archive);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct symbol_options options = {.demangle = true};
    struct binary_cache *binary_cache = binary_cache_new(&options);
    binary_cache->debuginfod.enabled = false;
    for (enum binary_kind kind = BINARY_USER; size > 0 && kind <= BINARY_KERNEL_MODULE; kind++) {
        struct search search = {.binary_cache = binary_cache};
        search_offer(&search, elf_file_in_memory("input", memcpy(must_allocate(size, 1), data, size), size));
        if (found_layout(&search.found))
            look_around(binary_cache_intern(binary_cache, &search.found, kind), size);
    }
    binary_cache_free(binary_cache);
    read_from_archive(data, size);
    return 0;
}
