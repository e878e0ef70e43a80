#include "binary/dwarf/source_version.h"

#include "binary/binary_parts.h"
#include "binary/dwarf/source.h"
#include "util/os/inode.h"

void source_version_precede(struct source_version *version, const struct stat *later)
{
    if (S_ISREG(later->st_mode))
        version->latest = MIN(version->latest, time_written(later));
}

struct source_version source_version_in(struct binary *binary, uint64_t link_address, const char *file)
{
    struct source_version version = {.latest = INT64_MAX};
    /* Any of them may be a later copy. */
    const struct elf_file *const files[] = {binary->files.code, binary->files.symbols, binary->files.debug};
    for (size_t at = 0; at < LENGTH_OF(files); at++)
        if (files[at])
            source_version_precede(&version, &files[at]->status);
    version.has_md5 = source_md5(binary, link_address, file, version.md5);
    return version;
}
