#include "stacks/chains.h"

/* The default of the sysctl kernel.perf_event_max_stack, which holds for an event that states no limit. */
enum { USUAL_KERNEL_LIMIT = 127 };

struct chain_finder chain_finder_new(struct symbolizer *symbolizer, const struct recording *recording,
                                     uint32_t max_frames)
{
    return (struct chain_finder){recording, unwinder_new(symbolizer, recording), max_frames};
}

struct chain_finder chain_finder_for_worker(const struct chain_finder *original)
{
    return (struct chain_finder){original->recording, unwinder_for_worker(original->unwinder), original->max_frames};
}

void chain_finder_free(struct chain_finder *finder)
{
    unwinder_free(finder->unwinder);
    free(finder->room.items);
}

/* Starts the room with what the sample's chain has before its user part, and reserves `more` words. */
static uint64_t *start_with_kernel_part(struct chain_finder *finder, const ph_sample *sample, size_t more)
{
    ARRAY_RESERVE(&finder->room, sample->callchain_count + more);
    size_t count = 0;
    for (; count < sample->callchain_count && sample->callchain[count] != CONTEXT_USER; count++)
        finder->room.items[count] = sample->callchain[count];
    return finder->room.items + count;
}

static struct chain chain_ending_at(const struct chain_finder *finder, const uint64_t *next, uint32_t end)
{
    return (struct chain){finder->room.items, (uint32_t)(next - finder->room.items), end};
}

static const struct attr *attr_of(const struct chain_finder *finder, const ph_sample *sample)
{
    return &finder->recording->events.items[sample->event]->attr;
}

static bool unwind(struct chain_finder *finder, const struct space *space, const ph_sample *sample, struct chain *chain)
{
    const size_t max_frames = finder->max_frames;
    uint64_t *next = start_with_kernel_part(finder, sample, 1 + UNWOUND_CHAIN_SIZE(max_frames));
    *next++ = CONTEXT_UNWOUND;
    uint32_t end;
    const size_t count = unwind_sample(finder->unwinder, space, sample, next, max_frames, &end);
    /* The kernel copies less than it was asked for when it meets a page that it cannot read. */
    const uint32_t wanted_size = attr_of(finder, sample)->user_stack_size;
    if (end == PH_END_OF_COPY && (wanted_size >= LARGEST_STACK_COPY || sample->user_stack_size < wanted_size))
        end = END_OUT_OF_REACH;
    if (count)
        *chain = chain_ending_at(finder, next + count, end);
    return count;
}

/* The hardware keeps the open calls, newest first. Each address is that of a call, not the one after it. */
static struct chain join_branch_stack(struct chain_finder *finder, const ph_sample *sample)
{
    uint64_t *next = start_with_kernel_part(finder, sample, 2 + 2 * (size_t)sample->branch_count);
    const size_t user_ip_at = (size_t)(next - finder->room.items) + 1;
    *next++ = CONTEXT_USER;
    *next++ = user_ip_at < sample->callchain_count ? sample->callchain[user_ip_at] : sample->branches[0].to;
    for (uint32_t at = 0; at < sample->branch_count; at++) {
        *next++ = CONTEXT_NO_RETURN;
        *next++ = sample->branches[at].from;
    }
    return chain_ending_at(finder, next, PH_END_AS_RECORDED);
}

static bool has_user_part(struct chain chain)
{
    for (size_t at = 0; at < chain.count; at++)
        if (chain.words[at] == CONTEXT_USER)
            return true;
    return false;
}

/* On arm64 a function need not store its return address, and then the frame pointers lead past its caller. */
static struct chain with_leaf_caller(struct chain_finder *finder, const struct space *space, const ph_sample *sample,
                                     struct chain chain)
{
    enum { ADDED_WORDS = 2 };
    uint64_t *next = start_with_kernel_part(finder, sample, ADDED_WORDS);
    const size_t kernel_count = (size_t)(next - finder->room.items);
    if (kernel_count + 2 > chain.count)
        return chain;
    const uint64_t *user = chain.words + kernel_count + 1;
    const size_t caller_count = chain.count - kernel_count - 2;
    const uint64_t caller = unwind_leaf_caller(finder->unwinder, space, sample, user[0]);
    if (!caller || (caller_count && caller == user[1]))
        return chain;
    const uint64_t start[] = {CONTEXT_USER, user[0], CONTEXT_NEXT_UNWOUND, caller};
    memcpy(next, start, sizeof start);
    memcpy(next + LENGTH_OF(start), user + 1, caller_count * sizeof *user);
    return chain_ending_at(finder, next + LENGTH_OF(start) + caller_count, chain.end);
}

static struct chain chain_of_ip(struct chain_finder *finder, const ph_sample *sample)
{
    ARRAY_RESERVE(&finder->room, 2U);
    uint64_t *next = finder->room.items;
    *next++ = sample->mode == PH_MODE_KERNEL ? CONTEXT_KERNEL
              : sample->mode == PH_MODE_USER ? CONTEXT_USER
                                             : CONTEXT_HYPERVISOR;
    *next++ = sample->ip;
    return chain_ending_at(finder, next, PH_END_AS_RECORDED);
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

static uint32_t end_of_recorded_chain(const struct chain_finder *finder, const ph_sample *sample)
{
    const struct event *event = finder->recording->events.items[sample->event];
    if (!(event->attr.sample_type & PH_FIELD_CALLCHAIN) || event->view.flags & PH_EVENT_SYNTHESIZED)
        return PH_END_AS_RECORDED;
    const uint32_t limit = event->attr.max_stack ? event->attr.max_stack : USUAL_KERNEL_LIMIT;
    if (LIKELY(sample->callchain_count < limit) || !fills_limit(sample, limit))
        return END_OF_FRAME_POINTERS;
    return limit < USUAL_KERNEL_LIMIT ? END_EVENT_LIMIT : END_KERNEL_LIMIT;
}

struct chain chain_of_sample(struct chain_finder *finder, const struct space *space, const ph_sample *sample)
{
    struct chain chain = {sample->callchain, sample->callchain_count, end_of_recorded_chain(finder, sample)};
    /* A copy of no bytes still has the registers, but a chain that the kernel walked says more. */
    const bool has_copy = sample->fields & PH_FIELD_STACK_USER && (sample->user_stack_size || !has_user_part(chain));
    if (sample->user_registers.abi && has_copy && unwind(finder, space, sample, &chain))
        return chain;
    if (sample->branch_count && (has_user_part(chain) || !has_address(chain)) &&
        attr_of(finder, sample)->branch_sample_type & BRANCH_SAMPLE_CALL_STACK)
        return join_branch_stack(finder, sample);
    if (sample->user_registers.abi && chain.count)
        chain = with_leaf_caller(finder, space, sample, chain);
    return has_address(chain) ? chain : chain_of_ip(finder, sample);
}

bool chain_ahead(struct chain_finder *finder, const struct space *space, const ph_sample *sample, code_addresses *met,
                 struct chain *chain)
{
    struct speculation speculation = {met};
    unwinder_speculate(finder->unwinder, &speculation);
    *chain = chain_of_sample(finder, space, sample);
    unwinder_speculate(finder->unwinder, NULL);
    return !speculation.gave_up;
}

bool chains_are_alike(const struct chain_finder *finder, ph_event_id a, ph_event_id b)
{
    if (LIKELY(a == b))
        return true;
    const struct event *one = finder->recording->events.items[a];
    const struct event *other = finder->recording->events.items[b];
    return !((one->view.flags ^ other->view.flags) & PH_EVENT_SYNTHESIZED) &&
           !((one->attr.sample_type ^ other->attr.sample_type) & PH_FIELD_CALLCHAIN) &&
           one->attr.user_stack_size == other->attr.user_stack_size && one->attr.max_stack == other->attr.max_stack &&
           one->attr.branch_sample_type == other->attr.branch_sample_type;
}
