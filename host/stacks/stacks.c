/* From a sample to its stack. */
#include "stacks/stacks_private.h"

/* Markers of our own: the rest of the chain was unwound, or only the next address was. */
#define CONTEXT_UNWOUND ((uint64_t)-4010)
#define CONTEXT_NEXT_UNWOUND ((uint64_t)-4011)

/* The default of the sysctl kernel.perf_event_max_stack, which holds for an event that states no limit. */
enum { USUAL_KERNEL_LIMIT = 127 };

/* Resolving so few words costs less than a miss in the cache of chains. */
enum { LONGEST_UNCACHED_CHAIN = 4 };

static bool same_frames(const struct frame_list *list, const frame_array *frames)
{
    return list->count == frames->count && memcmp(list->ids, frames->items, frames->count * sizeof(ph_frame_id)) == 0;
}

const struct frame_list *stacks_keep(struct stacks *stacks, const frame_array *frames, const struct frame_list *like)
{
    if (like && same_frames(like, frames))
        return like;
    struct frame_list *list = arena_allocate(&stacks->arena, sizeof *list + frames->count * sizeof(ph_frame_id));
    list->count = (uint32_t)frames->count;
    memcpy(list->ids, frames->items, frames->count * sizeof(ph_frame_id));
    return list;
}

static ph_stack_id intern_found(struct stacks *stacks, uint32_t end)
{
    const uint64_t hash = hash_bytes(stacks->found.items, stacks->found.count * sizeof(ph_frame_id), end);
    EACH_CANDIDATE(id, &stacks->index, hash) {
        const struct stack *known = &stacks->by_id.items[id];
        if (known->end == end && same_frames(known->plain, &stacks->found))
            return id;
    }
    const ph_stack_id id = (ph_stack_id)stacks->by_id.count;
    *ARRAY_PUSH(&stacks->by_id) =
        (struct stack){.plain = stacks_keep(stacks, &stacks->found, NULL), .end = (uint8_t)end};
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
    stacks->uncounted = NO_ID;
    stacks->addresses = must_allocate(ADDRESS_CACHE_SIZE, sizeof *stacks->addresses);
    ARRAY_RESERVE(&stacks->found, 1U);
    intern_found(stacks, PH_END_AS_RECORDED);
    return stacks;
}

void stacks_drop_caches(struct stacks *stacks)
{
    chain_cache_free(&stacks->chains);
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
    free(stacks->keys.items);
    free(stacks->found.items);
    free(stacks->run_addresses.items);
    free(stacks);
}

static struct frame_key key_of_address(struct stacks *stacks, const struct thread *thread, unsigned mode,
                                       uint64_t address, uint32_t flags, enum unmapped_addresses unmapped)
{
    const struct space *space = mode == PH_MODE_KERNEL ? &stacks->machine->kernel : &thread->process->space;
    const uint64_t context = space->generation << 16 | (uint64_t)unmapped << 15 | mode << 8 | flags;
    struct cached_address *cached = &stacks->addresses[hash_pair(address, context) % ADDRESS_CACHE_SIZE];
    if (cached->address == address && cached->context == context)
        return cached->key;
    const struct mapping *mapping = machine_find_mapping(stacks->machine, thread, mode, address);
    const uint64_t kept = mapping || unmapped == UNMAPPED_KEPT ? address : 0;
    *cached = (struct cached_address){address, context, frames_key(stacks->frames, mapping, mode, kept, flags)};
    return cached->key;
}

static unsigned mode_of_marker(uint64_t marker)
{
    return marker == CONTEXT_KERNEL ? PH_MODE_KERNEL : marker == CONTEXT_USER ? PH_MODE_USER : PH_MODE_HYPERVISOR;
}

/* What the markers have said of the addresses that follow. */
struct reading {
    unsigned mode;
    uint32_t flags;
    /* For the next address alone. */
    uint32_t added_flags;
};

static void read_marker(struct reading *reading, uint64_t marker)
{
    if (marker == CONTEXT_NO_RETURN)
        reading->flags &= ~PH_FRAME_RETURN;
    else if (marker == CONTEXT_NEXT_UNWOUND)
        reading->added_flags = PH_FRAME_UNWOUND;
    else if (marker == CONTEXT_UNWOUND)
        *reading = (struct reading){.mode = PH_MODE_USER, .flags = PH_FRAME_UNWOUND};
    else
        *reading = (struct reading){.mode = mode_of_marker(marker)};
}

static ph_stack_id resolve_chain(struct stacks *stacks, const struct thread *thread, struct chain chain,
                                 enum unmapped_addresses unmapped)
{
    frame_array *found = &stacks->found;
    found->count = 0;
    ARRAY_RESERVE(found, chain.count);
    ARRAY_RESERVE(&stacks->keys, chain.count);
    struct reading reading = {.mode = PH_MODE_USER};
    for (size_t at = 0; at < chain.count; at++) {
        const uint64_t word = chain.words[at];
        if (word >= CONTEXT_LOWEST) {
            read_marker(&reading, word);
            continue;
        }
        stacks->keys.items[found->count++] =
            key_of_address(stacks, thread, reading.mode, word, reading.flags | reading.added_flags, unmapped);
        reading = (struct reading){.mode = reading.mode, .flags = reading.flags | PH_FRAME_RETURN};
    }
    const bool is_cut = found->count > stacks->options.max_frames;
    found->count = MIN(found->count, stacks->options.max_frames);
    for (size_t at = 0; at < found->count; at++)
        found->items[at] = frames_of_key(stacks->frames, stacks->keys.items[at]);
    return intern_found(stacks, is_cut ? PH_END_MAX_STACK : chain.end);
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

static const struct attr *attr_of(const struct stacks *stacks, const ph_sample *sample)
{
    return &stacks->machine->recording->events.items[sample->event]->attr;
}

static bool unwind(struct stacks *stacks, const struct thread *thread, const ph_sample *sample, struct chain *chain)
{
    const size_t max_frames = stacks->options.max_frames;
    uint64_t *next = start_with_kernel_part(stacks, sample, 1 + UNWOUND_CHAIN_SIZE(max_frames));
    *next++ = CONTEXT_UNWOUND;
    uint32_t end;
    const size_t count = unwind_sample(stacks->unwinder, &thread->process->space, sample, next, max_frames, &end);
    /* The kernel copies less than it was asked for when it meets a page that it cannot read. */
    const uint32_t wanted_size = attr_of(stacks, sample)->user_stack_size;
    if (end == PH_END_OF_COPY && (wanted_size >= LARGEST_STACK_COPY || sample->user_stack_size < wanted_size))
        end = END_OUT_OF_REACH;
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
        *next++ = CONTEXT_NO_RETURN;
        *next++ = sample->branches[at].from;
    }
    return chain_ending_at(stacks, next, PH_END_AS_RECORDED);
}

static bool has_user_part(struct chain chain)
{
    for (size_t at = 0; at < chain.count; at++)
        if (chain.words[at] == CONTEXT_USER)
            return true;
    return false;
}

/* On arm64 a function need not store its return address, and then the frame pointers lead past its caller. */
static struct chain with_leaf_caller(struct stacks *stacks, const struct thread *thread, const ph_sample *sample,
                                     struct chain chain)
{
    enum { ADDED_WORDS = 2 };
    uint64_t *next = start_with_kernel_part(stacks, sample, ADDED_WORDS);
    const size_t kernel_count = (size_t)(next - stacks->chain.items);
    if (kernel_count + 2 > chain.count)
        return chain;
    const uint64_t *user = chain.words + kernel_count + 1;
    const size_t caller_count = chain.count - kernel_count - 2;
    const uint64_t caller = unwind_leaf_caller(stacks->unwinder, &thread->process->space, sample, user[0]);
    if (!caller || (caller_count && caller == user[1]))
        return chain;
    const uint64_t start[] = {CONTEXT_USER, user[0], CONTEXT_NEXT_UNWOUND, caller};
    memcpy(next, start, sizeof start);
    memcpy(next + LENGTH_OF(start), user + 1, caller_count * sizeof *user);
    return chain_ending_at(stacks, next + LENGTH_OF(start) + caller_count, chain.end);
}

static struct chain chain_of_ip(struct stacks *stacks, const ph_sample *sample)
{
    ARRAY_RESERVE(&stacks->chain, 2U);
    uint64_t *next = stacks->chain.items;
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

/* The limit counts no markers. A deferred user part is walked by itself, so it has the whole limit. */
static bool fills_limit(const ph_sample *sample, uint32_t limit)
{
    uint32_t in_all = 0;
    uint32_t in_last_part = 0;
    for (uint32_t at = 0; at < sample->callchain_count; at++) {
        const bool is_address = sample->callchain[at] < CONTEXT_LOWEST;
        in_all += is_address;
        in_last_part = is_address ? in_last_part + 1 : 0;
    }
    return in_all == limit || in_last_part == limit;
}

static uint32_t end_of_recorded_chain(const struct stacks *stacks, const ph_sample *sample)
{
    const struct event *event = stacks->machine->recording->events.items[sample->event];
    if (!(event->attr.sample_type & PH_FIELD_CALLCHAIN) || event->view.flags & PH_EVENT_SYNTHESIZED)
        return PH_END_AS_RECORDED;
    const uint32_t limit = event->attr.max_stack ? event->attr.max_stack : USUAL_KERNEL_LIMIT;
    if (LIKELY(sample->callchain_count < limit) || !fills_limit(sample, limit))
        return END_OF_FRAME_POINTERS;
    return limit < USUAL_KERNEL_LIMIT ? END_EVENT_LIMIT : END_KERNEL_LIMIT;
}

static struct chain chain_of_sample(struct stacks *stacks, const struct thread *thread, const ph_sample *sample)
{
    struct chain chain = {sample->callchain, sample->callchain_count, end_of_recorded_chain(stacks, sample)};
    /* A copy of no bytes still has the registers, but a chain that the kernel walked says more. */
    const bool has_copy = sample->fields & PH_FIELD_STACK_USER && (sample->user_stack_size || !has_user_part(chain));
    if (sample->user_registers.abi && has_copy && unwind(stacks, thread, sample, &chain))
        return chain;
    if (sample->branch_count && (has_user_part(chain) || !has_address(chain)) &&
        attr_of(stacks, sample)->branch_sample_type & BRANCH_SAMPLE_CALL_STACK)
        return join_branch_stack(stacks, sample);
    if (sample->user_registers.abi && chain.count)
        chain = with_leaf_caller(stacks, thread, sample, chain);
    return has_address(chain) ? chain : chain_of_ip(stacks, sample);
}

ph_stack_id stacks_find(struct stacks *stacks, const ph_sample *sample, enum unmapped_addresses unmapped)
{
    const struct thread *thread = stacks->machine->threads.items[sample->thread];
    const struct chain chain = chain_of_sample(stacks, thread, sample);
    stacks->last_chain = chain;
    if (chain.count <= LONGEST_UNCACHED_CHAIN)
        return resolve_chain(stacks, thread, chain, unmapped);
    const uint64_t seed = hash_pair(thread->process->space.generation,
                                    stacks->machine->kernel.generation << 8 | unmapped << 7 | chain.end);
    const __uint128_t hash = hash_bytes_wide(chain.words, chain.count * sizeof *chain.words, seed);
    ph_stack_id stack = chain_cache_get(&stacks->chains, hash);
    if (stack == NO_ID) {
        stack = resolve_chain(stacks, thread, chain, unmapped);
        chain_cache_add(&stacks->chains, hash, stack);
    }
    return stack;
}

void stacks_count_sample(struct stacks *stacks, ph_stack_id stack)
{
    if (stacks->uncounted != NO_ID)
        stacks->samples.items[stacks->uncounted]++;
    __builtin_prefetch(&stacks->samples.items[stack], 1);
    stacks->uncounted = stack;
}

size_t stacks_count(const struct stacks *stacks)
{
    return stacks->by_id.count;
}

uint32_t stacks_end(const struct stacks *stacks, ph_stack_id stack)
{
    const uint32_t end = stacks->by_id.items[stack].end;
    switch (end) {
    case END_OUT_OF_REACH:
        return PH_END_OF_COPY;
    case END_OF_FRAME_POINTERS:
        return PH_END_AS_RECORDED;
    case END_EVENT_LIMIT:
    case END_KERNEL_LIMIT:
        return PH_END_MAX_STACK;
    default:
        return end;
    }
}

uint64_t stacks_samples(const struct stacks *stacks, ph_stack_id stack)
{
    return stacks->samples.items[stack] + (stack == stacks->uncounted);
}

const ph_frame_id *stacks_plain_frames(const struct stacks *stacks, ph_stack_id stack, uint32_t *count)
{
    *count = stacks->by_id.items[stack].plain->count;
    return stacks->by_id.items[stack].plain->ids;
}
