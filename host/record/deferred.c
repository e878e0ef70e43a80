#include "record/deferred.h"

static const record_header *record_of(const struct waiting_sample *sample)
{
    return (const record_header *)sample->record;
}

void deferred_hold(struct deferred *deferred, const ph_sample *parsed, const record_header *record, uint64_t offset)
{
    const int32_t tid = parsed->tid;
    uint32_t index = number_map_get(&deferred->by_tid, (uint32_t)tid);
    if (index == NO_ID)
        number_map_set(&deferred->by_tid, (uint32_t)tid, index = (uint32_t)deferred->threads.count);
    struct waiting_thread *thread = ARRAY_REACH(&deferred->threads, index);
    struct waiting_sample *sample = must_allocate(1, sizeof *sample + record->size);
    sample->offset = offset;
    sample->thread = parsed->thread;
    sample->comm = parsed->comm;
    memcpy(sample->record, record, record->size);
    *(thread->first ? &thread->last->next : &thread->first) = sample;
    thread->last = sample;
    deferred->bytes += record->size;
}

struct waiting_sample *deferred_take(struct deferred *deferred, int32_t tid)
{
    const uint32_t index = number_map_get(&deferred->by_tid, (uint32_t)tid);
    if (index == NO_ID)
        return NULL;
    struct waiting_sample *first = deferred->threads.items[index].first;
    deferred->threads.items[index].first = NULL;
    for (const struct waiting_sample *sample = first; sample; sample = sample->next)
        deferred->bytes -= record_of(sample)->size;
    return first;
}

static int compare_times(const void *left, const void *right, void *layouts)
{
    const struct waiting_sample *a = *(struct waiting_sample *const *)left;
    const struct waiting_sample *b = *(struct waiting_sample *const *)right;
    const uint64_t a_time = record_time(layouts, record_of(a));
    const uint64_t b_time = record_time(layouts, record_of(b));
    return a_time != b_time ? (a_time > b_time) - (a_time < b_time) : (a->offset > b->offset) - (a->offset < b->offset);
}

struct waiting_sample *deferred_take_all(struct deferred *deferred, const struct layouts *layouts)
{
    ARRAY(struct waiting_sample *) all = {0};
    for (size_t at = 0; at < deferred->threads.count; at++)
        for (struct waiting_sample *sample = deferred->threads.items[at].first; sample; sample = sample->next)
            *ARRAY_PUSH(&all) = sample;
    if (all.count)
        qsort_r(all.items, all.count, sizeof(struct waiting_sample *), compare_times, (void *)layouts);
    struct waiting_sample *first = NULL;
    while (all.count--) {
        all.items[all.count]->next = first;
        first = all.items[all.count];
    }
    free(all.items);
    number_map_free(&deferred->by_tid);
    deferred->threads.count = deferred->bytes = 0;
    return first;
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

void deferred_free(struct deferred *deferred)
{
    for (size_t at = 0; at < deferred->threads.count; at++) {
        for (struct waiting_sample *sample = deferred->threads.items[at].first, *next; sample; sample = next) {
            next = sample->next;
            free(sample);
        }
    }
    number_map_free(&deferred->by_tid);
    free(deferred->threads.items);
    free(deferred->joined.items);
}
