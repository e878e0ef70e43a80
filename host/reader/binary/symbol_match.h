/* What a look-up found: a symbol, or a place in the source. */
#ifndef PERFHOST_BINARY_SYMBOL_MATCH_H
#define PERFHOST_BINARY_SYMBOL_MATCH_H

#include <stdbool.h>
#include <stdint.h>

struct symbol;

/* Whether identical functions share a symbol's code. Its debug data is then that of any one of them. */
enum folding {
    NOT_FOLDED,
    /* Instances of one template: they have their lines in common, but not what was inlined. */
    FOLDED_INSTANCES,
    FOLDED_FUNCTIONS,
};

/* What it points to lasts as long as the table that has it. */
struct symbol_match {
    const char *name;
    const char *linkage_name;
    /* In the module's kind of address. */
    uint64_t start;
    uint64_t length;
    uint8_t binding;
    /* A place in hand-written assembly, and not a function: it has neither a type nor a size. */
    bool is_label;
    /* Every address in it gives this match. It may be false all the same. */
    bool is_alone;
    /* If it is folded, both names list the functions. */
    enum folding folding;
    /* The first of the symbols that start at the same address, or NULL if they are not known. */
    const struct symbol *aliases;
};

/* Visits every name that stands for the symbol or an alias: mangled and demangled, with its @VERSION and without. A
 * name may come more than once, and lasts only for the call. */
void symbol_match_each_name(const struct symbol_match *match, void (*visit)(void *context, const char *name),
                            void *context);

enum { MAX_INLINE_DEPTH = 256 };

/* A function and a place in it. The strings last as long as the binary, and are "" when unknown. */
struct source_level {
    /* For an inlined function, its linkage name, or else its plain name. */
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
    /* Where the function is declared. */
    uint32_t function_line;
};

/* Each includes those before it. */
enum lookup_depth { LOOK_UP_NOTHING, LOOK_UP_SYMBOLS, LOOK_UP_INLINES, LOOK_UP_LINES };

struct queued_place {
    uint64_t link_address;
    enum lookup_depth depth;
};

#endif
