/* A mapped file to which a running process may still be adding. Zero is a file that was not found. */
#ifndef PERFHOST_UTIL_OS_GROWING_FILE_H
#define PERFHOST_UTIL_OS_GROWING_FILE_H

#include <sys/stat.h>

#include "util/os/mapping.h"

struct growing_file {
    struct stat status;
    /* Pointers into it stay valid until the file is closed, even when it has grown. */
    struct bytes contents;
    ARRAY(struct bytes) mappings;
    /* That of the latest mapping. A file that has changed grows no further. */
    struct watch *watch;
};

/* Opens the file, or else extends `contents` by what has been added to it. A file that has since been removed or
 * replaced stays as it was. False with errno set on failure. */
bool growing_file_update(struct growing_file *file, const char *path);
void growing_file_close(struct growing_file *file);

#endif
