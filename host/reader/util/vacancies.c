#include "util/vacancies.h"

bool *marks_of(const struct number_map *kept, const vacancies *vacant, size_t count)
{
    bool *marks = must_allocate(count + 1, sizeof *marks);
    marks[0] = true;
    for (size_t at = 0; kept->slots && at <= kept->mask; at++)
        if (kept->slots[at].occupant && kept->slots[at].key < count)
            marks[kept->slots[at].key] = true;
    for (size_t at = 0; at < vacant->count; at++)
        marks[vacant->items[at]] = false;
    return marks;
}

void vacate_unmarked(vacancies *vacant, const bool *marks, size_t count)
{
    vacant->count = 0;
    while (count--)
        if (!marks[count])
            *ARRAY_PUSH(vacant) = (uint32_t)count;
}

void hash_index_keep(struct hash_index *index, const bool *marks)
{
    struct hash_index rest = {0};
    for (size_t at = 0; index->slots && at <= index->mask; at++)
        if (index->slots[at].occupant && marks[index->slots[at].occupant - 1])
            hash_index_add(&rest, index->slots[at].hash, index->slots[at].occupant - 1);
    hash_index_free(index);
    *index = rest;
}

void number_map_keep(struct number_map *map, const bool *marks)
{
    struct number_map rest = {0};
    for (size_t at = 0; map->slots && at <= map->mask; at++)
        if (map->slots[at].occupant && marks[map->slots[at].occupant - 1])
            number_map_set(&rest, map->slots[at].key, map->slots[at].occupant - 1);
    number_map_free(map);
    *map = rest;
}
