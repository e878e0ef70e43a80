/* The kernel finds a build id only in a note segment, where Go's linker does not put it. perf adds such ids to the end
 * of a file, and to a pipe not at all. */
#ifndef PERFHOST_LIVE_RECORDER_MISSING_BUILD_IDS_H
#define PERFHOST_LIVE_RECORDER_MISSING_BUILD_IDS_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Gives an MMAP2 record of code its file's build id in place of the inode, if the file has not changed since `start`.
 * Any other record stays as it is. It takes no lock, so a forked process may call it. */
void add_missing_build_id(uint8_t *bytes, size_t size, struct timespec start);

#endif
