#include "record/deferred.h"

struct held_record *deferred_hold(struct deferred *deferred, const record_header *record, uint64_t offset)
{
    /* In a file that changes, the size may turn into anything at any time. */
    const record_header header = *record;
    struct held_record *held = must_allocate(1, sizeof *held + MAX((size_t)header.size, sizeof header));
    held->offset = offset;
    memcpy(held->record, record, header.size);
    memcpy(held->record, &header, sizeof header);
    *(deferred->first ? &deferred->last->next : &deferred->first) = held;
    deferred->last = held;
    deferred->bytes += sizeof *held + header.size;
    return held;
}

void deferred_wait(struct deferred *deferred, struct held_record *sample, int32_t tid)
{
    uint32_t index = number_map_get(&deferred->by_tid, (uint32_t)tid);
    if (index == NO_ID)
        number_map_set(&deferred->by_tid, (uint32_t)tid, index = (uint32_t)deferred->waiting.count);
    struct held_record **latest = ARRAY_REACH(&deferred->waiting, index);
    sample->waits = true;
    sample->tid = tid;
    sample->earlier = *latest;
    *latest = sample;
}

void deferred_settle(struct deferred *deferred, int32_t tid, const record_header *rest)
{
    const uint32_t index = number_map_get(&deferred->by_tid, (uint32_t)tid);
    if (index == NO_ID)
        return;
    for (struct held_record *sample = deferred->waiting.items[index]; sample; sample = sample->earlier) {
        sample->waits = false;
        sample->rest = rest;
    }
    deferred->waiting.items[index] = NULL;
}

struct held_record *deferred_take(struct deferred *deferred)
{
    struct held_record *held = deferred->first;
    deferred->first = held->next;
    deferred->bytes -= sizeof *held + held_header(held)->size;
    return held;
}

void deferred_join(struct deferred *deferred, ph_sample *sample, struct cursor rest)
{
    const uint64_t cookie = cursor_u64(&rest);
    const uint64_t count = cursor_u64(&rest);
    const uint64_t *user_part = cursor_array(&rest, count, sizeof(uint64_t));
    const bool belongs = user_part && cookie == sample->callchain[sample->callchain_count - 1];
    sample->callchain_count -= 2;
    if (!belongs)
        return;
    const size_t kept = sample->callchain_count;
    ARRAY_RESERVE(&deferred->joined, kept + 1 + count);
    memcpy(deferred->joined.items, sample->callchain, kept * sizeof(uint64_t));
    deferred->joined.items[kept] = CONTEXT_USER;
    memcpy(deferred->joined.items + kept + 1, user_part, count * sizeof(uint64_t));
    sample->callchain = deferred->joined.items;
    sample->callchain_count = (uint32_t)(kept + 1 + count);
}

void deferred_forget_threads(struct deferred *deferred)
{
    uint32_t count = 0;
    number_map_free(&deferred->by_tid);
    for (size_t at = 0; at < deferred->waiting.count; at++) {
        struct held_record *latest = deferred->waiting.items[at];
        if (!latest)
            continue;
        number_map_set(&deferred->by_tid, (uint32_t)latest->tid, count);
        deferred->waiting.items[count++] = latest;
    }
    deferred->waiting.count = count;
}

void deferred_free(struct deferred *deferred)
{
    while (deferred->first)
        free(deferred_take(deferred));
    number_map_free(&deferred->by_tid);
    free(deferred->waiting.items);
    free(deferred->joined.items);
}
