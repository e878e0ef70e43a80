/* Those who may read all the inputs of a run, and so may read its outputs. */
#ifndef PERFHOST_OUTPUT_AUDIENCE_H
#define PERFHOST_OUTPUT_AUDIENCE_H

#include "output/access.h"
#include "output/destination.h"

struct audience {
    /* The files that they must be able to read, and the folders that they must be able to enter. */
    ARRAY(struct access) gates;
    /* An input is a live run or a pipe. It has no permissions, so nobody is let in, and it cannot be read again. */
    bool has_stream;
};

/* In `inputs`, "-" is standard input; NULL is a live run. The folders above `destination` guard the output as they do
 * an input, so they are no gates. */
struct audience audience_of(const string_list *inputs, const struct destination *destination);
void audience_free(struct audience *audience);

bool audience_has_user(const struct audience *audience, uid_t user);
/* The rights that an entry may give, in an output whose group is `group`. */
unsigned audience_rights(const struct audience *audience, const struct access_entry *entry, gid_t group);

#endif
