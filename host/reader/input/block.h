/* The memory that records wait in between being read and being delivered. */
#ifndef PERFHOST_INPUT_BLOCK_H
#define PERFHOST_INPUT_BLOCK_H

#include <stdatomic.h>

#include "util/cursor.h"

/* Giving up a window's pages interrupts every other thread, so windows are larger. */
enum { BLOCK_SIZE = 1 << 20, WINDOW_SIZE = 4 << 20 };

struct block {
    atomic_uint users;
    /* A part of a mapped file, rather than BLOCK_SIZE bytes to copy records into. */
    bool is_window;
    uint8_t *data;
    size_t size;
    struct block_pool *pool;
    struct block *next_unused;
    /* Two threads count the users of neighbouring blocks, which must not share a cache line. */
    char apart[64];
};

/* Any thread may take and release blocks. Past `memory_budget` bytes, new blocks live in a temporary file,
 * so that a recording which has to be held whole is still put in order in bounded memory. */
struct block_pool *block_pool_new(size_t memory_budget);
/* It frees every block, in use or not. */
void block_pool_free(struct block_pool *pool);
/* Gives up the pages of the windows that have no users. Taking a block does that too. */
void block_pool_collect(struct block_pool *pool);

/* Each of these returns a block with one user. */
struct block *block_take(struct block_pool *pool);
/* The pages of a window leave the process once it has no users; they come back if they are touched again. */
struct block *block_window(struct block_pool *pool, struct bytes window);

static inline struct block *block_share(struct block *block)
{
    atomic_fetch_add_explicit(&block->users, 1, memory_order_relaxed);
    return block;
}

/* `block` may be NULL. */
void block_release(struct block *block);

#endif
