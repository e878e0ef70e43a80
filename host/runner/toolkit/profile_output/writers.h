/* The formats of a profile. All but folded text need it sorted. */
#ifndef PERFHOST_TOOLKIT_PROFILE_OUTPUT_WRITERS_H
#define PERFHOST_TOOLKIT_PROFILE_OUTPUT_WRITERS_H

#include "toolkit/profile/view.h"
#include "util/error.h"

/* `style` has PH_FOLDED_ bits. */
void write_folded(const struct profile_view *view, uint32_t style);
void write_svg(const struct profile_view *view);
void write_page(const struct profile_view *view);
MUST_USE struct error *write_pprof(const struct profile_view *view);

#endif
