/* The functions in a jitdump file, and where each lay from when. Zero is the state before the file is read. */
#ifndef PERFHOST_SYMBOLS_JIT_JIT_RECORDS_H
#define PERFHOST_SYMBOLS_JIT_JIT_RECORDS_H

#include "util/arena.h"
#include "util/cursor.h"
#include "util/number_map.h"

enum { JIT_RECORD_HEADER_SIZE = 16 };
/* V8 and LLVM add the size of an ELF header to the address of each line, for the sake of `perf inject`. */
enum { JIT_LINE_SHIFT = 0x40 };

struct jit_function {
    /* Of its code in the file. */
    uint64_t offset;
    uint32_t size;
    /* Its latest placement, or NO_ID. */
    uint32_t placement;
    /* The offsets of the records with its lines and its unwind data, or 0. */
    uint64_t lines;
    uint64_t unwinding;
    const char *linkage_name;
    /* NULL until it is needed. */
    const char *name;
};

/* A function was made at an address, or moved there. */
struct jit_placement {
    uint64_t time;
    uint64_t address;
    uint32_t function;
};

enum jit_state { JIT_AWAITS_HEADER, JIT_OPEN, JIT_CLOSED, JIT_DAMAGED, JIT_NOT_A_DUMP };

struct jit_records {
    enum jit_state state;
    /* The length of the whole records that have been read. */
    size_t read;
    bool swapped;
    /* Whether times are processor cycles. */
    bool counts_cycles;
    /* Whether a line's address has shown that the writer does not shift them. */
    bool has_plain_line_addresses;
    /* Lines and unwind data come before the function that they are for. */
    uint64_t next_lines;
    uint64_t next_lines_address;
    uint64_t next_unwinding;
    ARRAY(struct jit_function) functions;
    struct number_map function_by_index;
    /* Those that one call added are in time order. */
    ARRAY(struct jit_placement) placements;
    struct arena names;
};

/* `file` is the whole file; what has been read before is passed over. */
void jit_records_read(struct jit_records *records, struct bytes file);
void jit_records_free(struct jit_records *records);

/* The function whose code lies at an offset in the file, or NULL. */
struct jit_function *jit_records_function_at(const struct jit_records *records, uint64_t offset);
/* Demangled. */
const char *jit_records_name_of(struct jit_records *records, struct jit_function *function);

#endif
