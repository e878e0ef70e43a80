/* The name that a user most likely meant. */
#ifndef PERFHOST_UTIL_NEAREST_H
#define PERFHOST_UTIL_NEAREST_H

#include "util/memory.h"

/* The shortest name that contains `typed`, or else the one that the fewest edits reach. Letter case is ignored, and the
 * order of the names does not matter. NULL when there is no name. */
const char *nearest_name(const char *typed, const string_list *names);

#endif
