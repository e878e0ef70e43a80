/* Inlined functions and source lines. Any thread may call these. */
#ifndef PERFHOST_BINARY_DWARF_SOURCE_H
#define PERFHOST_BINARY_DWARF_SOURCE_H

#include "binary/binary.h"
#include "binary/symbol_match.h"
#include "gaps/account.h"

/* Fills in the functions inlined at an address, innermost first, and last the function that holds them. Returns their
 * number: 0 without debug data. Without `with_lines`, line tables are not read. Debug data that the answer needs and
 * that cannot be read goes into the account, unless that is NULL. */
size_t source_lookup(struct binary *binary, uint64_t link_address, bool with_lines, struct account *account,
                     struct source_level levels[static MAX_INLINE_DEPTH]);

/* Reads what a later look-up of the address will need. It opens no debug data that nobody has asked for. */
void source_look_ahead(struct binary *binary, uint64_t link_address, enum lookup_depth depth);

enum { PREFETCH_BATCH = 256 };

/* Has another thread name these places, at most PREFETCH_BATCH, and read the debug data for them. */
void source_prefetch(struct binary *binary, const uint64_t *link_addresses, size_t count, bool with_lines);
/* Works off what waits for those threads, so that none is left with it while the caller waits for its results. */
void source_join_prefetch(struct binary *binary);

#endif
