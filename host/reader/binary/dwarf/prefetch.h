/* Looks up names, inlined functions and lines before they are asked for. Any thread may call these. */
#ifndef PERFHOST_BINARY_DWARF_PREFETCH_H
#define PERFHOST_BINARY_DWARF_PREFETCH_H

#include "binary/binary.h"
#include "binary/symbol_match.h"

enum { PREFETCH_BATCH = 256 };

/* Has another thread look up these places. */
void source_prefetch(struct binary *binary, const uint64_t *link_addresses, size_t count, enum lookup_depth depth);
/* Does so on this thread. */
void source_look_ahead(struct binary *binary, const uint64_t *link_addresses, size_t count, enum lookup_depth depth);

#endif
