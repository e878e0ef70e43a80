/* Making the two sides of a profile with --base fit to be compared. */
#ifndef PERFHOST_TOOLKIT_PROFILE_SIDES_H
#define PERFHOST_TOOLKIT_PROFILE_SIDES_H

#include "toolkit/profile/view.h"
#include "util/error.h"

/* Refuses sides that measure different things, and matches their names. With `has_other_modules`, --dsos chose other
 * modules for each, which must then be builds of the same code. */
MUST_USE struct error *align_sides(const struct profile_view *view, const char *plugin, bool has_other_modules);

#endif
