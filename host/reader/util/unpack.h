/* Unpacks compressed files and ELF sections. */
#ifndef PERFHOST_UTIL_UNPACK_H
#define PERFHOST_UTIL_UNPACK_H

#include "util/cursor.h"

enum { MAX_UNPACKED_SIZE = 128 << 20 };

/* For xz, zstd or gzip. NULL for data that is not compressed, is damaged or is too large. The caller frees the result.
 */
void *unpack(struct bytes packed, size_t *size);

enum packing { PACKED_WITH_ZLIB, PACKED_WITH_ZSTD };

/* False if the data is damaged, or does not give just `size` bytes. */
bool unpack_exactly(enum packing packing, struct bytes packed, uint8_t *to, size_t size);

/* The same, a piece at a time. It also fails where zstd's window is over 128 MB, or there is no memory for that. */
struct unpacker;

struct unpacker *unpacker_new(enum packing packing, struct bytes packed);
/* False if the data is damaged, or has fewer than `size` bytes left, which is less than 4 GiB. */
bool unpacker_take(struct unpacker *unpacker, uint8_t *to, size_t size);
/* How many of the packed bytes it is done with. */
size_t unpacker_taken(const struct unpacker *unpacker);
/* Frees it. True if the data ends here, and its checksum is right. */
bool unpacker_end(struct unpacker *unpacker);

#endif
