/* The names of the symbols that start at one address, and which of them a profile shows. */
#ifndef PERFHOST_BINARY_ALIASES_H
#define PERFHOST_BINARY_ALIASES_H

#include "binary/symbol_match.h"
#include "util/arena.h"

/* Folding of identical code can give one function thousands of names. */
enum { MAX_ALIASES = 1 << 16 };

struct symbol {
    uint64_t start;
    /* It must outlive the table. */
    const char *linkage_name;
    uint32_t length;
    /* The bytes from its start to the end of its section. */
    uint32_t room;
    uint8_t binding;
    uint8_t type;
    /* The linkage name is then like "memcpy@plt". */
    bool is_plt_entry : 1;
    /* Local to its source file, and not just hidden by the linker. */
    bool is_static : 1;

    /* The table fills in the rest. A stretched symbol had no size, and reaches to the next symbol. */
    bool stretched : 1;
    /* Whether its aliases have been searched for folded functions, and whether there were any. */
    bool was_judged : 1;
    bool is_folded : 1;
    /* How many places after this symbol its next alias stands; 0 for the last. */
    uint32_t alias_distance;
    /* NULL until it is asked for. */
    const char *name;
};

/* Makes the names that are shown, and owns them. */
struct namer {
    bool demangle;
    struct arena arena;
};

#define NEXT_ALIAS(symbol) ((symbol)->alias_distance ? (symbol) + (symbol)->alias_distance : NULL)

const char *symbol_name(struct namer *namer, struct symbol *symbol);
/* Whether a symbol is shown rather than an alias that comes before it. The choice is perf's. */
bool symbol_displaces(struct namer *namer, struct symbol *symbol, struct symbol *holder);

/* "memcpy" for "memcpy@@GLIBC_2.14". The caller frees it. */
static inline char *without_version(const char *linkage_name)
{
    return must_format("%.*s", (int)strcspn(linkage_name, "@"), linkage_name);
}

#endif
