/* From a sample to its stack. */
#include "symbols/stacks_private.h"
#include "unwind/unwinder.h"

/* Markers of our own, beside the kernel's. What follows the first was unwound, and the second stands in for a chain. */
#define CONTEXT_UNWOUND ((uint64_t)-4010)
#define CONTEXT_STAND_IN ((uint64_t)-4011)

struct chain {
    const uint64_t *words;
    size_t count;
    uint32_t end;
};

const struct frame_list *stacks_keep_found(struct stacks *stacks)
{
    const size_t size = stacks->found.count * sizeof(ph_frame_id);
    struct frame_list *list = arena_allocate(&stacks->arena, sizeof *list + size);
    list->count = (uint32_t)stacks->found.count;
    memcpy(list->ids, stacks->found.items, size);
    return list;
}

static ph_stack_id intern_found(struct stacks *stacks, uint32_t end, bool stands_in)
{
    const size_t size = stacks->found.count * sizeof(ph_frame_id);
    const uint64_t hash = hash_bytes(stacks->found.items, size, 0);
    EACH_CANDIDATE(id, &stacks->index, hash) {
        const struct stack *known = &stacks->by_id.items[id];
        if (known->end == end && known->stands_in == stands_in && known->plain->count == stacks->found.count &&
            memcmp(known->plain->ids, stacks->found.items, size) == 0)
            return id;
    }
    const ph_stack_id id = (ph_stack_id)stacks->by_id.count;
    const struct stack stack = {.plain = stacks_keep_found(stacks), .end = (uint8_t)end, .stands_in = stands_in};
    *ARRAY_PUSH(&stacks->by_id) = stack;
    *ARRAY_PUSH(&stacks->samples) = 0;
    hash_index_add(&stacks->index, hash, id);
    return id;
}

struct stacks *stacks_new(struct machine *machine, struct symbolizer *symbolizer, struct frames *frames,
                          struct stack_options options)
{
    struct stacks *stacks = NEW(struct stacks);
    stacks->machine = machine;
    stacks->frames = frames;
    stacks->unwinder = unwinder_new(symbolizer, machine->recording);
    stacks->options = options;
    stacks->addresses = must_allocate(ADDRESS_CACHE_SIZE, sizeof *stacks->addresses);
    ARRAY_RESERVE(&stacks->found, 1U);
    intern_found(stacks, PH_END_AS_RECORDED, false);
    return stacks;
}

void stacks_free(struct stacks *stacks)
{
    unwinder_free(stacks->unwinder);
    free(stacks->by_id.items);
    free(stacks->samples.items);
    hash_index_free(&stacks->index);
    arena_free(&stacks->arena);
    chain_cache_free(&stacks->chains);
    free(stacks->addresses);
    free(stacks->chain.items);
    free(stacks->found.items);
    free(stacks);
}

static ph_frame_id resolve_address(struct stacks *stacks, const struct thread *thread, unsigned mode, uint64_t address,
                                   uint32_t flags)
{
    const struct space *space = mode == PH_MODE_KERNEL ? &stacks->machine->kernel : &thread->process->space;
    const uint64_t context = space->generation << 16 | mode << 8 | flags;
    struct cached_address *cached = &stacks->addresses[hash_pair(address, context) % ADDRESS_CACHE_SIZE];
    if (cached->address != address || cached->context != context)
        *cached =
            (struct cached_address){address, context, frames_resolve(stacks->frames, thread, mode, address, flags)};
    return cached->frame;
}

static unsigned mode_of_marker(uint64_t marker)
{
    return marker == CONTEXT_KERNEL ? PH_MODE_KERNEL : marker == CONTEXT_USER ? PH_MODE_USER : PH_MODE_HYPERVISOR;
}

static ph_stack_id resolve_chain(struct stacks *stacks, const struct thread *thread, struct chain chain)
{
    unsigned mode = PH_MODE_USER;
    uint32_t flags = 0;
    bool stands_in = false;
    stacks->found.count = 0;
    for (size_t at = 0; at < chain.count; at++) {
        const uint64_t word = chain.words[at];
        if (word < CONTEXT_LOWEST) {
            if (stacks->found.count == stacks->options.max_frames)
                return intern_found(stacks, PH_END_MAX_STACK, false);
            const ph_frame_id frame = resolve_address(stacks, thread, mode, word, flags);
            *ARRAY_PUSH(&stacks->found) = frame;
            flags |= PH_FRAME_RETURN;
        } else if (word == CONTEXT_INTERRUPTED || word == CONTEXT_TRAMPOLINE) {
            flags &= ~PH_FRAME_RETURN;
        } else if (word == CONTEXT_STAND_IN) {
            stands_in = true;
        } else {
            mode = word == CONTEXT_UNWOUND ? PH_MODE_USER : mode_of_marker(word);
            flags = word == CONTEXT_UNWOUND ? PH_FRAME_UNWOUND : 0;
        }
    }
    return intern_found(stacks, chain.end, stands_in);
}

/* Starts `stacks->chain` with what the sample's chain has before its user part, and leaves room for `more` words. */
static uint64_t *start_with_kernel_part(struct stacks *stacks, const ph_sample *sample, size_t more)
{
    ARRAY_RESERVE(&stacks->chain, sample->callchain_count + more);
    size_t count = 0;
    for (; count < sample->callchain_count && sample->callchain[count] != CONTEXT_USER; count++)
        stacks->chain.items[count] = sample->callchain[count];
    return stacks->chain.items + count;
}

static struct chain chain_ending_at(const struct stacks *stacks, const uint64_t *next, uint32_t end)
{
    return (struct chain){stacks->chain.items, (size_t)(next - stacks->chain.items), end};
}

static bool unwind(struct stacks *stacks, const struct thread *thread, const ph_sample *sample, struct chain *chain)
{
    const size_t max_frames = stacks->options.max_frames;
    uint64_t *next = start_with_kernel_part(stacks, sample, 1 + 2 * max_frames);
    *next++ = CONTEXT_UNWOUND;
    uint32_t end;
    const size_t count = unwind_sample(stacks->unwinder, &thread->process->space, sample, next, max_frames, &end);
    if (count)
        *chain = chain_ending_at(stacks, next + count, end);
    return count;
}

/* The hardware keeps the open calls, newest first. Each address is that of a call, not the one after it. */
static struct chain join_branch_stack(struct stacks *stacks, const ph_sample *sample)
{
    uint64_t *next = start_with_kernel_part(stacks, sample, 2 + 2 * (size_t)sample->branch_count);
    const size_t user_ip_at = (size_t)(next - stacks->chain.items) + 1;
    *next++ = CONTEXT_USER;
    *next++ = user_ip_at < sample->callchain_count ? sample->callchain[user_ip_at] : sample->branches[0].to;
    for (uint32_t at = 0; at < sample->branch_count; at++) {
        *next++ = CONTEXT_INTERRUPTED;
        *next++ = sample->branches[at].from;
    }
    return chain_ending_at(stacks, next, PH_END_AS_RECORDED);
}

static struct chain chain_of_ip(struct stacks *stacks, const ph_sample *sample)
{
    ARRAY_RESERVE(&stacks->chain, 3U);
    uint64_t *next = stacks->chain.items;
    if (sample->fields & PH_FIELD_CALLCHAIN)
        *next++ = CONTEXT_STAND_IN;
    *next++ = sample->mode == PH_MODE_KERNEL ? CONTEXT_KERNEL
              : sample->mode == PH_MODE_USER ? CONTEXT_USER
                                             : CONTEXT_HYPERVISOR;
    *next++ = sample->ip;
    return chain_ending_at(stacks, next, PH_END_AS_RECORDED);
}

static bool has_address(struct chain chain)
{
    for (size_t at = 0; at < chain.count; at++)
        if (chain.words[at] < CONTEXT_LOWEST)
            return true;
    return false;
}

static struct chain chain_of_sample(struct stacks *stacks, const struct thread *thread, const ph_sample *sample)
{
    struct chain chain = {sample->callchain, sample->callchain_count, PH_END_AS_RECORDED};
    if (sample->user_registers.abi && sample->user_stack && unwind(stacks, thread, sample, &chain))
        return chain;
    if (sample->branch_count &&
        stacks->machine->recording->events.items[sample->event]->attr.branch_sample_type & BRANCH_SAMPLE_CALL_STACK)
        return join_branch_stack(stacks, sample);
    return has_address(chain) ? chain : chain_of_ip(stacks, sample);
}

ph_stack_id stacks_of_sample(struct stacks *stacks, const ph_sample *sample)
{
    const struct thread *thread = stacks->machine->threads.items[sample->thread];
    const struct chain chain = chain_of_sample(stacks, thread, sample);
    const uint64_t seed =
        hash_pair(thread->process->space.generation, stacks->machine->kernel.generation << 8 | chain.end);
    const __uint128_t hash = hash_bytes_wide(chain.words, chain.count * sizeof *chain.words, seed);
    ph_stack_id stack = chain_cache_get(&stacks->chains, hash);
    if (stack == NO_ID) {
        stack = resolve_chain(stacks, thread, chain);
        chain_cache_add(&stacks->chains, hash, stack);
    }
    stacks->samples.items[stack]++;
    return stack;
}

size_t stacks_count(const struct stacks *stacks)
{
    return stacks->by_id.count;
}

uint32_t stacks_end(const struct stacks *stacks, ph_stack_id stack)
{
    return stacks->by_id.items[stack].end;
}

uint64_t stacks_samples(const struct stacks *stacks, ph_stack_id stack)
{
    return stacks->samples.items[stack];
}

const ph_frame_id *stacks_plain_frames(const struct stacks *stacks, ph_stack_id stack, uint32_t *count)
{
    *count = stacks->by_id.items[stack].plain->count;
    return stacks->by_id.items[stack].plain->ids;
}
