/* Opening and mapping files whose paths may come from a recording, and finding the installed ones. */
#ifndef PERFHOST_UTIL_OS_FILES_H
#define PERFHOST_UTIL_OS_FILES_H

#include <stdatomic.h>

#include "util/os/mapping.h"

/* A read-only descriptor, or -1 with errno set. A FIFO, device or folder is never opened: errno is then EINVAL. */
int open_regular_file(const char *path);
/* The same, for a look that does not make the file an input of the run, which no output may replace. */
int peek_at_regular_file(const char *path);

enum { MAX_TEXT_SIZE = 128 << 20 };

/* A whole file of unknown size, followed by a NUL. NULL with errno set if it cannot be read, is too large, or is
 * abandoned meanwhile. `size` and `abandoned` may be NULL. The caller frees it. */
char *read_text(const char *path, size_t *size, const atomic_bool *abandoned);
/* The same for `path`, which starts with a '/', below `root`. */
char *read_under(const char *root, const char *path, size_t *size);

bool write_all(int descriptor, const void *bytes, size_t size);
/* A roomier pipe means fewer wake-ups. Anything else is left alone. */
void widen_pipe(int descriptor);

/* The part of a path after its last '/'. */
const char *base_name(const char *path);
/* The folder that holds a path: "." for a bare name. The caller frees it. */
char *folder_name(const char *path);
/* Where a chain of links ends, even if nothing is there yet. The caller frees it. */
char *follow_links(const char *path);

/* A path in the tree that this program is installed in, such as "lib/perfhost/plugins". The caller frees it. */
char *installed_path(const char *relative);

#endif
