/* Looks up names, inlined functions and lines before they are asked for. Any thread may call these. */
#ifndef PERFHOST_BINARY_DWARF_PREFETCH_H
#define PERFHOST_BINARY_DWARF_PREFETCH_H

#include "binary/binary.h"
#include "binary/symbol_match.h"

enum { PREFETCH_BATCH = 256 };

/* Queues these places for the workers. */
void source_prefetch(struct binary *binary, const uint64_t *link_addresses, size_t count, enum lookup_depth depth);
/* For a worker: looks one up now, unless the debug data would first have to be opened. */
void source_look_ahead(struct binary *binary, uint64_t link_address, enum lookup_depth depth);

/* For a thread that needs debug data: it opens that, and takes a share of what is queued. */
void source_join_prefetch(struct binary *binary);

struct source_index;

/* While the entries are first unpacked: reads the units of the queued places, each as soon as it is there. */
void source_prepare_queued(struct source_index *index);

#endif
