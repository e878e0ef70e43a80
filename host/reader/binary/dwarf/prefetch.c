#include "binary/dwarf/prefetch.h"

#include "binary/binary_parts.h"
#include "binary/dwarf/shared_file.h"
#include "binary/dwarf/source.h"
#include "binary/dwarf/source_index.h"
#include "util/sort.h"

/* How many places a thread takes from the queue at once. */
enum { SHARE = 16 };

/* Work that nobody has asked for must not download. */
static bool source_needs_download(const struct binary *binary)
{
    return binary->binary_cache->debuginfod.enabled && !binary->source_was_found &&
           (!binary->files.debug || needs_shared_file(binary->files.debug));
}

static void look_up_in_unit(struct source_index *index, struct queued_place place)
{
    struct unit *unit = source_index_find(index, place.link_address - index->displacement, &(const char *){0});
    struct source_level levels[MAX_INLINE_DEPTH];
    if (!unit)
        return;
    pthread_mutex_lock(&index->lock);
    *ARRAY_PUSH(&unit->parked) = place;
    if (!unit->has_worker) {
        for (unit->has_worker = true; unit->parked.count;) {
            place = unit->parked.items[--unit->parked.count];
            pthread_mutex_unlock(&index->lock);
            source_lookup(index->binary, place.link_address, place.depth == LOOK_UP_LINES, NULL, levels);
            pthread_mutex_lock(&index->lock);
        }
        unit->has_worker = false;
    }
    pthread_mutex_unlock(&index->lock);
}

/* False if it needs debug data that is not open. */
static bool look_up(struct binary *binary, struct queued_place place)
{
    uint64_t offset;
    /* The table keeps the demangled name. */
    if (place.depth >= LOOK_UP_SYMBOLS && !symbols_need_download(binary) &&
        elf_file_offset_of(binary_layout(binary), place.link_address, &offset))
        binary_find(binary, offset, &(struct symbol_match){0});
    if (place.depth < LOOK_UP_INLINES || source_needs_download(binary) ||
        source_is_known(binary, place.link_address, place.depth == LOOK_UP_LINES))
        return true;
    struct source_index *index = source_index_of(binary);
    if (!index->is_open)
        return false;
    look_up_in_unit(index, place);
    return true;
}

static void take_turn(void *binary);

/* The caller has the queue's lock. */
static void call_workers(struct binary *binary)
{
    struct prefetch_queue *queue = &binary->prefetch;
    const size_t shares = (queue->places.count - queue->taken + SHARE - 1) / SHARE;
    const size_t wanted = MIN(shares, background_spare_cpus(binary->binary_cache->background));
    while (!queue->is_opening && queue->workers < wanted && binary_start_job(binary, take_turn, binary))
        queue->workers++;
}

static void add_places(struct prefetch_queue *queue, const struct queued_place *places, size_t count)
{
    if (queue->taken == queue->places.count)
        queue->taken = queue->places.count = 0;
    for (size_t at = 0; at < count; at++)
        *ARRAY_PUSH(&queue->places) = places[at];
}

/* The caller has the queue's lock. Opening can take seconds, so one thread does it, and the others go on to other
 * binaries. */
static void work_off(struct binary *binary, size_t shares)
{
    struct prefetch_queue *queue = &binary->prefetch;
    for (; shares && !queue->is_opening && queue->taken < queue->places.count; shares--) {
        struct queued_place share[SHARE];
        const size_t count = MIN(queue->places.count - queue->taken, SHARE);
        memcpy(share, queue->places.items + queue->taken, count * sizeof *share);
        queue->taken += count;
        pthread_mutex_unlock(&queue->lock);
        size_t done = binary_is_wanted(binary) ? 0 : count;
        while (done < count && look_up(binary, share[done]))
            done++;
        pthread_mutex_lock(&queue->lock);
        add_places(queue, share + done, count - done);
        if (done == count || queue->is_opening)
            continue;
        queue->is_opening = true;
        pthread_mutex_unlock(&queue->lock);
        source_index_open(source_index_of(binary));
        pthread_mutex_lock(&queue->lock);
        queue->is_opening = false;
        call_workers(binary);
    }
}

static void take_turn(void *binary)
{
    struct prefetch_queue *queue = &((struct binary *)binary)->prefetch;
    pthread_mutex_lock(&queue->lock);
    work_off(binary, SIZE_MAX);
    queue->workers--;
    pthread_mutex_unlock(&queue->lock);
    binary_end_job(binary);
}

void source_prefetch(struct binary *binary, const uint64_t *link_addresses, size_t count, enum lookup_depth depth)
{
    struct prefetch_queue *queue = &binary->prefetch;
    if (!background_spare_cpus(binary->binary_cache->background))
        return;
    pthread_mutex_lock(&queue->lock);
    for (size_t at = 0; at < count; at++)
        add_places(queue, &(struct queued_place){link_addresses[at], depth}, 1);
    call_workers(binary);
    pthread_mutex_unlock(&queue->lock);
}

void source_look_ahead(struct binary *binary, uint64_t link_address, enum lookup_depth depth)
{
    if (!look_up(binary, (struct queued_place){link_address, depth}))
        source_prefetch(binary, &link_address, 1, depth);
}

void source_join_prefetch(struct binary *binary)
{
    background_drain(binary->binary_cache->background);
    source_index_open(source_index_of(binary));
    pthread_mutex_lock(&binary->prefetch.lock);
    /* The worker that opened it may not have run since. */
    binary->prefetch.is_opening = false;
    work_off(binary, 1);
    pthread_mutex_unlock(&binary->prefetch.lock);
}

void source_prepare_queued(struct source_index *index)
{
    struct prefetch_queue *queue = &index->binary->prefetch;
    pthread_mutex_lock(&queue->lock);
    const size_t queued = queue->places.count - queue->taken;
    AUTO_FREE uint64_t *addresses = must_resize(NULL, queued, sizeof *addresses);
    for (size_t at = 0; at < queued; at++)
        addresses[at] = queue->places.items[queue->taken + at].link_address - index->displacement;
    pthread_mutex_unlock(&queue->lock);

    AUTO_FREE struct keyed *by_unit = must_resize(NULL, queued, sizeof *by_unit);
    size_t count = 0;
    for (uint32_t at = 0; at < queued; at++) {
        const struct unit *unit = source_index_find_listed(index, addresses[at]);
        if (unit)
            by_unit[count++] = (struct keyed){unit->offset, at};
    }
    sort_by_key(by_unit, count);
    for (size_t at = 0; at < count && debug_data_await_unit(index->data, by_unit[at].key); at++)
        source_prepare(index, addresses[by_unit[at].id]);
}
