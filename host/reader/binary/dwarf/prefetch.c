#include "binary/dwarf/prefetch.h"

#include "binary/binary_parts.h"
#include "binary/dwarf/shared_file.h"
#include "binary/dwarf/source.h"
#include "binary/dwarf/source_index.h"

static struct prefetch *prefetch_new(struct binary *binary, const uint64_t *link_addresses, size_t count,
                                     enum lookup_depth depth)
{
    struct prefetch *prefetch = must_resize(NULL, 1, sizeof *prefetch + count * sizeof *link_addresses);
    *prefetch = (struct prefetch){binary, depth, count};
    memcpy(prefetch->link_addresses, link_addresses, count * sizeof *link_addresses);
    return prefetch;
}

static void look_up_early(void *argument)
{
    AUTO_FREE struct prefetch *prefetch = argument;
    if (binary_is_wanted(prefetch->binary))
        source_look_ahead(prefetch->binary, prefetch->link_addresses, prefetch->count, prefetch->depth);
    binary_end_job(prefetch->binary);
}

static void start(struct prefetch *prefetch)
{
    if (!binary_start_job(prefetch->binary, look_up_early, prefetch))
        free(prefetch);
}

void source_prefetch(struct binary *binary, const uint64_t *link_addresses, size_t count, enum lookup_depth depth)
{
    start(prefetch_new(binary, link_addresses, count, depth));
}

/* False if another worker is opening the debug data, which can take seconds. That one then hands these places out. */
static bool open_or_park(struct binary *binary, const uint64_t *link_addresses, size_t count, enum lookup_depth depth)
{
    struct source_index *index = source_index_of(binary);
    pthread_mutex_lock(&index->lock);
    const unsigned before = index->early;
    if (before == NOT_OPENED_EARLY)
        index->early = OPENING_EARLY;
    else if (before == OPENING_EARLY)
        *ARRAY_PUSH(&index->parked) = prefetch_new(binary, link_addresses, count, depth);
    pthread_mutex_unlock(&index->lock);
    if (before != NOT_OPENED_EARLY)
        return before == OPENED_EARLY;
    source_index_open(index);
    pthread_mutex_lock(&index->lock);
    index->early = OPENED_EARLY;
    pthread_mutex_unlock(&index->lock);
    for (size_t at = 0; at < index->parked.count; at++)
        start(index->parked.items[at]);
    return true;
}

static void look_up_or_park(struct binary *binary, struct parked_address wanted)
{
    struct source_index *index = source_index_of(binary);
    struct unit *unit = source_index_find(index, wanted.link_address - index->displacement, &(const char *){0});
    struct source_level levels[MAX_INLINE_DEPTH];
    if (!unit)
        return;
    pthread_mutex_lock(&index->lock);
    *ARRAY_PUSH(&unit->parked) = wanted;
    if (!unit->has_worker) {
        for (unit->has_worker = true; unit->parked.count;) {
            wanted = unit->parked.items[--unit->parked.count];
            pthread_mutex_unlock(&index->lock);
            source_lookup(binary, wanted.link_address, wanted.with_lines, NULL, levels);
            pthread_mutex_lock(&index->lock);
        }
        unit->has_worker = false;
    }
    pthread_mutex_unlock(&index->lock);
}

/* Work that nobody has asked for must not download. */
static bool source_needs_download(const struct binary *binary)
{
    return binary->binary_cache->debuginfod.enabled && !binary->source_was_found &&
           (!binary->files.debug || needs_shared_file(binary->files.debug));
}

void source_look_ahead(struct binary *binary, const uint64_t *link_addresses, size_t count, enum lookup_depth depth)
{
    uint64_t offset;
    /* The table keeps the demangled names. */
    for (size_t at = 0; at < count && depth >= LOOK_UP_SYMBOLS && !symbols_need_download(binary); at++)
        if (elf_file_offset_of(binary_layout(binary), link_addresses[at], &offset))
            binary_find(binary, offset, &(struct symbol_match){0});
    if (depth < LOOK_UP_INLINES || source_needs_download(binary))
        return;
    for (size_t at = 0; at < count; at++) {
        if (source_is_known(binary, link_addresses[at], depth == LOOK_UP_LINES))
            continue;
        if (!binary_is_wanted(binary) || !open_or_park(binary, link_addresses + at, count - at, depth))
            return;
        look_up_or_park(binary, (struct parked_address){link_addresses[at], depth == LOOK_UP_LINES});
    }
}
