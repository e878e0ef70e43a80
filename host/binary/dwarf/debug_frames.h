/* A binary's .debug_frame, for code that .eh_frame does not describe. */
#ifndef PERFHOST_BINARY_DWARF_DEBUG_FRAMES_H
#define PERFHOST_BINARY_DWARF_DEBUG_FRAMES_H

#include <elfutils/libdw.h>

#include "binary/binary.h"

/* The file's or its debug file's, or NULL. The first call may download it. Hold binary_lock. */
Dwarf *binary_debug_frames(struct binary *binary);

#endif
