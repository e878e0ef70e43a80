/* The ids of a table that have been forgotten, and are given out again from the lowest. Zero is none.
 *
 * A table forgets by marks: an array with a bool for each of its ids, which says that the entry stays. */
#ifndef PERFHOST_UTIL_VACANCIES_H
#define PERFHOST_UTIL_VACANCIES_H

#include "util/number_map.h"

/* The highest first. */
typedef ARRAY(uint32_t) vacancies;

/* The id that the next entry gets in a table of `count` places. */
static inline uint32_t next_vacancy(const vacancies *vacant, size_t count)
{
    return UNLIKELY(vacant->count) ? vacant->items[vacant->count - 1] : (uint32_t)count;
}

static inline uint32_t take_vacancy(vacancies *vacant, size_t count)
{
    return UNLIKELY(vacant->count) ? vacant->items[--vacant->count] : (uint32_t)count;
}

/* Marks each entry whose id is a key of `kept`, and the entry 0. The caller frees the marks. */
bool *marks_of(const struct number_map *kept, const vacancies *vacant, size_t count);
/* The places without a mark become the vacancies. */
void vacate_unmarked(vacancies *vacant, const bool *marks, size_t count);

/* These drop the ids without a mark. */
void hash_index_keep(struct hash_index *index, const bool *marks);
void number_map_keep(struct number_map *map, const bool *marks);

#endif
