/* A file that takes the place of another only once it is whole and on disk. Until then it has no name, where it can. */
#ifndef PERFHOST_OUTPUT_REPLACEMENT_H
#define PERFHOST_OUTPUT_REPLACEMENT_H

#include <sys/stat.h>

#include "util/memory.h"

/* Zero is none. */
struct replacement {
    /* Both are absolute, since a plugin may change the folder. `temporary` is NULL while the file has no name. */
    char *target;
    char *temporary;
};

/* Returns the new file's descriptor, or -1 with errno set. It keeps the owner and the mode of `existing`. If that is
 * NULL, others get only the access that they have to all of `inputs`, in which "-" is standard input; with NULL, they
 * get none. */
int replacement_open(struct replacement *replacement, const char *path, const struct stat *existing,
                     const string_list *inputs);
/* These set errno on failure. */
bool replacement_give_name(struct replacement *replacement, int descriptor);
bool replacement_commit(struct replacement *replacement, int descriptor);
/* Removes a file that was not committed. */
void replacement_free(struct replacement *replacement);

#endif
