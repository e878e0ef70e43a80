/* What a binary's debug data has said of each address that was looked up, in this run or, by way of the debug cache, in
 * earlier ones. Any thread may find and add. */
#ifndef PERFHOST_BINARY_DWARF_ANSWERS_H
#define PERFHOST_BINARY_DWARF_ANSWERS_H

#include <stddef.h>

#include "binary/dwarf/debug_cache.h"
#include "binary/symbol_match.h"

struct answers;

/* It starts with what the entry has, and takes that over. */
struct answers *answers_new(struct cache_entry entry);
/* Whether answers have been added that the entry could take. */
bool answers_have_news(const struct answers *answers);
/* Writes the entry anew. */
void answers_save(struct answers *answers);
/* `answers` may be NULL. */
void answers_free(struct answers *answers);

struct answer {
    bool has_lines;
    /* False if it depends on a file that the entry does not stand for. */
    bool may_be_saved;
    /* 0 if no unit holds the address. */
    size_t count;
    /* With room for MAX_INLINE_DEPTH. NULL to ask only whether there is an answer. */
    struct source_level *levels;
};

/* Fills in the count and the levels of an answer, which has lines if `answer->has_lines`. False if there is none. */
bool answers_find(struct answers *answers, uint64_t address, struct answer *answer);
/* The answer's strings must keep their addresses. It gets copies in their place, which last as long as the table. */
void answers_add(struct answers *answers, uint64_t address, struct answer *answer);

#endif
