/* What the file system and the kernel say about which file lies at a path, and since when. */
#ifndef PERFHOST_UTIL_OS_INODE_H
#define PERFHOST_UTIL_OS_INODE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct inode_number {
    uint32_t device_major;
    uint32_t device_minor;
    uint64_t inode;
};

/* Times are nanoseconds of the wall clock. What the file system does not keep is 0. */
struct inode {
    struct inode_number number;
    uint32_t generation;
    int64_t born;
    int64_t written;
    /* A new link, name or mode counts too. */
    int64_t changed;
};

int64_t nanoseconds_of(struct statx_timestamp time);
int64_t time_written(const struct stat *file);

/* These return false with errno set on failure. */
bool inode_at(const char *path, struct inode *inode);
/* The number that the kernel gives for a mapping of the file. On btrfs and overlayfs it is not that of stat. It is slow
 * when this process has many mappings. */
bool inode_number_when_mapped(const char *path, struct inode_number *number);

#endif
