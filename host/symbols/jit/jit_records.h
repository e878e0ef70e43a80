/* The functions in a jitdump file, and where each lay from when. Zero is the state before the file is read. */
#ifndef PERFHOST_SYMBOLS_JIT_JIT_RECORDS_H
#define PERFHOST_SYMBOLS_JIT_JIT_RECORDS_H

#include "symbols/jit/range_log.h"
#include "symbols/symbolizer.h"

struct jit_function {
    /* Of its code in the file. */
    uint64_t offset;
    uint32_t size;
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
    ARRAY(struct jit_function) functions;
    struct number_map function_by_index;
    /* Those that one call added are in time order. */
    ARRAY(struct jit_placement) placements;
    /* Where the late placements lie, as far as they have been needed. */
    struct range_log late;
    /* Placements before this one are not late, or are in that table. */
    size_t next_late;
    struct arena names;
};

/* `file` is the whole file; what has been read before is passed over. */
void jit_records_read(struct jit_records *records, struct bytes file);
void jit_records_free(struct jit_records *records);

bool jit_records_find(struct jit_records *records, uint64_t offset, bool demangled, struct symbol_match *match);
/* The same by run-time address, among the placements from `next_late` on. The earliest wins. */
bool jit_records_find_late(struct jit_records *records, uint64_t address, bool demangled, struct symbol_match *match);
/* Whether any two placements share an address. */
bool jit_records_overlap(const struct jit_records *records);

#endif
