/* The files that this process has read, by device and inode, so that no output replaces one under any name.
 * open_regular_file adds each that it opens. Any thread may call these. */
#ifndef PERFHOST_UTIL_OS_FILES_READ_H
#define PERFHOST_UTIL_OS_FILES_READ_H

#include <stdbool.h>
#include <sys/stat.h>

/* Until this is called nothing is added, since the list only grows. */
void files_read_keep(void);
void files_read_add(const struct stat *file);
/* For a file that is read some other way, or later. A path that leads nowhere is ignored. */
void files_read_add_path(const char *path);
bool files_read_have(const struct stat *file);

/* Until an output has said that it may replace a file, nobody need look for files just to add them. */
void files_read_make_wanted(void);
bool files_read_are_wanted(void);

static inline bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
