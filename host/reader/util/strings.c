#include "util/strings.h"

static uint32_t find_hashed(const struct strings *strings, const char *string, uint64_t hash)
{
    EACH_CANDIDATE(id, &strings->index, hash) {
        if (strcmp(strings->by_id.items[id], string) == 0)
            return id;
    }
    return NO_ID;
}

uint32_t strings_find(const struct strings *strings, const char *string)
{
    return find_hashed(strings, string, hash_bytes(string, strlen(string), 0));
}

uint32_t strings_intern(struct strings *strings, const char *string)
{
    const uint64_t hash = hash_bytes(string, strlen(string), 0);
    uint32_t id = find_hashed(strings, string, hash);
    if (id == NO_ID) {
        id = take_vacancy(&strings->vacant, strings->by_id.count);
        *ARRAY_REACH(&strings->by_id, id) = arena_string(&strings->arena, string);
        hash_index_add(&strings->index, hash, id);
    }
    return id;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char **strings_in_order(const struct strings *strings)
{
    const char **order = must_allocate(strings->by_id.count, sizeof *order);
    for (size_t id = 0; id < strings->by_id.count; id++)
        order[id] = strings->by_id.items[id];
    qsort(order, strings->by_id.count, sizeof *order, compare_strings);
    return order;
}

void strings_keep(struct strings *strings, const bool *marks)
{
    struct arena arena = {0};
    for (size_t id = 0; id < strings->by_id.count; id++)
        strings->by_id.items[id] = marks[id] ? arena_string(&arena, strings->by_id.items[id]) : "";
    arena_free(&strings->arena);
    strings->arena = arena;
    hash_index_keep(&strings->index, marks);
    vacate_unmarked(&strings->vacant, marks, strings->by_id.count);
}

void strings_free(struct strings *strings)
{
    free(strings->vacant.items);
    free(strings->by_id.items);
    hash_index_free(&strings->index);
    arena_free(&strings->arena);
    *strings = (struct strings){0};
}
