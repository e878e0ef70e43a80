/* The symbol that a look-up found. */
#ifndef PERFHOST_BINARY_SYMBOL_MATCH_H
#define PERFHOST_BINARY_SYMBOL_MATCH_H

#include <stdbool.h>
#include <stdint.h>

/* Its strings last as long as the table that has it. */
struct symbol_match {
    const char *name;
    const char *linkage_name;
    /* In the module's kind of address. */
    uint64_t start;
    uint64_t length;
    uint8_t binding;
    /* A place in hand-written assembly, and not a function: it has neither a type nor a size. */
    bool is_label;
};

#endif
