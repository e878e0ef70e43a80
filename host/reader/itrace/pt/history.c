/* Keeping call stacks and branch stacks from a thread's branches. */
#include "itrace/pt/history.h"

enum { MOST_OPEN_CALLS = 4 * LONGEST_HISTORY, ENTRY_IN_TRANSACTION = 1 << 2, ENTRY_ABORT = 1 << 3 };

/* Makes room in a full array by dropping its older half. */
#define KEEP_NEWER_HALF(array) \
    ((array)->count /= 2,      \
     memmove((array)->items, (array)->items + (array)->count, (array)->count * sizeof *(array)->items))

void history_clear(struct history *history)
{
    free(history->calls.items);
    free(history->branches.items);
    *history = (struct history){0};
}

/* A return may skip frames, as after longjmp. One to an unknown address changes nothing. */
static void return_to(struct history *history, uint64_t address)
{
    for (size_t at = history->calls.count; at--;)
        if (history->calls.items[at].return_address == address) {
            history->calls.count = at;
            return;
        }
}

static void follow_calls(struct history *history, const struct step *step)
{
    if (step->flags & PH_BRANCH_CALL) {
        const uint64_t return_address = step->from + step->instruction_size;
        if (!step->to || step->to == return_address)
            return;
        if (history->calls.count == MOST_OPEN_CALLS)
            KEEP_NEWER_HALF(&history->calls);
        *ARRAY_PUSH(&history->calls) = (struct open_call){return_address, step->flags & PH_BRANCH_TRACE_END};
    } else if (step->flags & PH_BRANCH_TRACE_BEGIN) {
        return_to(history, step->to);
        while (history->calls.count && history->calls.items[history->calls.count - 1].left_trace)
            history->calls.count--;
    } else if (step->flags & PH_BRANCH_RETURN) {
        return_to(history, step->to);
    }
}

void history_add(struct history *history, const struct flow *flow, const struct step *step)
{
    const struct itrace_options *options = &flow->setup->options;
    if (UNLIKELY(history->flow != flow || history->restarts != flow->restarts)) {
        const bool migrated = history->flow != flow && options->stacks_migrate && !flow->setup->snapshots;
        if (!migrated)
            history->calls.count = history->branches.count = 0;
        history->flow = flow;
        history->restarts = flow->restarts;
    }
    if (options->chain_depth)
        follow_calls(history, step);
    if (options->branch_depth) {
        if (history->branches.count == 2 * (size_t)options->branch_depth)
            KEEP_NEWER_HALF(&history->branches);
        const uint64_t flags = (step->flags & PH_BRANCH_IN_TX ? ENTRY_IN_TRANSACTION : 0) |
                               (step->flags & PH_BRANCH_TX_ABORT ? ENTRY_ABORT : 0);
        *ARRAY_PUSH(&history->branches) = (ph_branch){step->from, step->to, flags};
    }
}

static uint64_t context_of(uint64_t address)
{
    return address >= KERNEL_START ? CONTEXT_KERNEL : CONTEXT_USER;
}

uint32_t history_chain(const struct history *history, uint64_t ip, uint64_t *chain, uint32_t capacity)
{
    uint32_t count = 0;
    chain[count++] = context_of(ip);
    chain[count++] = ip;
    for (size_t at = history->calls.count; at-- && count < capacity;) {
        const uint64_t address = history->calls.items[at].return_address;
        if (context_of(address) != context_of(chain[count - 1])) {
            if (count + 1 == capacity)
                break;
            chain[count++] = context_of(address);
        }
        chain[count++] = address;
    }
    return count;
}

uint32_t history_branches(const struct history *history, ph_branch *branches, uint32_t capacity)
{
    const uint32_t count = (uint32_t)MIN(history->branches.count, capacity);
    for (uint32_t at = 0; at < count; at++)
        branches[at] = history->branches.items[history->branches.count - 1 - at];
    return count;
}
