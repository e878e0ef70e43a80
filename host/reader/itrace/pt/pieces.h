/* Keeping pieces of trace until they are decoded: in place in a file, or else in memory, or else on disk. */
#ifndef PERFHOST_ITRACE_PT_PIECES_H
#define PERFHOST_ITRACE_PT_PIECES_H

#include "input/format.h"
#include "util/error.h"

struct piece {
    struct piece *next;
    /* A piece on disk has no data until it is loaded. */
    struct bytes bytes;
    /* Where the bytes lie in the buffer's stream, and the TSC when they were copied out of it. */
    uint64_t offset;
    uint64_t reference;
    bool on_disk;
    uint64_t disk_offset;
    /* The bytes, when they are in memory. */
    size_t copy_size;
    uint8_t copy[];
};

/* Zero is the empty store. */
struct piece_store {
    size_t bytes_in_memory;
    bool has_file;
    int descriptor;
    uint64_t file_size;
};

void piece_store_free(struct piece_store *store);

/* The record's data must last. */
struct piece *piece_in_place(struct piece_store *store, const ph_aux_record *record);
MUST_USE struct error *piece_copy(struct piece_store *store, const ph_aux_record *record, struct piece **piece);
/* `start`, and then a loaded piece's bytes from `from` on. It frees that piece. */
struct piece *piece_join(struct piece_store *store, struct bytes start, struct piece *piece, size_t from);

void piece_load(struct piece_store *store, struct piece *piece);
/* The piece may be NULL. */
void piece_free(struct piece_store *store, struct piece *piece);

#endif
