/* A mapped file to which a running process may still be adding. Zero is a file that was not found. */
#ifndef PERFHOST_UTIL_OS_GROWING_FILE_H
#define PERFHOST_UTIL_OS_GROWING_FILE_H

#include <sys/stat.h>

#include "util/cursor.h"

struct growing_file {
    char *path;
    struct stat status;
    /* Pointers into it stay valid until the file is closed, even when it has grown. */
    struct bytes contents;
    ARRAY(struct bytes) mappings;
};

/* False with errno set on failure. */
bool growing_file_open(struct growing_file *file, const char *path);
/* Whether `contents` has become longer. */
bool growing_file_refresh(struct growing_file *file);
void growing_file_close(struct growing_file *file);

#endif
