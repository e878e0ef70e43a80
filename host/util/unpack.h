/* Unpacks compressed kernel modules and .gnu_debugdata: xz, zstd or gzip. */
#ifndef PERFHOST_UTIL_UNPACK_H
#define PERFHOST_UTIL_UNPACK_H

#include "util/cursor.h"

enum { MAX_UNPACKED_SIZE = 128 << 20 };

/* NULL for data that is not compressed, is damaged or is too large. The caller frees the result. */
void *unpack(struct bytes packed, size_t *size);

#endif
