#include "util/os/inode.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/os/files.h"

int64_t nanoseconds_of(struct statx_timestamp time)
{
    const int64_t limit = INT64_MAX / 1000000000 - 1;
    return MAX(-limit, MIN(time.tv_sec, limit)) * 1000000000 + time.tv_nsec;
}

static bool close_keeping_errno(int descriptor, bool result)
{
    const int cause = errno;
    close(descriptor);
    errno = cause;
    return result;
}

int64_t time_written(const struct stat *file)
{
    return nanoseconds_of(
        (struct statx_timestamp){.tv_sec = file->st_mtim.tv_sec, .tv_nsec = (uint32_t)file->st_mtim.tv_nsec});
}

bool inode_at(const char *path, struct inode *inode)
{
    const int descriptor = open_regular_file(path);
    struct statx status;
    if (descriptor < 0)
        return false;
    if (statx(descriptor, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
        return close_keeping_errno(descriptor, false);
    /* The request is declared to take a long, but file systems store an int. */
    uint32_t generation[2] = {0};
    ioctl(descriptor, FS_IOC_GETVERSION, generation);
    *inode = (struct inode){.number = {status.stx_dev_major, status.stx_dev_minor, status.stx_ino},
                            .generation = generation[0],
                            .born = status.stx_mask & STATX_BTIME ? nanoseconds_of(status.stx_btime) : 0,
                            .written = nanoseconds_of(status.stx_mtime),
                            .changed = nanoseconds_of(status.stx_ctime)};
    return close_keeping_errno(descriptor, true);
}

/* A line is like "7f5658f58000-7f5658f59000 r--p 00000000 fe:00 326269 /usr/lib/libc.so.6". */
static bool find_mapping(const void *start, struct inode_number *number)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    char *at = NULL;
    while (!at && getline(&line, &capacity, maps) > 0) {
        if (strtoull(line, &at, 16) != (uintptr_t)start)
            at = NULL;
    }
    fclose(maps);
    for (int field = 0; at && field < 3; field++)
        at = strchr(at + 1, ' ');
    if (!at) {
        errno = EIO;
        return false;
    }
    number->device_major = (uint32_t)strtoul(at, &at, 16);
    number->device_minor = (uint32_t)strtoul(at + (*at == ':'), &at, 16);
    number->inode = strtoull(at, NULL, 10);
    return true;
}

bool inode_number_when_mapped(const char *path, struct inode_number *number)
{
    const int descriptor = open_regular_file(path);
    if (descriptor < 0)
        return false;
    void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, descriptor, 0);
    if (page == MAP_FAILED)
        return close_keeping_errno(descriptor, false);
    const bool found = find_mapping(page, number);
    munmap(page, 1);
    return close_keeping_errno(descriptor, found);
}
