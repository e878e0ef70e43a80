/* An entry has the plain bytes, and then a checksum for each page. */
#include "binary/dwarf/paged_section.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "binary/binary_cache_private.h"
#include "util/hash.h"
#include "util/os/files.h"

/* A piece is unpacked at a time, and has a lock for its pages. */
enum { PAGE = 4 << 10, PAGES_IN_A_PIECE = 256, PIECE = PAGES_IN_A_PIECE * PAGE, LOCKS = 64 };

struct paged_section {
    struct packed_section packed;
    uint8_t *room;
    struct cache_entry entry;
    /* The entry, which is a draft until all of it has been written. */
    struct cache_draft file;
    size_t page_count;
    /* How many pages need not be waited for. */
    atomic_size_t settled;
    uint64_t *checksums;
    atomic_bool *is_loaded;
    pthread_mutex_t piece_locks[LOCKS];

    /* It guards the rest, which is for an entry that turns out to be damaged. */
    pthread_mutex_t lock;
    bool was_unpacked_again;
    atomic_bool is_lost;
};

static size_t size_from(const struct paged_section *section, size_t page, size_t count)
{
    return MIN(count * PAGE, section->packed.plain_size - page * PAGE);
}

static uint64_t checksum_of(const struct paged_section *section, size_t page, const uint8_t *bytes)
{
    return hash_pair(hash_bytes(bytes, size_from(section, page, 1), 0) ^ section->entry.seed, page);
}

static size_t entry_size(const struct paged_section *section)
{
    return section->packed.plain_size + section->page_count * sizeof *section->checksums;
}

static bool read_at(int descriptor, void *to, size_t size, uint64_t offset)
{
    return pread(descriptor, to, size, (off_t)offset) == (ssize_t)size;
}

static bool open_entry(struct paged_section *section)
{
    uint64_t size;
    section->file.descriptor = debug_cache_open(&section->entry, &size);
    if (section->file.descriptor < 0)
        return false;
    const uint64_t plain_size = section->packed.plain_size;
    if (size == entry_size(section) &&
        read_at(section->file.descriptor, section->checksums, size - plain_size, plain_size))
        return true;
    close(section->file.descriptor);
    section->file.descriptor = -1;
    return false;
}

/* One thread unpacks a piece while another writes the piece before it. */
struct relay {
    struct paged_section *section;
    struct unpacker *unpacker;
    /* The first page of the piece to unpack. */
    size_t page;
    uint8_t *unpacking;
    uint8_t *writing;
    /* The packed bytes that have been used, and of those the ones whose pages have been given up. */
    size_t used;
    size_t given_up;
    bool was_unpacked;
    bool was_written;
};

static void give_up_used_pages(struct relay *relay)
{
    enum { WORTH_A_CALL = 4 << 20 };
    const struct packed_section *packed = &relay->section->packed;
    if (!packed->is_mapped || relay->used - relay->given_up < WORTH_A_CALL)
        return;
    advise_pages((struct bytes){packed->bytes.data + relay->given_up, relay->used - relay->given_up}, MADV_DONTNEED);
    relay->given_up = relay->used;
}

static void relay_piece(void *argument, size_t role)
{
    struct relay *relay = argument;
    struct paged_section *section = relay->section;
    if (role == 0 && relay->page < section->page_count) {
        relay->was_unpacked =
            unpacker_take(relay->unpacker, relay->unpacking, size_from(section, relay->page, PAGES_IN_A_PIECE));
    } else if (role == 1 && relay->page > 0) {
        const size_t first = relay->page - PAGES_IN_A_PIECE;
        for (size_t page = first; page < MIN(relay->page, section->page_count); page++)
            section->checksums[page] = checksum_of(section, page, relay->writing + (page - first) * PAGE);
        relay->was_written =
            write_all(section->file.descriptor, relay->writing, size_from(section, first, PAGES_IN_A_PIECE));
        give_up_used_pages(relay);
    }
}

static bool write_pages(struct paged_section *section)
{
    AUTO_FREE uint8_t *buffers = must_resize(NULL, 2, PIECE);
    struct relay relay = {section, unpacker_new(section->packed.packing, section->packed.bytes), .was_unpacked = true,
                          .was_written = true};
    for (; relay.was_unpacked && relay.was_written && relay.page < section->page_count + PAGES_IN_A_PIECE;
         relay.page += PAGES_IN_A_PIECE) {
        relay.used = unpacker_taken(relay.unpacker);
        relay.writing = relay.unpacking;
        relay.unpacking = relay.writing == buffers ? buffers + PIECE : buffers;
        background_share(section->entry.binary_cache->background, 2, relay_piece, &relay);
        relay.was_written &= !section->entry.binary_cache->abandoned;
        if (relay.was_written)
            section->settled = MIN(relay.page, section->page_count);
    }
    return unpacker_end(relay.unpacker) && relay.was_unpacked && relay.was_written;
}

struct paged_section *paged_section_open(struct packed_section packed, uint8_t *room, struct cache_entry entry)
{
    if (!entry.path)
        return NULL;
    struct paged_section *section = NEW(struct paged_section);
    *section = (struct paged_section){packed, room, entry, {-1}, (packed.plain_size + PAGE - 1) / PAGE};
    section->checksums = must_allocate(section->page_count, sizeof *section->checksums);
    section->is_loaded = must_allocate(section->page_count, sizeof *section->is_loaded);
    pthread_mutex_init(&section->lock, NULL);
    for (size_t at = 0; at < LOCKS; at++)
        pthread_mutex_init(&section->piece_locks[at], NULL);
    if (open_entry(section)) {
        section->settled = section->page_count;
    } else if (!debug_cache_begin(&section->entry, &section->file, entry_size(section))) {
        paged_section_close(section);
        return NULL;
    }
    return section;
}

bool paged_section_is_unpacking(const struct paged_section *section)
{
    return section->settled < section->page_count;
}

bool paged_section_is_lost(const struct paged_section *section)
{
    return section && section->is_lost;
}

void paged_section_close(struct paged_section *section)
{
    if (!section)
        return;
    if (section->file.descriptor >= 0)
        close(section->file.descriptor);
    for (size_t at = 0; at < LOCKS; at++)
        pthread_mutex_destroy(&section->piece_locks[at]);
    pthread_mutex_destroy(&section->lock);
    free(section->entry.path);
    free(section->checksums);
    free((void *)section->is_loaded);
    free(section);
}

static pthread_mutex_t *lock_of(struct paged_section *section, size_t page)
{
    return &section->piece_locks[page / PAGES_IN_A_PIECE % LOCKS];
}

static bool is_loaded(const struct paged_section *section, size_t page)
{
    return atomic_load_explicit(&section->is_loaded[page], memory_order_acquire);
}

static void mark_loaded(struct paged_section *section, size_t page)
{
    atomic_store_explicit(&section->is_loaded[page], true, memory_order_release);
}

/* For pages of one piece, of which none is loaded. The caller has their lock. */
static bool read_pages(struct paged_section *section, size_t first, size_t end)
{
    uint8_t *to = section->room + first * PAGE;
    const size_t size = size_from(section, first, end - first);
    /* A fault for each page would take twice as long. */
    if (end - first > 1)
        advise_pages((struct bytes){to, size}, MADV_POPULATE_WRITE);
    bool is_sound = read_at(section->file.descriptor, to, size, first * PAGE);
    for (size_t page = first; is_sound && page < end; page++) {
        is_sound = checksum_of(section, page, section->room + page * PAGE) == section->checksums[page];
        if (is_sound)
            mark_loaded(section, page);
    }
    return is_sound;
}

/* Fills in all pages as a run without the cache does. Other threads may be reading those that are loaded. */
static bool unpack_again(struct paged_section *section)
{
    const struct packed_section *packed = &section->packed;
    AUTO_FREE uint8_t *plain = must_resize(NULL, packed->plain_size, 1);
    if (!unpack_exactly(packed->packing, packed->bytes, plain, packed->plain_size))
        return false;
    for (size_t page = 0; page < section->page_count; page++) {
        pthread_mutex_lock(lock_of(section, page));
        if (!is_loaded(section, page))
            memcpy(section->room + page * PAGE, plain + page * PAGE, size_from(section, page, 1));
        mark_loaded(section, page);
        pthread_mutex_unlock(lock_of(section, page));
    }
    return true;
}

static void do_without_entry(struct paged_section *section)
{
    pthread_mutex_lock(&section->lock);
    if (!section->was_unpacked_again)
        section->is_lost = section->entry.binary_cache->abandoned || !unpack_again(section);
    section->was_unpacked_again = true;
    pthread_mutex_unlock(&section->lock);
}

bool paged_section_unpack(struct paged_section *section)
{
    if (!paged_section_is_unpacking(section))
        return true;
    const bool is_whole = write_pages(section) && write_all(section->file.descriptor, section->checksums,
                                                            section->page_count * sizeof *section->checksums);
    debug_cache_end(&section->entry, &section->file, is_whole);
    /* The disk is full, the section is damaged, or it cannot be unpacked in pieces. */
    if (!is_whole)
        do_without_entry(section);
    section->settled = section->page_count;
    background_announce(section->entry.binary_cache->background);
    return !section->is_lost;
}

bool paged_section_load(struct paged_section *section, uint64_t offset, uint64_t size)
{
    const size_t end = (MIN(saturating_add(offset, size), section->packed.plain_size) + PAGE - 1) / PAGE;
    background_await(section->entry.binary_cache->background, &section->settled, end);
    for (size_t page = offset / PAGE; page < end && !section->is_lost; page++) {
        if (is_loaded(section, page))
            continue;
        const size_t limit = MIN(end, page - page % PAGES_IN_A_PIECE + PAGES_IN_A_PIECE);
        pthread_mutex_lock(lock_of(section, page));
        size_t after = page;
        while (after < limit && !is_loaded(section, after))
            after++;
        const bool is_sound = after == page || read_pages(section, page, after);
        pthread_mutex_unlock(lock_of(section, page));
        if (!is_sound) {
            unlink(section->entry.path);
            do_without_entry(section);
        }
    }
    return !section->is_lost;
}

bool paged_section_load_string(struct paged_section *section, uint64_t offset)
{
    for (size_t size; offset < section->packed.plain_size; offset += size) {
        size = MIN(PAGE - offset % PAGE, section->packed.plain_size - offset);
        if (!paged_section_load(section, offset, size))
            return false;
        if (memchr(section->room + offset, 0, size))
            return true;
    }
    return false;
}
