#include "stacks/stack_queue.h"

#include "stacks/stacks_private.h"

/* Waking a worker takes as long as unwinding this many copies. */
enum { FEWEST_COPIES_FOR_A_WORKER = 32 };

typedef ARRAY(uint64_t) word_array;

/* A sample whose stack is not in the cache of chains, or that has yet to be unwound. */
struct queued {
    uint32_t place;
    /* As they were at the sample. */
    struct space user;
    struct space kernel;
    /* Where its chain lies. The array may move until the flush. */
    const word_array *words;
    size_t first_word;
    uint32_t word_count;
    uint32_t end;
    __uint128_t chain_hash;
};

/* A sample that has yet to be unwound, and the block that it points into. */
struct waiting_copy {
    ph_sample sample;
    struct block *block;
    struct queued *queued;
};

/* What one thread at a time unwinds with. */
struct lane {
    struct chain_finder finder;
    word_array words;
};

struct listening {
    stack_listener *listener;
    void *context;
};

struct stack_queue {
    struct stacks *stacks;
    struct symbolizer *symbolizer;
    struct background *background;
    ARRAY(struct listening) listeners;

    uint32_t count;
    ph_stack_id found[STACK_QUEUE_LENGTH];
    uint32_t queued_count;
    struct queued queued[STACK_QUEUE_LENGTH];
    word_array words;

    ARRAY(struct waiting_copy) copies;
    atomic_size_t copies_taken;
    ARRAY(struct lane *) lanes;
};

static void free_lanes(struct stack_queue *queue)
{
    while (queue->lanes.count) {
        AUTO_FREE struct lane *lane = queue->lanes.items[--queue->lanes.count];
        chain_finder_free(&lane->finder);
        free(lane->words.items);
    }
}

/* The samples so far are unwound by the module's old rules, which no lane may then remember. */
static void end_old_rules(void *queue)
{
    stack_queue_flush(queue);
    free_lanes(queue);
}

struct stack_queue *stack_queue_new(struct stacks *stacks, struct symbolizer *symbolizer, struct background *background)
{
    struct stack_queue *queue = NEW(struct stack_queue);
    queue->stacks = stacks;
    queue->symbolizer = symbolizer;
    queue->background = background;
    stacks->machine->modules.before_sharing = end_old_rules;
    stacks->machine->modules.sharing_context = queue;
    return queue;
}

void stack_queue_free(struct stack_queue *queue)
{
    free_lanes(queue);
    free(queue->lanes.items);
    free(queue->copies.items);
    free(queue->words.items);
    free(queue->listeners.items);
    free(queue);
}

void stack_queue_listen(struct stack_queue *queue, stack_listener *listener, void *context)
{
    *ARRAY_PUSH(&queue->listeners) = (struct listening){listener, context};
}

static inline void keep_chain(struct queued *queued, word_array *words, struct chain chain, __uint128_t hash)
{
    ARRAY_RESERVE(words, words->count + chain.count);
    // NOLINTNEXTLINE(clang-analyzer-core.*): a chain has a word, so room was reserved.
    memcpy(words->items + words->count, chain.words, chain.count * sizeof *chain.words);
    queued->words = words;
    queued->first_word = words->count;
    queued->word_count = chain.count;
    queued->end = chain.end;
    queued->chain_hash = hash;
    words->count += chain.count;
}

static bool lies_in(const struct block *block, const void *start)
{
    return (uintptr_t)start - (uintptr_t)block->data < block->size;
}

/* A chain that was joined or decoded lies in memory that the next sample reuses. */
static bool can_wait(const ph_sample *sample, const struct block *block)
{
    return sample->user_stack_size && block && lies_in(block, sample->user_stack) &&
           (!sample->callchain_count || lies_in(block, sample->callchain)) &&
           (!sample->branch_count || lies_in(block, sample->branches));
}

static struct queued *enqueue(struct stack_queue *queue, const struct space *user)
{
    struct queued *queued = &queue->queued[queue->queued_count++];
    queued->place = queue->count;
    space_copy(&queued->user, user);
    space_copy(&queued->kernel, &queue->stacks->machine->kernel);
    return queued;
}

uint32_t stack_queue_add(struct stack_queue *queue, const ph_sample *sample, struct block *block)
{
    if (queue->count == STACK_QUEUE_LENGTH)
        stack_queue_flush(queue);
    struct stacks *stacks = queue->stacks;
    const struct space *user = &stacks->machine->threads.items[sample->thread]->process->space;
    if (can_wait(sample, block)) {
        *ARRAY_PUSH(&queue->copies) = (struct waiting_copy){*sample, block_share(block), enqueue(queue, user)};
        return queue->count++;
    }
    const struct chain chain = chain_of_sample(&stacks->finder, user, sample);
    const __uint128_t hash = hash_of_chain(chain, user, &stacks->machine->kernel, UNMAPPED_AS_ZERO);
    if (UNLIKELY((queue->found[queue->count] = chain_cache_get(&stacks->chains, hash)) == NO_ID))
        keep_chain(enqueue(queue, user), &queue->words, chain, hash);
    return queue->count++;
}

static void run_lane(void *argument, size_t index)
{
    struct stack_queue *queue = argument;
    struct lane *lane = queue->lanes.items[index];
    lane->words.count = 0;
    for (size_t at; (at = atomic_fetch_add(&queue->copies_taken, 1)) < queue->copies.count;) {
        const struct waiting_copy *copy = &queue->copies.items[at];
        struct queued *queued = copy->queued;
        const struct chain chain = chain_of_sample(&lane->finder, &queued->user, &copy->sample);
        keep_chain(queued, &lane->words, chain, hash_of_chain(chain, &queued->user, &queued->kernel, UNMAPPED_AS_ZERO));
    }
}

static void unwind_copies(struct stack_queue *queue)
{
    const struct stacks *stacks = queue->stacks;
    const size_t lanes =
        MIN(background_spare_cpus(queue->background), queue->copies.count / FEWEST_COPIES_FOR_A_WORKER) + 1;
    while (queue->lanes.count < lanes) {
        struct lane *lane = *ARRAY_PUSH(&queue->lanes) = NEW(struct lane);
        lane->finder = chain_finder_new(queue->symbolizer, stacks->machine->recording, stacks->options.max_frames);
    }
    atomic_store(&queue->copies_taken, 0);
    background_share(queue->background, lanes, run_lane, queue);
    while (queue->copies.count)
        block_release(queue->copies.items[--queue->copies.count].block);
}

static void search_from(struct stack_queue *queue, uint32_t first)
{
    struct stack_search searches[MOST_SEARCHES];
    const uint32_t count = MIN(queue->queued_count - first, MOST_SEARCHES);
    for (uint32_t at = 0; at < count; at++) {
        const struct queued *queued = &queue->queued[first + at];
        searches[at].chain = (struct chain){queued->words->items + queued->first_word, queued->word_count, queued->end};
        searches[at].user = &queued->user;
        searches[at].kernel = &queued->kernel;
        searches[at].chain_hash = queued->chain_hash;
    }
    stacks_search(queue->stacks, searches, count, UNMAPPED_AS_ZERO);
    for (uint32_t at = 0; at < count; at++) {
        struct queued *queued = &queue->queued[first + at];
        queue->found[queued->place] = searches[at].stack;
        space_clear(&queued->user);
        space_clear(&queued->kernel);
    }
}

ph_stack_id stack_queue_flush(struct stack_queue *queue)
{
    if (!queue->count)
        return NO_ID;
    if (queue->copies.count)
        unwind_copies(queue);
    for (uint32_t first = 0; first < queue->queued_count; first += MOST_SEARCHES)
        search_from(queue, first);
    for (uint32_t at = 0; at < queue->count; at++)
        queue->stacks->samples.items[queue->found[at]]++;
    for (size_t at = 0; at < queue->listeners.count; at++)
        queue->listeners.items[at].listener(queue->listeners.items[at].context, queue->found);
    const ph_stack_id latest = queue->found[queue->count - 1];
    queue->count = queue->queued_count = 0;
    queue->words.count = 0;
    return latest;
}
