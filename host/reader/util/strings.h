/* Interned strings: each distinct one has a dense id and an address that never changes. Zero is the empty table. */
#ifndef PERFHOST_UTIL_STRINGS_H
#define PERFHOST_UTIL_STRINGS_H

#include "util/arena.h"
#include "util/vacancies.h"

struct strings {
    string_list by_id;
    struct hash_index index;
    struct arena arena;
    vacancies vacant;
};

/* NO_ID for a string that is absent. */
uint32_t strings_find(const struct strings *strings, const char *string);
uint32_t strings_intern(struct strings *strings, const char *string);
/* All of them, as strcmp orders them. The caller frees the array. */
const char **strings_in_order(const struct strings *strings);
/* Forgets those without a mark, whose ids then stand for "". The others keep their ids, but not their addresses. */
void strings_keep(struct strings *strings, const bool *marks);
void strings_free(struct strings *strings);

static inline size_t strings_in_use(const struct strings *strings)
{
    return strings->by_id.count - strings->vacant.count;
}

#endif
