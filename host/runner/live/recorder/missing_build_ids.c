#include "live/recorder/missing_build_ids.h"

#include <elfutils/libdwelf.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/format.h"
#include "util/os/files.h"

/* What comes before the path. */
struct mmap2_record {
    record_header header;
    uint32_t pid, tid;
    uint64_t start, length, offset;
    union {
        struct {
            uint32_t major, minor;
            uint64_t inode, generation;
        };
        struct {
            uint8_t size, reserved[3], bytes[BUILD_ID_CAPACITY];
        } build_id;
    };
    uint32_t protection, flags;
};

static bool is_as_mapped(int descriptor, const struct mmap2_record *record, struct timespec start)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_ino == record->inode &&
           (status.st_ctim.tv_sec != start.tv_sec ? status.st_ctim.tv_sec < start.tv_sec
                                                  : status.st_ctim.tv_nsec <= start.tv_nsec);
}

static void take_build_id(int descriptor, struct mmap2_record *record)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    const void *bytes;
    const ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    if (size > 0 && size <= BUILD_ID_CAPACITY) {
        memset(&record->build_id, 0, sizeof record->build_id);
        record->build_id.size = (uint8_t)size;
        memcpy(record->build_id.bytes, bytes, (size_t)size);
        record->header.misc |= MISC_MMAP_BUILD_ID;
    }
    elf_end(elf);
}

void add_missing_build_id(uint8_t *bytes, size_t size, struct timespec start)
{
    struct mmap2_record record;
    if (size <= sizeof record)
        return;
    memcpy(&record, bytes, sizeof record);
    const char *path = (const char *)bytes + sizeof record;
    if (record.header.type != PERF_RECORD_MMAP2 || record.header.misc != PERF_RECORD_MISC_USER ||
        !(record.protection & PROT_EXEC) || !record.inode || *path != '/' || !memchr(path, 0, size - sizeof record))
        return;
    const int descriptor = peek_at_regular_file(path);
    if (descriptor < 0)
        return;
    if (is_as_mapped(descriptor, &record, start))
        take_build_id(descriptor, &record);
    close(descriptor);
    memcpy(bytes, &record, sizeof record);
}
