/* Memory that never moves and is freed all at once. Zero is the empty arena. */
#ifndef PERFHOST_UTIL_ARENA_H
#define PERFHOST_UTIL_ARENA_H

#include "util/memory.h"

struct arena {
    struct arena_chunk *chunks;
    char *next;
    size_t left;
    /* Bytes taken from the allocator. */
    size_t total;
};

/* Zeroed, and aligned to 8 bytes. */
NEVER_NULL void *arena_allocate(struct arena *arena, size_t size);
/* The copy is followed by a NUL. */
NEVER_NULL void *arena_copy(struct arena *arena, const void *bytes, size_t size);
NEVER_NULL const char *arena_string(struct arena *arena, const char *string);
/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))

#endif
