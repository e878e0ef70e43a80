/* Putting gaps into words. */
#ifndef PERFHOST_GAPS_WORDING_H
#define PERFHOST_GAPS_WORDING_H

#include "gaps/gaps.h"

/* The gap and its cure, as one line. `gaps` gives the whole of which it is a share. The caller frees it. */
char *gap_line(const struct gaps *gaps, const struct gap *gap);
/* The public form of one of `gaps`. All its strings are in the arena, or static. */
ph_gap gap_view(const struct gaps *gaps, const struct gap *gap, struct arena *arena);
/* As "12.5%". */
void append_share(char **text, double share);

#endif
