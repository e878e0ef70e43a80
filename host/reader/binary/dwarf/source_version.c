#include "binary/dwarf/source_version.h"

#include "binary/binary_parts.h"
#include "binary/dwarf/source_index.h"
#include "util/os/inode.h"

int64_t time_written(const struct stat *file)
{
    return nanoseconds_of(
        (struct statx_timestamp){.tv_sec = file->st_mtim.tv_sec, .tv_nsec = (uint32_t)file->st_mtim.tv_nsec});
}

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
    const char *failure;
    struct unit *unit = source_index_find(source_index_of(binary), link_address, &failure);
    if (!unit)
        return version;
    pthread_mutex_lock(&unit->lock);
    const uint8_t *md5 = unit->lines ? line_table_md5(unit->lines, file) : NULL;
    pthread_mutex_unlock(&unit->lock);
    version.has_md5 = md5;
    if (md5)
        memcpy(version.md5, md5, MD5_SIZE);
    return version;
}
