/* Where the path of an output leads. It is followed one name at a time, so that each link can be judged, and its
 * folder is held open, so that nobody can lead it elsewhere during the run. */
#ifndef PERFHOST_OUTPUT_DESTINATION_H
#define PERFHOST_OUTPUT_DESTINATION_H

#include <sys/stat.h>

#include "util/error.h"
#include "util/memory.h"

/* Zero is none. */
struct destination {
    char *name;
    /* The folder: its descriptor, a path that leads there whatever is renamed, and its plain absolute path. The last is
     * NULL where it has none, as in another mount namespace. */
    int folder;
    char *folder_path;
    char *plain_folder_path;
    /* Of the folder and of each above it. */
    ARRAY(struct stat) folders;
    bool exists;
    struct stat status;
    /* It is a file that a process has open, named through /proc as /dev/stdout is. */
    bool is_open_file;
};

/* Refuses what a stranger has put in a sticky folder. As root, it refuses another user's link to a place where that
 * user may not write. Free the destination after an error too. */
MUST_USE struct error *destination_find(struct destination *destination, const char *path);
void destination_free(struct destination *destination);

/* The caller frees it. */
char *destination_path(const struct destination *destination);
bool destination_is_under(const struct destination *destination, const struct stat *folder);
/* The descriptor of this process that it names, as /dev/stdout and /dev/fd/3 do, or -1. */
int destination_own_descriptor(const struct destination *destination);
/* Whether the folder has a plain path, along which no stranger can rename anything. */
bool destination_has_safe_path(const struct destination *destination);

MUST_USE struct error *cannot_write(const char *label, int cause);

#endif
