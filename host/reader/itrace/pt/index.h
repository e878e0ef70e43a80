/* A file's index of its trace pieces. */
#ifndef PERFHOST_ITRACE_PT_INDEX_H
#define PERFHOST_ITRACE_PT_INDEX_H

#include "itrace/pt/tracks.h"

/* Adds every piece at once, so that one that was written late is still decoded in its turn. It adds none and returns
 * false when the recording has no sound index. */
bool add_indexed_pieces(struct tracks *tracks, const struct recording *recording);

#endif
