/* Finding the entry for an address in an .eh_frame or .debug_frame section. Any thread may search a table.
 *
 * libdw frames the entries, but does not search or run them: it is not thread-safe, takes ten times as long, and one
 * damaged byte can cost it gigabytes. */
#ifndef PERFHOST_UNWIND_CFI_TABLE_H
#define PERFHOST_UNWIND_CFI_TABLE_H

#include "util/cursor.h"
#include "util/sort.h"

enum { MAX_CIE_SIZE = 4096 };

/* Bytes in this machine's order, and the link address of the first. */
struct placed_bytes {
    struct bytes bytes;
    uint64_t address;
};

/* Set the first three, and leave the rest zero. */
struct cfi_table {
    struct placed_bytes section;
    bool is_eh_frame;
    uint8_t address_size;

    /* The sorted pairs of an .eh_frame_hdr, which are relative to `header_address`. */
    struct bytes listed;
    uint64_t header_address;
    /* Without those: where each FDE's code starts, and its offset in the section. */
    ARRAY(struct keyed) scanned;
};

/* An FDE, with what its CIE says. */
struct cfi_entry {
    const struct cfi_table *table;
    uint64_t start;
    uint64_t size;
    uint64_t code_alignment;
    int64_t data_alignment;
    uint64_t return_register;
    uint8_t pointer_encoding;
    bool is_signal;
    /* The unwinder may enter its code, to catch an exception or to clean up. */
    bool has_handlers;
    struct cursor initial_instructions;
    struct cursor instructions;
};

/* The link address of the .eh_frame that an .eh_frame_hdr is for, or 0. */
uint64_t cfi_header_target(struct placed_bytes header, uint8_t address_size);
/* `header` is its .eh_frame_hdr, or empty. */
void cfi_table_open(struct cfi_table *table, struct placed_bytes header);
void cfi_table_free(struct cfi_table *table);

bool cfi_table_find(const struct cfi_table *table, uint64_t link_address, struct cfi_entry *entry);
/* Reads a code address from the entry's bytes. */
uint64_t cfi_read_address(const struct cfi_entry *entry, struct cursor *in);

#endif
