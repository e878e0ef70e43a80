/* The name of folded functions is a list, such as "hot|never", and another build may fold them otherwise. */
#ifndef PERFHOST_TOOLKIT_PROFILE_FOLDED_NAMES_H
#define PERFHOST_TOOLKIT_PROFILE_FOLDED_NAMES_H

#include "util/strings.h"

enum { ON_BASE = 0x1, ON_NEW = 0x2, ON_BOTH = ON_BASE | ON_NEW };

/* Joins the names whose lists share a function, if one of them is found on only one side. `sides` has the ON_ bits of
 * each string, or 0 for one that names no function. Returns each string's new name, which lists all the functions of
 * those that it was joined with. The caller frees it. */
uint32_t *join_folded_names(struct strings *strings, const uint8_t *sides);

#endif
