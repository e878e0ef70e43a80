#include "input/block.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/arena.h"
#include "util/os/files.h"
#include "util/temporary.h"

/* The temporary file is mapped in large pieces, since a process can have only so many mappings. */
enum { SPILL_EXTENT = 32 * BLOCK_SIZE, MEMORY_EXTENT = 2 * BLOCK_SIZE };

struct block_pool {
    /* Any thread adds to this list, and a taker moves all of it to the two below. */
    _Atomic(struct block *) released;
    /* It guards the rest. */
    pthread_mutex_t lock;
    struct block *unused_buffers;
    struct block *unused_windows;

    size_t budget_left;
    int spill_file;
    off_t spill_size;
    ARRAY(struct bytes) extents;
    /* What is left of the newest extent. */
    struct cursor fresh;
    struct arena blocks;
};

struct block_pool *block_pool_new(size_t memory_budget)
{
    struct block_pool *pool = NEW(struct block_pool);
    pool->budget_left = memory_budget;
    pool->spill_file = -1;
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

void block_pool_free(struct block_pool *pool)
{
    for (size_t at = 0; at < pool->extents.count; at++)
        unmap_file(&pool->extents.items[at]);
    if (pool->spill_file >= 0)
        close(pool->spill_file);
    free(pool->extents.items);
    arena_free(&pool->blocks);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void block_release(struct block *block)
{
    if (!block || atomic_fetch_sub_explicit(&block->users, 1, memory_order_acq_rel) != 1)
        return;
    struct block_pool *pool = block->pool;
    block->next_unused = atomic_load(&pool->released);
    while (!atomic_compare_exchange_weak(&pool->released, &block->next_unused, block))
        continue;
}

void block_pool_collect(struct block_pool *pool)
{
    for (struct block *block = atomic_exchange(&pool->released, NULL), *next; block; block = next) {
        next = block->next_unused;
        struct block **list = block->is_window ? &pool->unused_windows : &pool->unused_buffers;
        if (block->is_window)
            advise_pages((struct bytes){block->data, block->size}, MADV_DONTNEED);
        pthread_mutex_lock(&pool->lock);
        block->next_unused = *list;
        *list = block;
        pthread_mutex_unlock(&pool->lock);
    }
}

static void *map_spill_extent(struct block_pool *pool)
{
    if (pool->spill_file < 0)
        pool->spill_file = temporary_create_nameless();
    /* With the space reserved, a full disk cannot turn a write into SIGBUS. */
    if (pool->spill_file < 0 || posix_fallocate(pool->spill_file, pool->spill_size, SPILL_EXTENT) != 0)
        return MAP_FAILED;
    pool->spill_size += SPILL_EXTENT;
    return mmap(NULL, SPILL_EXTENT, PROT_READ | PROT_WRITE, MAP_SHARED, pool->spill_file,
                pool->spill_size - SPILL_EXTENT);
}

static void add_extent(struct block_pool *pool)
{
    size_t size = SPILL_EXTENT;
    void *data = pool->budget_left < MEMORY_EXTENT ? map_spill_extent(pool) : MAP_FAILED;
    if (data == MAP_FAILED) {
        size = MEMORY_EXTENT;
        data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (data == MAP_FAILED)
            out_of_memory();
        /* Clearing a huge page would slow a tiny recording down, so the first extent goes without. */
        if (pool->extents.count)
            madvise(data, size, MADV_HUGEPAGE);
        pool->budget_left -= MIN(pool->budget_left, size);
    }
    *ARRAY_PUSH(&pool->extents) = (struct bytes){data, size};
    pool->fresh = cursor_over(data, size, false);
}

static struct block *reuse_or_make(struct block_pool *pool, bool is_window)
{
    struct block **unused = is_window ? &pool->unused_windows : &pool->unused_buffers;
    block_pool_collect(pool);
    pthread_mutex_lock(&pool->lock);
    struct block *block = *unused ? *unused : ARENA_NEW(&pool->blocks, struct block);
    *unused = block->next_unused;
    if (!is_window && !block->data) {
        if (!pool->fresh.left)
            add_extent(pool);
        block->data = (uint8_t *)cursor_bytes(&pool->fresh, BLOCK_SIZE);
        block->size = BLOCK_SIZE;
    }
    pthread_mutex_unlock(&pool->lock);
    block->pool = pool;
    block->is_window = is_window;
    atomic_store(&block->users, 1);
    return block;
}

struct block *block_take(struct block_pool *pool)
{
    return reuse_or_make(pool, false);
}

struct block *block_window(struct block_pool *pool, struct bytes window)
{
    struct block *block = reuse_or_make(pool, true);
    block->data = (uint8_t *)window.data;
    block->size = window.size;
    return block;
}
