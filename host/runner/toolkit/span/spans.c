#include "toolkit/span/spans.h"

#include "util/sort.h"

enum { FIRST_BUCKET_COUNT = 64 };

struct spans *spans_new(const struct seen_losses *losses, uint32_t flags, uint32_t payload_size)
{
    struct spans *spans = NEW(struct spans);
    spans->losses = losses;
    spans->is_on_any_cpu = flags & PH_SPANS_PER_PROCESS;
    spans->flags = flags;
    spans->payload_size = payload_size;
    spans->buckets = must_allocate(FIRST_BUCKET_COUNT, sizeof(struct span_entry *));
    spans->bucket_mask = FIRST_BUCKET_COUNT - 1;
    return spans;
}

void spans_free(struct spans *spans)
{
    arena_free(&spans->arena);
    free(spans->entries.items);
    free(spans->buckets);
    free(spans->newest_of_task.items);
    free(spans->unfinished.items);
    free(spans);
}

static struct span_entry **bucket_of(const struct spans *spans, uint32_t task, uint64_t key)
{
    return &spans->buckets[hash_pair(key, task) & spans->bucket_mask];
}

static void push_to_bucket(struct spans *spans, struct span_entry *entry)
{
    struct span_entry **bucket = bucket_of(spans, entry->task, entry->view.key);
    entry->is_in_bucket = true;
    entry->next = *bucket;
    *bucket = entry;
}

/* The indexes of the open entries, oldest first. The caller frees them. */
static struct keyed *open_entries(const struct spans *spans, size_t *count)
{
    struct keyed *open = must_allocate(spans->entries.count, sizeof *open);
    *count = 0;
    for (uint32_t at = 0; at < spans->entries.count; at++)
        if (spans->entries.items[at]->open)
            open[(*count)++] = (struct keyed){spans->entries.items[at]->sequence, at};
    sort_by_key(open, *count);
    return open;
}

static void grow_buckets(struct spans *spans)
{
    if (spans->bucket_mask > UINT32_MAX / 4)
        out_of_memory();
    free(spans->buckets);
    spans->bucket_mask = spans->bucket_mask * 2 + 1;
    spans->buckets = must_allocate((size_t)spans->bucket_mask + 1, sizeof(struct span_entry *));
    size_t count;
    AUTO_FREE struct keyed *open = open_entries(spans, &count);
    for (size_t at = 0; at < count; at++)
        if (spans->entries.items[open[at].id]->is_in_bucket)
            push_to_bucket(spans, spans->entries.items[open[at].id]);
}

static struct span_entry *new_entry(struct spans *spans, uint64_t key, uint64_t time)
{
    if (!spans->first_free) {
        if (spans->entries.count > spans->bucket_mask / 2)
            grow_buckets(spans);
        struct span_entry *entry = arena_allocate(&spans->arena, sizeof *entry + spans->payload_size);
        entry->view = (ph_span){sizeof(ph_span), .payload = entry + 1};
        *ARRAY_PUSH(&spans->entries) = spans_release(spans, entry);
    }
    return spans_take_free(spans, key, time);
}

static void open_entry(struct spans *spans, struct span_entry *entry, uint32_t task)
{
    entry->open = true;
    entry->task = task;
    if (task == NO_TASK) {
        push_to_bucket(spans, entry);
        return;
    }
    struct span_entry **newest = ARRAY_REACH(&spans->newest_of_task, task);
    entry->older_in_task = *newest;
    if (*newest && !(*newest)->is_in_bucket)
        push_to_bucket(spans, *newest);
    if (*newest)
        (*newest)->newer_in_task = entry;
    *newest = entry;
}

/* The innermost open span of a key, or NULL. */
static inline struct span_entry *innermost(const struct spans *spans, uint32_t task, uint64_t key)
{
    struct span_entry *entry = spans_newest(spans, task);
    if (entry ? entry->view.key == key : task != NO_TASK)
        return entry;
    entry = *bucket_of(spans, task, key);
    while (entry && (entry->task != task || entry->view.key != key))
        entry = entry->next;
    return entry;
}

static struct span_entry *take_open(struct spans *spans, struct span_entry *entry)
{
    if (entry->is_in_bucket) {
        struct span_entry **link = bucket_of(spans, entry->task, entry->view.key);
        while (*link != entry)
            link = &(*link)->next;
        *link = entry->next;
    }
    if (entry->older_in_task)
        entry->older_in_task->newer_in_task = entry->newer_in_task;
    if (entry->newer_in_task)
        entry->newer_in_task->older_in_task = entry->older_in_task;
    else if (entry->task != NO_TASK)
        spans->newest_of_task.items[entry->task] = entry->older_in_task;
    entry->open = entry->is_in_bucket = false;
    entry->older_in_task = entry->newer_in_task = NULL;
    return entry;
}

static void leave_unfinished(struct spans *spans, struct span_entry *entry, uint32_t status, uint64_t time)
{
    spans_measure(spans, entry, status, time);
    const bool is_wanted = (entry->kept || spans->leaves_unkept) && !(spans->flags & PH_SPANS_DROP_UNFINISHED);
    const bool has_room = !spans->most_unfinished || spans->unfinished.count < spans->most_unfinished;
    spans->dropped_unfinished += is_wanted && !has_room;
    if (is_wanted && has_room)
        *ARRAY_PUSH(&spans->unfinished) = entry;
    else
        spans_release(spans, entry);
}

struct span_entry *spans_begin(struct spans *spans, uint32_t task, uint64_t key, uint64_t time)
{
    struct span_entry *earlier = spans->flags & PH_SPANS_NESTED ? NULL : innermost(spans, task, key);
    if (earlier)
        leave_unfinished(spans, take_open(spans, earlier), PH_SPAN_NO_END, time);
    struct span_entry *entry = new_entry(spans, key, time);
    open_entry(spans, entry, task);
    return entry;
}

struct span_entry *spans_end(struct spans *spans, uint32_t task, uint64_t key, uint64_t time)
{
    struct span_entry *entry = innermost(spans, task, key);
    if (entry)
        return spans_measure(spans, spans_release(spans, take_open(spans, entry)), PH_SPAN_PAIRED, time);
    struct span_entry *lone = spans_release(spans, new_entry(spans, key, time));
    memset(lone->view.payload, 0, spans->payload_size);
    return lone;
}

void spans_cancel(struct spans *spans, uint32_t task, uint64_t key)
{
    struct span_entry *entry = innermost(spans, task, key);
    if (entry)
        spans_release(spans, take_open(spans, entry));
}

struct span_entry *spans_find(struct spans *spans, uint32_t task, uint64_t key, uint64_t time)
{
    struct span_entry *entry = innermost(spans, task, key);
    return entry ? spans_measure(spans, entry, PH_SPAN_STILL_OPEN, time) : NULL;
}

struct span_entry *spans_take_unfinished(struct spans *spans)
{
    if (spans->unfinished_taken < spans->unfinished.count)
        return spans_release(spans, spans->unfinished.items[spans->unfinished_taken++]);
    spans->unfinished_taken = spans->unfinished.count = 0;
    return NULL;
}

void spans_close_task(struct spans *spans, uint32_t task, uint32_t status, uint64_t time)
{
    for (struct span_entry *entry; (entry = spans_newest(spans, task));)
        leave_unfinished(spans, take_open(spans, entry), status, time);
}

void spans_close_all(struct spans *spans, uint64_t time)
{
    size_t count;
    AUTO_FREE struct keyed *open = open_entries(spans, &count);
    for (size_t at = count; at--;)
        take_open(spans, spans->entries.items[open[at].id]);
    for (size_t at = 0; at < count; at++)
        leave_unfinished(spans, spans->entries.items[open[at].id], PH_SPAN_STILL_OPEN, time);
}

void spans_move_task(struct spans *spans, uint32_t from, uint32_t to)
{
    ARRAY(struct span_entry *) moved = {0};
    for (struct span_entry *entry; (entry = spans_newest(spans, from));)
        *ARRAY_PUSH(&moved) = take_open(spans, entry);
    while (moved.count)
        open_entry(spans, moved.items[--moved.count], to);
    free(moved.items);
}

void spans_list_kept(const struct spans *spans, struct number_map *kept)
{
    for (size_t at = 0; at < spans->entries.count; at++) {
        const struct span_entry *entry = spans->entries.items[at];
        if (!entry->open)
            continue;
        const uint32_t ids[] = {entry->view.thread, entry->view.comm, entry->view.stack, entry->task};
        number_map_add_words(kept, ids, sizeof ids);
        number_map_add_words(kept, &entry->view.key, sizeof entry->view.key);
        number_map_add_words(kept, entry->view.payload, spans->payload_size);
    }
}
