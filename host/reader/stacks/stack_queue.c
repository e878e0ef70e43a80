#include "stacks/stack_queue.h"

#include "stacks/stacks_private.h"

/* A sample whose stack is not in the cache of chains. */
struct queued {
    uint32_t place;
    /* As they were at the sample. */
    struct space user;
    struct space kernel;
    /* Where its chain lies in the queue's words, which may move until the flush. */
    size_t first_word;
    uint32_t word_count;
    uint32_t end;
    __uint128_t chain_hash;
};

struct listening {
    stack_listener *listener;
    void *context;
};

struct stack_queue {
    struct stacks *stacks;
    ARRAY(struct listening) listeners;

    uint32_t count;
    ph_stack_id found[STACK_QUEUE_LENGTH];
    uint32_t queued_count;
    struct queued queued[STACK_QUEUE_LENGTH];
    ARRAY(uint64_t) words;
};

/* The samples so far still get the module's old file. */
static void end_old_rules(void *context, const struct module *module)
{
    struct stack_queue *queue = context;
    stack_queue_flush(queue);
    stacks_forget_file(queue->stacks, module);
}

struct stack_queue *stack_queue_new(struct stacks *stacks)
{
    struct stack_queue *queue = NEW(struct stack_queue);
    queue->stacks = stacks;
    stacks->machine->modules.before_sharing = end_old_rules;
    stacks->machine->modules.sharing_context = queue;
    return queue;
}

void stack_queue_free(struct stack_queue *queue)
{
    free(queue->words.items);
    free(queue->listeners.items);
    free(queue);
}

void stack_queue_listen(struct stack_queue *queue, stack_listener *listener, void *context)
{
    *ARRAY_PUSH(&queue->listeners) = (struct listening){listener, context};
}

void stack_queue_dismiss_listeners(struct stack_queue *queue)
{
    queue->listeners.count = 0;
}

static void enqueue(struct stack_queue *queue, const struct space *user, struct hashed_chain found)
{
    const struct chain chain = found.chain;
    struct queued *queued = &queue->queued[queue->queued_count++];
    queued->place = queue->count;
    space_copy(&queued->user, user);
    space_copy(&queued->kernel, &queue->stacks->machine->kernel);
    ARRAY_RESERVE(&queue->words, queue->words.count + chain.count);
    // NOLINTNEXTLINE(clang-analyzer-core.*): a chain has a word, so room was reserved.
    memcpy(queue->words.items + queue->words.count, chain.words, chain.count * sizeof *chain.words);
    queued->first_word = queue->words.count;
    queued->word_count = chain.count;
    queued->end = chain.end;
    queued->chain_hash = found.hash;
    queue->words.count += chain.count;
}

uint32_t stack_queue_add(struct stack_queue *queue, const ph_sample *sample)
{
    if (queue->count == STACK_QUEUE_LENGTH)
        stack_queue_flush(queue);
    struct stacks *stacks = queue->stacks;
    const struct space *user = &stacks->machine->threads.items[sample->thread]->process->space;
    const struct hashed_chain found = stacks_chain_of(stacks, user, sample, UNMAPPED_AS_ZERO);
    if (UNLIKELY((queue->found[queue->count] = chain_cache_get(&stacks->chains, found.hash)) == NO_ID))
        enqueue(queue, user, found);
    return queue->count++;
}

static void search_from(struct stack_queue *queue, uint32_t first)
{
    struct stack_search searches[MOST_SEARCHES];
    const uint32_t count = MIN(queue->queued_count - first, MOST_SEARCHES);
    for (uint32_t at = 0; at < count; at++) {
        const struct queued *queued = &queue->queued[first + at];
        searches[at].chain = (struct chain){queue->words.items + queued->first_word, queued->word_count, queued->end};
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
