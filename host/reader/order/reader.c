#include "order/reader.h"

#include <inttypes.h>

#include "input/metadata.h"
#include "order/merge.h"
#include "order/read_ahead.h"

enum {
    /* For records that wait for their turn and are not in a mapped file. */
    MEMORY_BUDGET = 96 << 20,
    /* Below this a thread costs more than it saves. */
    SMALL_RECORDING = 512 << 10,
    MAX_PREAMBLE_SEGMENTS = 4 * MAX_EVENTS,
};

struct reader {
    struct recording *recording;
    struct source source;
    struct scanner *scanner;
    struct read_ahead *ahead;
    struct layouts layouts;
    struct merger merger;
    bool is_open;
    bool file_order;

    struct batch *batch;
    size_t taken_from_batch;
    /* What was read before the first sample, to learn the events. */
    ARRAY(struct segment) preamble;
    size_t taken_from_preamble;
    record_header *trace_info;

    /* The segment that the last span came from, and a round marker to deliver once its round is out. */
    struct segment delivered;
    struct segment round_marker;
    bool ended;
    const char *fault;
    uint64_t fault_offset;
    struct error *error;
};

static void apply_metadata(struct reader *reader, const struct span *span)
{
    const size_t event_count = reader->recording->events.count;
    reader->error = metadata_apply(reader->recording, span->begin, span->payload);
    layouts_add_events(&reader->layouts, reader->recording, event_count);
}

/* The next segment in file order, which the caller releases. */
static bool fetch(struct reader *reader, struct segment *segment)
{
    if (reader->error)
        return false;
    while (!reader->batch || reader->taken_from_batch == reader->batch->count) {
        if (reader->batch && reader->batch->is_last)
            return false;
        reader->batch = read_ahead_next(reader->ahead);
        reader->taken_from_batch = 0;
        if (reader->batch->fault && !reader->fault) {
            reader->fault = reader->batch->fault;
            reader->fault_offset = reader->batch->fault_offset;
        }
    }
    *segment = reader->batch->segments[reader->taken_from_batch++];
    if (segment->kind == SEGMENT_OWN)
        apply_metadata(reader, &segment->span);
    return true;
}

static bool ends_preamble(const struct segment *segment)
{
    const uint32_t type = segment->span.begin->type;
    return segment->has_samples || type == RECORD_FINISHED_ROUND || type == RECORD_FINISHED_INIT ||
           type == RECORD_AUXTRACE;
}

static void read_preamble(struct reader *reader)
{
    struct segment segment;
    while (reader->preamble.count < MAX_PREAMBLE_SEGMENTS && fetch(reader, &segment)) {
        *ARRAY_PUSH(&reader->preamble) = segment;
        const record_header *record = segment.span.begin;
        if (record->type == RECORD_AUXTRACE_INFO && !reader->trace_info)
            reader->trace_info = memcpy(must_allocate(record->size, 1), record, record->size);
        if (ends_preamble(&segment))
            break;
    }
}

static struct error *check_events(struct reader *reader)
{
    const struct recording *recording = reader->recording;
    if (reader->error)
        return reader_take_error(reader);
    if (recording->features[FEATURE_STAT].data)
        return error_failed("%s was made by perf stat record, and has counts but no samples.\n"
                            "Read it with perf stat report, or record samples with perf record.",
                            recording->label);
    if (!recording->events.count)
        return error_failed("%s ends before it has described an event.\nperf record failed: read its messages.",
                            recording->label);
    if (recording->events.count > 1 && !reader->layouts.all.items[0]->sample_id_at)
        return error_failed("%s has several events, but its samples do not say which is theirs.\n"
                            "Record it again with perf record --sample-identifier.",
                            recording->label);
    return NULL;
}

struct error *reader_open(struct recording *recording, struct reader_options options, struct reader **opened)
{
    struct reader *reader = NEW(struct reader);
    reader->recording = recording;
    reader->merger.layouts = &reader->layouts;
    struct error *error = source_open(&reader->source, recording, options.descriptor);
    if (!error) {
        const bool small = reader->source.size && reader->source.size < SMALL_RECORDING;
        layouts_add_events(&reader->layouts, recording, 0);
        reader->scanner = scanner_new(&reader->source, recording, MEMORY_BUDGET);
        reader->ahead = read_ahead_start(reader->scanner, &reader->source, options.threaded && !small);
        read_preamble(reader);
        error = check_events(reader);
    }
    if (error) {
        /* They point into the file, which is about to go. */
        memset(recording->features, 0, sizeof recording->features);
        recording->file = (struct bytes){0};
        reader_close(reader);
        return error;
    }
    /* Without times on the other records, sorting the samples would put them before their own mappings. */
    reader->file_order = options.file_order || !(recording->events.items[0]->attr.flags & ATTR_SAMPLE_ID_ALL);
    reader->is_open = true;
    *opened = reader;
    return NULL;
}

void reader_stop(struct reader *reader)
{
    while (reader->batch && reader->taken_from_batch < reader->batch->count)
        segment_release(&reader->batch->segments[reader->taken_from_batch++]);
    if (reader->ahead)
        read_ahead_stop(reader->ahead);
    if (reader->scanner)
        scanner_trim(reader->scanner);
    reader->ahead = NULL;
    reader->batch = NULL;
    reader->ended = true;
}

void reader_close(struct reader *reader)
{
    if (!reader)
        return;
    reader_stop(reader);
    while (reader->taken_from_preamble < reader->preamble.count)
        segment_release(&reader->preamble.items[reader->taken_from_preamble++]);
    segment_release(&reader->delivered);
    segment_release(&reader->round_marker);
    merger_free(&reader->merger);
    if (reader->scanner)
        scanner_free(reader->scanner);
    source_close(&reader->source);
    layouts_free(&reader->layouts);
    error_free(reader->error);
    free(reader->preamble.items);
    free(reader->trace_info);
    free(reader);
}

/* Takes in one segment, and returns whether it is to be delivered at once. */
static bool admit_segment(struct reader *reader)
{
    struct segment segment;
    if (reader->taken_from_preamble < reader->preamble.count) {
        segment = reader->preamble.items[reader->taken_from_preamble++];
    } else if (!fetch(reader, &segment)) {
        reader->ended = true;
        merger_end(&reader->merger);
        return false;
    }
    /* The files of a directory are read one after the other, so a round in one says nothing of the next. */
    const bool ends_round =
        segment.span.begin->type == RECORD_FINISHED_ROUND && !(reader->recording->view.flags & PH_RECORDING_DIRECTORY);
    if (segment.kind == SEGMENT_RUN && !reader->file_order) {
        merger_add(&reader->merger, &segment);
    } else if (ends_round) {
        merger_end_round(&reader->merger);
        reader->round_marker = segment;
    } else {
        reader->delivered = segment;
    }
    return reader->delivered.span.block;
}

bool reader_next(struct reader *reader, struct span *span)
{
    while (!merger_next(&reader->merger, span)) {
        segment_release(&reader->delivered);
        if (reader->round_marker.span.block) {
            reader->delivered = reader->round_marker;
            reader->round_marker = (struct segment){0};
        } else if (reader->ended) {
            return false;
        } else if (!admit_segment(reader)) {
            continue;
        }
        *span = reader->delivered.span;
        break;
    }
    return true;
}

struct error *reader_take_error(struct reader *reader)
{
    struct error *error = reader->error;
    reader->error = NULL;
    const char *damage = reader->source.damage;
    /* What came before a bad description is whole. */
    if (error && reader->is_open)
        error->kind = ERROR_DAMAGED;
    if (error || (!damage && !reader->fault))
        return error;
    const char *label = reader->recording->label;
    if (!reader->fault)
        return error_damaged("%s %s.\nAll its records, to offset %" PRIu64 ", were read.", label, damage,
                             reader->source.streams.items[0].end_offset);
    return error_damaged("%s %s: at offset %" PRIu64 " %s.\nEvery whole record before that was read.", label,
                         damage ? damage : "is damaged", reader->fault_offset, reader->fault);
}

const struct layouts *reader_layouts(const struct reader *reader)
{
    return &reader->layouts;
}

const record_header *reader_trace_info(const struct reader *reader)
{
    return reader->trace_info;
}

uint64_t reader_late_records(const struct reader *reader)
{
    return reader->merger.late_records;
}

void reader_progress(const struct reader *reader, uint64_t *done, uint64_t *total)
{
    *done = reader->batch->progress;
    *total = reader->source.size;
}
