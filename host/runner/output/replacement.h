/* A file that takes the place of another only once it is whole and on disk. Until then it is private, and has no name
 * where it can. */
#ifndef PERFHOST_OUTPUT_REPLACEMENT_H
#define PERFHOST_OUTPUT_REPLACEMENT_H

#include "output/audience.h"

/* Zero is none. */
struct replacement {
    struct destination destination;
    struct audience audience;
    /* Both are absolute, since a plugin may change the folder. `temporary` is NULL while the file has no name. */
    char *target;
    char *temporary;
    /* That of `temporary` for a library, once it is asked for. */
    char *plain_path;

    /* What the commit found. The target was read by this run, and was left as it is. */
    bool target_was_read;
    /* Then, if the inputs cannot be read again: what was added to the target's name to keep the result. */
    char *suffix;
    /* Some who could read the target cannot read its replacement. */
    bool has_fewer_readers;
};

/* For a replacement that has its destination and audience. Returns the new file's descriptor, or -1 with errno set. */
int replacement_open(struct replacement *replacement);
/* Whether a library may write the file by its path, which it will open anew. */
bool replacement_can_have_path(const struct replacement *replacement);
/* These set errno on failure. */
const char *replacement_path(struct replacement *replacement, int descriptor);
/* The file gets the owner and the permissions of the target, or those of a new file, as far as the audience allows. */
bool replacement_commit(struct replacement *replacement, int descriptor);
/* Removes a file that was not committed. */
void replacement_free(struct replacement *replacement);

/* Whether there is a file to replace, as of now. */
bool replacement_has_target(const struct replacement *replacement);

#endif
