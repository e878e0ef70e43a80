/* Inlined functions and source lines. Any thread may call these. */
#ifndef PERFHOST_BINARY_DWARF_SOURCE_H
#define PERFHOST_BINARY_DWARF_SOURCE_H

#include "binary/binary.h"
#include "binary/dwarf/lines.h"
#include "binary/symbol_match.h"
#include "gaps/account.h"

/* Fills in the functions inlined at an address, innermost first, and last the function that holds them. Returns their
 * number: 0 without debug data. Without `with_lines`, line tables are not read. Debug data that the answer needs and
 * that cannot be read goes into the account, unless that is NULL. */
size_t source_lookup(struct binary *binary, uint64_t link_address, bool with_lines, struct account *account,
                     struct source_level levels[static MAX_INLINE_DEPTH]);

/* Whether it gives 0 for every address. */
bool source_is_absent(struct binary *binary);
/* Whether it would read no debug data. */
bool source_is_known(struct binary *binary, uint64_t link_address, bool with_lines);

struct source_index;

/* While the data is being opened: reads the part of a listed unit that holds an address in the data. */
void source_prepare(struct source_index *index, uint64_t address);

/* The MD5 of a file that source_lookup gave for this address. False if the debug data has none. */
bool source_md5(struct binary *binary, uint64_t link_address, const char *file, uint8_t md5[static MD5_SIZE]);

#endif
