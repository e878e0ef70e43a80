/* A binary's .debug_frame, for code that .eh_frame does not describe. */
#ifndef PERFHOST_BINARY_DWARF_DEBUG_FRAMES_H
#define PERFHOST_BINARY_DWARF_DEBUG_FRAMES_H

#include "binary/binary.h"
#include "util/cursor.h"

/* The file's or its debug file's, or none. It may be downloaded. Call it once, and hold binary_lock.
 * Take `*displacement` from a link address to look it up there. */
struct bytes binary_debug_frames(struct binary *binary, uint64_t *displacement);

#endif
