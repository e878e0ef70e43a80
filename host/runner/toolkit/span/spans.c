#include "toolkit/span/spans.h"

#include "util/sort.h"

enum { FIRST_BUCKET_COUNT = 64 };

struct spans *spans_new(const ph_recording *recording, uint32_t flags, uint32_t payload_size)
{
    struct spans *spans = NEW(struct spans);
    spans->recording = recording;
    spans->flags = flags;
    spans->payload_size = payload_size;
    spans->entry_size = sizeof(struct span_entry) + ((size_t)payload_size + 7) / 8 * 8;
    spans->buckets = must_allocate(FIRST_BUCKET_COUNT, sizeof *spans->buckets);
    spans->bucket_mask = FIRST_BUCKET_COUNT - 1;
    return spans;
}

void spans_free(struct spans *spans)
{
    free(spans->entries.items);
    free(spans->buckets);
    free(spans->newest_of_task.items);
    free(spans->unfinished.items);
    free(spans);
}

static struct span_entry *entry_at(const struct spans *spans, uint32_t link)
{
    return (struct span_entry *)(spans->entries.items + (link - 1) * spans->entry_size);
}

static struct span_entry *with_payload(struct span_entry *entry)
{
    entry->view.payload = entry + 1;
    return entry;
}

static uint64_t losses_so_far(const struct spans *spans)
{
    return spans->flags & PH_SPANS_IGNORE_LOSSES ? 0 : spans->recording->lost_chunks + spans->recording->lost_samples;
}

static uint32_t *bucket_of(const struct spans *spans, uint32_t task, uint64_t key)
{
    return &spans->buckets[hash_pair(key, task) & spans->bucket_mask];
}

static void push_to_bucket(struct spans *spans, uint32_t link)
{
    struct span_entry *entry = entry_at(spans, link);
    uint32_t *bucket = bucket_of(spans, entry->task, entry->view.key);
    entry->next_in_bucket = *bucket;
    *bucket = link;
}

/* The open entries, oldest first. The caller frees them. */
static struct keyed *open_entries(const struct spans *spans, size_t *count)
{
    struct keyed *open = must_allocate(spans->entry_count, sizeof *open);
    *count = 0;
    for (uint32_t link = 1; link <= spans->entry_count; link++)
        if (entry_at(spans, link)->open)
            open[(*count)++] = (struct keyed){entry_at(spans, link)->sequence, link};
    sort_by_key(open, *count);
    return open;
}

static void grow_buckets(struct spans *spans)
{
    if (spans->bucket_mask > UINT32_MAX / 4)
        out_of_memory();
    free(spans->buckets);
    spans->bucket_mask = spans->bucket_mask * 2 + 1;
    spans->buckets = must_allocate((size_t)spans->bucket_mask + 1, sizeof *spans->buckets);
    size_t count;
    AUTO_FREE struct keyed *open = open_entries(spans, &count);
    for (size_t at = 0; at < count; at++)
        push_to_bucket(spans, open[at].id);
}

/* It has begun and ended at `time`. */
static inline uint32_t new_entry(struct spans *spans, uint64_t key, uint64_t time)
{
    uint32_t link = spans->first_free;
    if (LIKELY(link)) {
        spans->first_free = entry_at(spans, link)->next_in_bucket;
    } else {
        if (spans->entry_count > spans->bucket_mask / 2)
            grow_buckets(spans);
        link = ++spans->entry_count;
        ARRAY_RESERVE(&spans->entries, link * spans->entry_size);
    }
    struct span_entry *entry = entry_at(spans, link);
    entry->view = (ph_span){sizeof(ph_span), PH_SPAN_NO_BEGINNING, key, time, time, PH_NO_VALUE, .payload = entry + 1};
    entry->kept = true;
    entry->open = false;
    return link;
}

/* Its contents stay until the next entry is made. */
static struct span_entry *release(struct spans *spans, uint32_t link)
{
    struct span_entry *entry = entry_at(spans, link);
    entry->next_in_bucket = spans->first_free;
    spans->first_free = link;
    return with_payload(entry);
}

static inline void open_entry(struct spans *spans, uint32_t link, uint32_t task)
{
    struct span_entry *entry = entry_at(spans, link);
    entry->open = true;
    entry->task = task;
    push_to_bucket(spans, link);
    if (task == NO_TASK)
        return;
    uint32_t *newest = ARRAY_REACH(&spans->newest_of_task, task);
    entry->newer_in_task = 0;
    entry->older_in_task = *newest;
    if (*newest)
        entry_at(spans, *newest)->newer_in_task = link;
    *newest = link;
}

/* Where the link to the innermost open span of a key is; that link is 0 when there is none. */
static inline __attribute__((always_inline)) uint32_t *place_of(const struct spans *spans, uint32_t task, uint64_t key)
{
    uint32_t *place = bucket_of(spans, task, key);
    while (*place && (entry_at(spans, *place)->task != task || entry_at(spans, *place)->view.key != key))
        place = &entry_at(spans, *place)->next_in_bucket;
    return place;
}

/* Takes the entry at a place out of the open ones. */
static inline uint32_t take_open(struct spans *spans, uint32_t *place)
{
    const uint32_t link = *place;
    struct span_entry *entry = entry_at(spans, link);
    *place = entry->next_in_bucket;
    entry->open = false;
    if (entry->task == NO_TASK)
        return link;
    if (entry->older_in_task)
        entry_at(spans, entry->older_in_task)->newer_in_task = entry->newer_in_task;
    if (entry->newer_in_task)
        entry_at(spans, entry->newer_in_task)->older_in_task = entry->older_in_task;
    else
        spans->newest_of_task.items[entry->task] = entry->older_in_task;
    return link;
}

static inline void measure(const struct spans *spans, struct span_entry *entry, uint32_t status, uint64_t time)
{
    ph_span *span = &entry->view;
    span->status = entry->losses_before == losses_so_far(spans) ? status : PH_SPAN_ACROSS_LOSS;
    const bool timed = span->status != PH_SPAN_ACROSS_LOSS && status != PH_SPAN_NO_END && time != NO_TIME &&
                       span->begin != NO_TIME && time >= span->begin;
    span->end = timed ? time : span->begin;
    span->duration = timed ? time - span->begin : PH_NO_VALUE;
}

static void leave_unfinished(struct spans *spans, uint32_t link, uint32_t status, uint64_t time)
{
    struct span_entry *entry = entry_at(spans, link);
    measure(spans, entry, status, time);
    if (entry->kept && !(spans->flags & PH_SPANS_DROP_UNFINISHED))
        *ARRAY_PUSH(&spans->unfinished) = link;
    else
        release(spans, link);
}

struct span_entry *spans_begin(struct spans *spans, uint32_t task, uint64_t key, uint64_t time)
{
    uint32_t *place = spans->flags & PH_SPANS_NESTED ? NULL : place_of(spans, task, key);
    if (place && *place)
        leave_unfinished(spans, take_open(spans, place), PH_SPAN_NO_END, time);
    const uint32_t link = new_entry(spans, key, time);
    struct span_entry *entry = entry_at(spans, link);
    entry->losses_before = losses_so_far(spans);
    entry->sequence = spans->begun++;
    open_entry(spans, link, task);
    return entry;
}

struct span_entry *spans_end(struct spans *spans, uint32_t task, uint64_t key, uint64_t time)
{
    uint32_t *place = place_of(spans, task, key);
    if (UNLIKELY(!*place)) {
        struct span_entry *lone = release(spans, new_entry(spans, key, time));
        memset(lone->view.payload, 0, spans->payload_size);
        return lone;
    }
    struct span_entry *entry = release(spans, take_open(spans, place));
    measure(spans, entry, PH_SPAN_PAIRED, time);
    return entry;
}

struct span_entry *spans_find(struct spans *spans, uint32_t task, uint64_t key, uint64_t time)
{
    const uint32_t link = *place_of(spans, task, key);
    if (!link)
        return NULL;
    measure(spans, entry_at(spans, link), PH_SPAN_STILL_OPEN, time);
    return with_payload(entry_at(spans, link));
}

struct span_entry *spans_take_unfinished(struct spans *spans)
{
    if (spans->unfinished_taken < spans->unfinished.count)
        return release(spans, spans->unfinished.items[spans->unfinished_taken++]);
    spans->unfinished_taken = spans->unfinished.count = 0;
    return NULL;
}

/* 0 when the task has no open span. */
static uint32_t take_newest(struct spans *spans, uint32_t task)
{
    const uint32_t link = task < spans->newest_of_task.count ? spans->newest_of_task.items[task] : 0;
    return link ? take_open(spans, place_of(spans, task, entry_at(spans, link)->view.key)) : 0;
}

void spans_close_task(struct spans *spans, uint32_t task, uint32_t status, uint64_t time)
{
    for (uint32_t link; (link = take_newest(spans, task));)
        leave_unfinished(spans, link, status, time);
}

void spans_close_all(struct spans *spans, uint64_t time)
{
    size_t count;
    AUTO_FREE struct keyed *open = open_entries(spans, &count);
    memset(spans->buckets, 0, ((size_t)spans->bucket_mask + 1) * sizeof *spans->buckets);
    spans->newest_of_task.count = 0;
    for (size_t at = 0; at < count; at++) {
        entry_at(spans, open[at].id)->open = false;
        leave_unfinished(spans, open[at].id, PH_SPAN_STILL_OPEN, time);
    }
}

void spans_move_task(struct spans *spans, uint32_t from, uint32_t to)
{
    ARRAY(uint32_t) moved = {0};
    for (uint32_t link; (link = take_newest(spans, from));)
        *ARRAY_PUSH(&moved) = link;
    while (moved.count)
        open_entry(spans, moved.items[--moved.count], to);
    free(moved.items);
}
