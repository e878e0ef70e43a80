/* Matching the names of a base with those of the input, which may come from another build. */
#ifndef PERFHOST_TOOLKIT_PROFILE_MATCHING_H
#define PERFHOST_TOOLKIT_PROFILE_MATCHING_H

#include "toolkit/profile/view.h"

/* Renames the profile's places, so that one function has one name on both sides. Places may then be equal. */
void match_names(const struct profile_view *view);

#endif
