/* Random recordings, in each container, against a plain model of the order that perf gives. */
#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "order/order.h"
#include "util/os/files.h"

enum { ROUND = UINT32_MAX, LARGEST_PIECE = 3000 };

/* A sample, whose ip is its number; or the end of a round. */
struct item {
    uint64_t time;
    uint32_t number;
};

typedef ARRAY(struct item) item_list;
typedef ARRAY(uint8_t) byte_list;

enum container { PLAIN, MISALIGNED, COMPRESSED, COMPRESSED2, CONTAINER_COUNT };

static item_list random_items(uint64_t *seed, size_t rounds, size_t longest_run)
{
    item_list items = {0};
    for (uint64_t round = 0; round < rounds; round++) {
        for (uint64_t cpu = random_below(seed, 6); cpu; cpu--) {
            /* Runs overlap, tie, and now and then come too late or without a time. */
            uint64_t time = 1 + 100 * round + random_below(seed, 250);
            for (uint64_t left = random_below(seed, longest_run); left; left--) {
                time += random_below(seed, 3);
                const struct item item = {random_below(seed, 50) ? time : 0, (uint32_t)items.count};
                *ARRAY_PUSH(&items) = item;
            }
        }
        if (random_below(seed, 5))
            *ARRAY_PUSH(&items) = (struct item){0, ROUND};
    }
    return items;
}

static int compare_items(const void *left, const void *right)
{
    const struct item *a = left;
    const struct item *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : (int)(a->number - b->number);
}

/* Returns the newest time that was waiting. */
static uint64_t deliver_up_to(item_list *waiting, uint64_t limit, item_list *delivered)
{
    qsort(waiting->items, waiting->count, sizeof(struct item), compare_items);
    const uint64_t newest = waiting->items[waiting->count - 1].time;
    size_t kept = 0;
    for (size_t at = 0; at < waiting->count; at++)
        *(waiting->items[at].time <= limit ? ARRAY_PUSH(delivered) : &waiting->items[kept++]) = waiting->items[at];
    waiting->count = kept;
    return newest;
}

static item_list model_order(const item_list *items)
{
    item_list waiting = {0};
    item_list delivered = {0};
    uint64_t limit = 0;
    for (const struct item *item = items->items; item < items->items + items->count; item++) {
        if (item->number == ROUND && waiting.count)
            limit = deliver_up_to(&waiting, limit, &delivered);
        *(item->time ? ARRAY_PUSH(&waiting) : ARRAY_PUSH(&delivered)) = *item;
    }
    if (waiting.count)
        deliver_up_to(&waiting, UINT64_MAX, &delivered);
    free(waiting.items);
    return delivered;
}

static void put(byte_list *list, const void *bytes, size_t size)
{
    ARRAY_RESERVE(list, list->count + size + 1);
    memcpy(list->items + list->count, bytes, size);
    list->count += size;
}

static void put_record(byte_list *list, uint32_t type, const void *body, size_t size)
{
    put(list, &(record_header){type, 0, (uint16_t)(sizeof(record_header) + size)}, sizeof(record_header));
    put(list, body, size);
}

/* The pieces are cut anywhere, so records straddle them. */
static void put_compressed(byte_list *file, ZSTD_CCtx *packer, byte_list *pending, bool padded, uint64_t *seed)
{
    for (ZSTD_inBuffer in = {pending->items, 0, 0}; in.pos < pending->count;) {
        uint64_t body[LARGEST_PIECE] = {0};
        ZSTD_outBuffer out = {body + 1, sizeof body - sizeof *body, 0};
        in.size += 1 + random_below(seed, MIN(LARGEST_PIECE, pending->count - in.size));
        assert_int_equal(ZSTD_compressStream2(packer, &out, &in, ZSTD_e_flush), 0);
        body[0] = out.pos;
        if (padded)
            put_record(file, RECORD_COMPRESSED2, body, (out.pos + 15) / 8 * 8);
        else
            put_record(file, RECORD_COMPRESSED, body + 1, out.pos);
    }
    pending->count = 0;
}

static int write_recording(const item_list *items, enum container container, uint64_t *seed)
{
    const struct attr attr = {
        .size = sizeof attr, .sample_type = PH_FIELD_IP | PH_FIELD_TIME, .flags = ATTR_SAMPLE_ID_ALL};
    byte_list file = {0};
    byte_list pending = {0};
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    put(&file, (uint64_t[]){0x32454c4946524550, 16}, 16);
    put_record(&file, RECORD_ATTR, &attr, sizeof attr);
    if (container == MISALIGNED)
        put_record(&file, 200, "odd", 3);
    for (const struct item *item = items->items; item < items->items + items->count; item++) {
        if (item->number == ROUND) {
            put_compressed(&file, packer, &pending, container == COMPRESSED2, seed);
            put_record(&file, RECORD_FINISHED_ROUND, "", 0);
        } else {
            put_record(container >= COMPRESSED ? &pending : &file, RECORD_SAMPLE,
                       (uint64_t[]){item->number, item->time}, 16);
        }
    }
    put_compressed(&file, packer, &pending, container == COMPRESSED2, seed);
    const int descriptor = memfd_create("recording", 0);
    assert_true(write_all(descriptor, file.items, file.count));
    ZSTD_freeCCtx(packer);
    free(file.items);
    free(pending.items);
    return descriptor;
}

/* It reads no more than `limit` items. */
static void assert_delivers(int descriptor, bool file_order, const item_list *expected, size_t limit)
{
    struct recording *recording = recording_new("-");
    struct order *order = NULL;
    assert_no_error(order_open(recording, (struct order_options){descriptor, file_order, true}, &order));
    size_t count = 0;
    for (struct span span; count < limit && order_next(order, &span);) {
        for (const record_header *record = span.begin; record < span.end; record = record_after(record)) {
            if (record->type != RECORD_SAMPLE && record->type != RECORD_FINISHED_ROUND)
                continue;
            assert_int_equal(record->type == RECORD_SAMPLE ? ((const uint64_t *)record)[1] : ROUND,
                             expected->items && count < expected->count ? expected->items[count].number : UINT64_MAX);
            count++;
        }
    }
    assert_true(count >= MIN(limit, expected->count));
    assert_no_error(order_take_error(order));
    order_close(order);
    recording_free(recording);
}

static void check_recording(uint64_t seed, size_t rounds, size_t longest_run, size_t limit)
{
    const item_list items = random_items(&seed, rounds, longest_run);
    const item_list ordered = model_order(&items);
    for (enum container container = 0; container < CONTAINER_COUNT; container++) {
        const int descriptor = write_recording(&items, container, &seed);
        assert_delivers(descriptor, false, &ordered, limit);
        assert_delivers(descriptor, true, &items, limit);
        close(descriptor);
    }
    free(items.items);
    free(ordered.items);
}

TEST(small_recordings_come_in_perfs_order)
{
    for (uint64_t seed = 0; seed < 100; seed++)
        check_recording(seed << 32, 12, 40, SIZE_MAX);
}

TEST(recordings_of_many_blocks_come_in_perfs_order)
{
    check_recording(7, 40, 3000, SIZE_MAX);
}

TEST(a_reader_can_be_closed_early)
{
    check_recording(8, 40, 3000, 1000);
}

RUN_TESTS(cmocka_unit_test(small_recordings_come_in_perfs_order),
          cmocka_unit_test(recordings_of_many_blocks_come_in_perfs_order),
          cmocka_unit_test(a_reader_can_be_closed_early))
