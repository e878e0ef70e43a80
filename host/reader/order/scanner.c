#include "order/scanner.h"

#include "input/metadata.h"
#include "record/swap.h"

enum { BATCH_CAPACITY = 1024 };

struct scanner {
    struct stream *file;
    bool swapped;
    /* A directory's events are all in its header, and every scanner must know the same ones. */
    bool takes_events;
    /* Its own, because a pipe brings new events here before the other thread has come to them. */
    struct layouts layouts;

    /* The contents of the compressed records, and where the latest of those lies. */
    struct stream unpacked;
    bool unpacking;
    uint64_t packed_offset;

    struct block_pool *pool;
    /* Records that are mapped, aligned and in this byte order stay in their window; others are copied to `staging`. */
    struct block *window;
    struct block *staging;
    size_t staged;

    struct batch *batch;
    size_t batch_bytes;
};

static const char ends_in_a_record[] = "it ends in the middle of a record";

void segment_release(struct segment *segment)
{
    if (segment->owns_payload)
        free((void *)segment->span.payload.data);
    block_release(segment->span.block);
    *segment = (struct segment){0};
}

void layouts_add_events(struct layouts *layouts, const struct recording *recording, size_t first)
{
    for (size_t at = first; at < recording->events.count; at++) {
        const struct event *event = recording->events.items[at];
        const size_t ids_size = event->view.kernel_id_count * sizeof(uint64_t);
        layouts_add(layouts, &event->attr, event->view.id, cursor_over(event->view.kernel_ids, ids_size, false));
    }
}

struct scanner *scanner_new(const struct recording *recording, struct block_pool *pool)
{
    struct scanner *scanner = NEW(struct scanner);
    scanner->swapped = recording->swapped;
    scanner->takes_events = !(recording->view.flags & PH_RECORDING_DIRECTORY);
    scanner->pool = pool;
    layouts_add_events(&scanner->layouts, recording, 0);
    return scanner;
}

void scanner_free(struct scanner *scanner)
{
    stream_close(&scanner->unpacked);
    layouts_free(&scanner->layouts);
    block_release(scanner->window);
    block_release(scanner->staging);
    free(scanner);
}

void scanner_begin(struct scanner *scanner, struct stream *file)
{
    scanner->file = file;
}

static uint64_t current_offset(const struct scanner *scanner)
{
    return scanner->unpacking ? scanner->packed_offset : stream_offset(scanner->file);
}

static void give_up(struct scanner *scanner, const char *fault, uint64_t offset)
{
    if (!scanner->batch->fault) {
        scanner->batch->fault = fault;
        scanner->batch->fault_offset = offset;
    }
    stream_close(&scanner->unpacked);
    scanner->unpacking = false;
    scanner->batch->is_last = true;
    block_release(scanner->window);
    scanner->window = NULL;
}

static void end_stream(struct scanner *scanner)
{
    const struct stream *outer = scanner->file;
    const bool partial = stream_at_hand(outer) || stream_at_hand(&scanner->unpacked);
    give_up(scanner, outer->failure ? outer->failure : partial ? ends_in_a_record : NULL, stream_offset(outer));
}

/* Gives the record at hand a place that lasts, aligned and in this byte order. */
static const record_header *place_record(struct scanner *scanner, const struct stream *stream, record_header header,
                                         struct block **block)
{
    if (stream->kind == STREAM_MAPPED && !scanner->swapped &&
        ((uintptr_t)stream->at | header.size) % sizeof header == 0) {
        if (!scanner->window || stream->at >= scanner->window->data + scanner->window->size) {
            block_release(scanner->window);
            scanner->window =
                block_window(scanner->pool, (struct bytes){stream->at, MIN(stream_at_hand(stream), WINDOW_SIZE)});
        }
        *block = scanner->window;
        return (const record_header *)stream->at;
    }
    if (!scanner->staging || header.size > BLOCK_SIZE - scanner->staged) {
        block_release(scanner->staging);
        scanner->staging = block_take(scanner->pool);
        scanner->staged = 0;
    }
    record_header *copy = memcpy(scanner->staging->data + scanner->staged, stream->at, header.size);
    *copy = header;
    if (scanner->swapped && header.type < RECORD_FIRST_OF_PERF)
        record_swap(&scanner->layouts, copy);
    scanner->staged = (size_t)((const uint8_t *)record_after(copy) - scanner->staging->data);
    *block = scanner->staging;
    return copy;
}

static struct segment *start_segment(struct scanner *scanner, enum segment_kind kind, const record_header *record,
                                     struct block *block)
{
    struct segment *segment = &scanner->batch->segments[scanner->batch->count++];
    *segment = (struct segment){
        .span = {record, record_after(record), current_offset(scanner), scanner->unpacking, {0}, block_share(block)},
        .kind = kind,
    };
    return segment;
}

/* Returns how many bytes of samples, from `start` up to `limit`, carry a run on. Nearly all records pass through here.
 */
static size_t extend_run(const struct layouts *layouts, const uint8_t *start, const uint8_t *limit, struct segment *run)
{
    const size_t time_offset = layouts->common_time_at * sizeof(uint64_t);
    uint64_t last_time = run->last_time;
    const uint8_t *at = start;
    while ((size_t)(limit - at) >= time_offset + sizeof(uint64_t)) {
        record_header header;
        uint64_t time;
        memcpy(&header, at, sizeof header);
        memcpy(&time, at + time_offset, sizeof time);
        if (header.type != RECORD_SAMPLE || header.size <= time_offset || header.size % sizeof header ||
            header.size > (size_t)(limit - at) || time < last_time || time == UINT64_MAX)
            break;
        prefetch_ahead(at, header.size);
        last_time = time;
        at += header.size;
    }
    run->last_time = last_time;
    return (size_t)(at - start);
}

static void take_following_samples(struct scanner *scanner, struct stream *stream, struct segment *run)
{
    if (scanner->swapped || !scanner->layouts.common_time_at)
        return;
    const struct block *block = run->span.block;
    const uint8_t *end = (const uint8_t *)run->span.end;
    const size_t room = end < block->data + block->size ? (size_t)(block->data + block->size - end) : 0;
    const size_t size = extend_run(&scanner->layouts, stream->at, stream->at + MIN(room, stream_at_hand(stream)), run);
    if (!block->is_window) {
        memcpy(block->data + scanner->staged, stream->at, size);
        scanner->staged += size;
    }
    run->span.end = (const record_header *)(end + size);
    run->has_samples |= size > 0;
    stream->at += size;
    scanner->batch_bytes += size;
}

static void take_kernel_record(struct scanner *scanner, struct stream *stream, record_header header)
{
    struct block *block;
    const record_header *record = place_record(scanner, stream, header, &block);
    const uint64_t time = record_time(&scanner->layouts, record);
    const enum segment_kind kind = time ? SEGMENT_RUN : SEGMENT_UNTIMED;
    struct segment *segment = scanner->batch->count ? &scanner->batch->segments[scanner->batch->count - 1] : NULL;
    if (!segment || segment->kind != kind || segment->span.end != record || segment->span.block != block ||
        time < segment->last_time) {
        segment = start_segment(scanner, kind, record, block);
        segment->first_time = time;
    }
    segment->span.end = record_after(record);
    segment->last_time = time;
    segment->has_samples |= header.type == RECORD_SAMPLE;
    stream->at += header.size;
    if (time)
        take_following_samples(scanner, stream, segment);
}

/* Returns a fault, or NULL. */
static const char *take_payload(struct stream *stream, uint64_t size, struct segment *segment)
{
    if (stream->kind == STREAM_MAPPED) {
        segment->span.payload = (struct bytes){stream->at, MIN(size, stream_at_hand(stream))};
        stream->at += segment->span.payload.size;
    } else if (size > MAX_PIPED_PAYLOAD) {
        return "a piece of trace data is past the limit of 4 GiB";
    } else {
        /* It grows as the bytes come, so a false size costs nothing. */
        ARRAY(uint8_t) copy = {0};
        while (copy.count < size && stream_fill(stream, 1)) {
            const size_t count = MIN(size - copy.count, stream_at_hand(stream));
            if (!copy.items || copy.count + count > copy.capacity)
                copy.items = array_grow(copy.items, &copy.capacity, copy.count + count, 1);
            memcpy(copy.items + copy.count, stream->at, count);
            copy.count += count;
            stream->at += count;
        }
        segment->span.payload = (struct bytes){copy.items, copy.count};
        segment->owns_payload = true;
    }
    return segment->span.payload.size < size ? "it ends in the middle of trace data" : NULL;
}

static void take_own_record(struct scanner *scanner, struct stream *stream, record_header header)
{
    struct block *block;
    const record_header *record = place_record(scanner, stream, header, &block);
    struct segment *segment = start_segment(scanner, SEGMENT_OWN, record, block);
    stream->at += header.size;

    struct cursor body = record_body(record, scanner->swapped);
    struct attr attr;
    const char *fault = NULL;
    if (header.type == RECORD_ATTR && scanner->takes_events && scanner->layouts.all.count < MAX_EVENTS &&
        metadata_read_attr(record, scanner->swapped, &attr, &body))
        layouts_add(&scanner->layouts, &attr, 0, body);
    else if (header.type == RECORD_AUXTRACE)
        fault = take_payload(stream, cursor_u64(&body), segment);
    else if (header.type == RECORD_TRACING_DATA)
        fault = take_payload(stream, cursor_u32(&body), segment);
    scanner->batch_bytes += segment->span.payload.size;
    if (fault)
        give_up(scanner, fault, segment->span.offset);
}

static void start_unpacking(struct scanner *scanner, struct stream *stream, record_header header)
{
    struct cursor body = cursor_over(stream->at + sizeof header, header.size - sizeof header, scanner->swapped);
    /* The second kind is padded, so it gives the size of its data. */
    if (header.type == RECORD_COMPRESSED2)
        body = cursor_part(&body, cursor_u64(&body));
    if (body.overran) {
        give_up(scanner, "a compressed record is shorter than its data", stream_offset(stream));
        return;
    }
    if (!scanner->unpacked.buffer)
        scanner->unpacked = stream_of_zstd();
    stream_feed(&scanner->unpacked, (struct bytes){body.at, body.left});
    scanner->unpacking = true;
    scanner->packed_offset = stream_offset(stream);
    stream->at += header.size;
}

static record_header peek_header(const struct scanner *scanner, const struct stream *stream)
{
    struct cursor in = cursor_over(stream->at, stream_at_hand(stream), scanner->swapped);
    record_header header;
    header.type = cursor_u32(&in);
    header.misc = cursor_u16(&in);
    header.size = cursor_u16(&in);
    return header;
}

static bool has_whole_record(const struct scanner *scanner, const struct stream *stream)
{
    return stream_at_hand(stream) >= MAX(sizeof(record_header), peek_header(scanner, stream).size);
}

static void scan_one(struct scanner *scanner, struct stream *stream)
{
    if (!stream_fill(stream, sizeof(record_header)) || !stream_fill(stream, peek_header(scanner, stream).size)) {
        if (!scanner->unpacking)
            end_stream(scanner);
        else if (stream->failure)
            give_up(scanner, stream->failure, scanner->packed_offset);
        else
            scanner->unpacking = false; /* What is left is the start of a record that the next piece ends. */
        return;
    }
    const record_header header = peek_header(scanner, stream);
    scanner->batch_bytes += header.size;
    if (header.size < sizeof header)
        give_up(scanner, "a record has an impossible size", current_offset(scanner));
    else if (header.type < RECORD_FIRST_OF_PERF)
        take_kernel_record(scanner, stream, header);
    else if ((header.type == RECORD_COMPRESSED || header.type == RECORD_COMPRESSED2) && !scanner->unpacking)
        start_unpacking(scanner, stream, header);
    else
        take_own_record(scanner, stream, header);
}

static size_t batch_size(size_t segment_count)
{
    return sizeof(struct batch) + segment_count * sizeof(struct segment);
}

struct batch *scanner_next(struct scanner *scanner)
{
    struct batch *batch = scanner->batch = must_resize(NULL, batch_size(BATCH_CAPACITY), 1);
    *batch = (struct batch){0};
    scanner->batch_bytes = 0;
    while (!batch->is_last && batch->count < BATCH_CAPACITY && scanner->batch_bytes < BLOCK_SIZE) {
        struct stream *stream = scanner->unpacking ? &scanner->unpacked : scanner->file;
        /* Do not sit on records while waiting for a live recording's next ones. */
        if (stream->kind == STREAM_DESCRIPTOR && batch->count && !has_whole_record(scanner, stream))
            break;
        scan_one(scanner, stream);
    }
    batch->progress = batch->is_last ? scanner->file->end_offset : stream_offset(scanner->file);
    return must_resize(batch, batch_size(batch->count), 1);
}
