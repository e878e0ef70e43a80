#include "order/order.h"

#include <inttypes.h>

#include "input/metadata.h"
#include "order/merge.h"
#include "order/read_ahead.h"
#include "util/os/cpus.h"

enum {
    /* For records that wait for their turn and are not in a mapped file. */
    MEMORY_BUDGET = 96 << 20,
    /* Below this a thread costs more than it saves. */
    SMALL_RECORDING = 512 << 10,
    MAX_PREAMBLE_SEGMENTS = 4 * MAX_EVENTS,
    MOST_EARLY_SPANS = 4096,
};

/* A span that was merged before its turn. It shares its block. */
struct early_span {
    struct span span;
    /* As they were once it had been merged. */
    uint64_t late_records;
    size_t needed_size;
};

struct order {
    struct recording *recording;
    struct source source;
    struct block_pool *pool;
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
    size_t faulty_file;
    struct error *error;

    uint64_t span_number;
    /* A ring, by number, of the spans after that one. While it has a block, `current` stands for the one given last. */
    struct early_span *early;
    size_t early_count;
    size_t early_bytes;
    struct early_span current;
    void (*before_metadata)(void *context);
    void *metadata_context;

    /* How much of the first mapped file is as it was, and how much of it the records taken in so far need. */
    const atomic_size_t *intact_size;
    size_t needed_size;
    size_t batches;
    /* A file that was cut or overwritten, or NULL. */
    const struct watch *changed;
    /* The records from the latest batch on are lost to that. */
    bool met_change;
};

static void look_at_file(struct order *order, size_t index, enum look look)
{
    struct watch *watch = order->source.watches.items[index];
    if (!order->changed && watch_sees_change(watch, look))
        order->changed = watch;
}

/* Whether a batch that was just read is of the bytes that the file had. The files of a directory take turns. */
static bool is_intact(struct order *order, const struct batch *batch)
{
    const size_t file_count = order->source.watches.count;
    if (!file_count)
        return true;
    look_at_file(order, order->batches++ % file_count, LOOK_CLOSELY);
    /* The other files of a directory, the decoder of a trace and large features are read out of turn. */
    const bool needs_all = file_count > 1 || order->trace_info || order->recording->has_mapped_features;
    const size_t needed_size = needs_all ? SIZE_MAX : batch->progress;
    if (needs_all)
        order->needed_size = SIZE_MAX;
    if (order->changed && (needs_all || needed_size > *order->intact_size))
        return false;
    order->needed_size = needed_size;
    return true;
}

static void apply_metadata(struct order *order, const struct span *span)
{
    if (order->before_metadata && span->begin->type != RECORD_FINISHED_ROUND)
        order->before_metadata(order->metadata_context);
    const size_t event_count = order->recording->events.count;
    order->error = metadata_apply(order->recording, span->begin, span->payload);
    layouts_add_events(&order->layouts, order->recording, event_count);
}

enum supply { HAS_SEGMENT, HAS_ENDED, WOULD_WAIT };

static enum supply reach_segment(struct order *order, bool may_wait)
{
    if (order->error || order->met_change)
        return HAS_ENDED;
    while (!order->batch || order->taken_from_batch == order->batch->count) {
        if (order->batch && order->batch->is_last)
            return HAS_ENDED;
        if (!may_wait && !read_ahead_is_ready(order->ahead))
            return WOULD_WAIT;
        order->batch = read_ahead_next(order->ahead);
        order->taken_from_batch = 0;
        order->met_change = !is_intact(order, order->batch);
        if (order->met_change)
            return HAS_ENDED;
        if (order->batch->fault && !order->fault) {
            order->fault = order->batch->fault;
            order->fault_offset = order->batch->fault_offset;
            order->faulty_file = order->batch->file;
        }
    }
    return HAS_SEGMENT;
}

/* The next segment in file order, which the caller releases. */
static bool fetch(struct order *order, struct segment *segment)
{
    if (reach_segment(order, true) != HAS_SEGMENT)
        return false;
    *segment = order->batch->segments[order->taken_from_batch++];
    if (segment->kind == SEGMENT_OWN)
        apply_metadata(order, &segment->span);
    return true;
}

static bool ends_preamble(const struct segment *segment)
{
    const uint32_t type = segment->span.begin->type;
    return segment->has_samples || type == RECORD_FINISHED_ROUND || type == RECORD_FINISHED_INIT ||
           type == RECORD_AUXTRACE;
}

static void read_preamble(struct order *order)
{
    struct segment segment;
    while (order->preamble.count < MAX_PREAMBLE_SEGMENTS && fetch(order, &segment)) {
        *ARRAY_PUSH(&order->preamble) = segment;
        const record_header *record = segment.span.begin;
        if (record->type == RECORD_AUXTRACE_INFO && !order->trace_info)
            order->trace_info = memcpy(must_allocate(record->size, 1), record, record->size);
        if (ends_preamble(&segment))
            break;
    }
}

static struct error *check_events(struct order *order)
{
    const struct recording *recording = order->recording;
    if (order->met_change)
        return order_check_files(order);
    if (order->error)
        return order_take_error(order);
    if (recording->features[FEATURE_STAT].data)
        return error_failed("%s was made by perf stat record, and has counts but no samples.\n"
                            "Read it with perf stat report, or record samples with perf record.",
                            recording->label);
    if (!recording->events.count)
        return error_failed("%s ends before it has described an event.\nperf record failed: read its messages.",
                            recording->label);
    if (recording->events.count > 1 && !order->layouts.all.items[0]->sample_id_at)
        return error_failed("%s has several events, but its samples do not say which is theirs.\n"
                            "Record it again with perf record --sample-identifier.",
                            recording->label);
    return NULL;
}

/* Without times on the other records, sorting the samples would put them before their own mappings. */
static bool can_be_sorted(const struct recording *recording)
{
    return recording->events.count && recording->events.items[0]->attr.flags & ATTR_SAMPLE_ID_ALL;
}

static size_t scanning_threads(const struct order *order, struct order_options options)
{
    if (!options.threaded || (order->source.size && order->source.size < SMALL_RECORDING))
        return 0;
    /* In time order, a directory's first record waits for the end of its last file. */
    const bool keeps_all = order->source.streams.count > 1 && !options.file_order && can_be_sorted(order->recording);
    return keeps_all ? options.cpus ?: usable_cpu_count() : 1;
}

struct error *order_open(struct recording *recording, struct order_options options, struct order **opened)
{
    struct order *order = NEW(struct order);
    order->recording = recording;
    order->merger.layouts = &order->layouts;
    order->pool = block_pool_new(MEMORY_BUDGET);
    struct error *error = source_open(&order->source, recording, options.descriptor);
    if (!error) {
        order->intact_size = watch_intact_size(order->source.watches.count ? order->source.watches.items[0] : NULL);
        layouts_add_events(&order->layouts, recording, 0);
        order->ahead = read_ahead_start(&order->source, recording, order->pool, scanning_threads(order, options));
        read_preamble(order);
        error = check_events(order);
    }
    if (error) {
        /* They point into the file, which is about to go. */
        memset(recording->features, 0, sizeof recording->features);
        recording->file = (struct bytes){0};
        order_close(order);
        return error;
    }
    order->file_order = options.file_order || !can_be_sorted(recording);
    order->is_open = true;
    *opened = order;
    return NULL;
}

void order_stop(struct order *order)
{
    while (order->batch && order->taken_from_batch < order->batch->count)
        segment_release(&order->batch->segments[order->taken_from_batch++]);
    if (order->ahead)
        read_ahead_stop(order->ahead);
    order->ahead = NULL;
    order->batch = NULL;
    order->ended = true;
}

static size_t size_of_span(const struct span *span)
{
    return (size_t)(span->end - span->begin) * sizeof *span->begin;
}

/* Lets go of the current span, and makes the first early one current. False if there is none. */
static bool take_early_span(struct order *order)
{
    block_release(order->current.span.block);
    order->current.span.block = NULL;
    if (!order->early_count)
        return false;
    order->current = order->early[++order->span_number % MOST_EARLY_SPANS];
    order->early_count--;
    order->early_bytes -= size_of_span(&order->current.span);
    return true;
}

void order_close(struct order *order)
{
    if (!order)
        return;
    order_stop(order);
    while (order->taken_from_preamble < order->preamble.count)
        segment_release(&order->preamble.items[order->taken_from_preamble++]);
    segment_release(&order->delivered);
    segment_release(&order->round_marker);
    while (take_early_span(order))
        continue;
    free(order->early);
    merger_free(&order->merger);
    block_pool_free(order->pool);
    source_close(&order->source);
    layouts_free(&order->layouts);
    error_free(order->error);
    free(order->preamble.items);
    free(order->trace_info);
    free(order);
}

/* Takes in one segment, and returns whether it is to be delivered at once. */
static bool admit_segment(struct order *order)
{
    struct segment segment;
    if (order->taken_from_preamble < order->preamble.count) {
        segment = order->preamble.items[order->taken_from_preamble++];
    } else if (!fetch(order, &segment)) {
        order->ended = true;
        merger_end(&order->merger);
        return false;
    }
    /* The files of a directory are taken in one after the other, so a round in one says nothing of the next. */
    const bool ends_round =
        segment.span.begin->type == RECORD_FINISHED_ROUND && !(order->recording->view.flags & PH_RECORDING_DIRECTORY);
    if (segment.kind == SEGMENT_RUN && !order->file_order) {
        merger_add(&order->merger, &segment);
    } else if (ends_round) {
        merger_end_round(&order->merger);
        order->round_marker = segment;
    } else {
        order->delivered = segment;
    }
    return order->delivered.span.block;
}

static bool can_admit_early(struct order *order)
{
    const enum supply supply =
        order->taken_from_preamble < order->preamble.count ? WOULD_WAIT : reach_segment(order, false);
    if (supply != HAS_SEGMENT)
        return supply == HAS_ENDED;
    const struct segment *segment = &order->batch->segments[order->taken_from_batch];
    return segment->kind != SEGMENT_OWN || segment->span.begin->type == RECORD_FINISHED_ROUND;
}

static inline __attribute__((always_inline)) bool merge_span(struct order *order, struct span *span, bool is_early)
{
    while (!merger_next(&order->merger, span)) {
        segment_release(&order->delivered);
        if (order->round_marker.span.block) {
            order->delivered = order->round_marker;
            order->round_marker = (struct segment){0};
        } else if (order->ended || (is_early && !can_admit_early(order))) {
            return false;
        } else if (!admit_segment(order)) {
            continue;
        }
        *span = order->delivered.span;
        break;
    }
    return true;
}

/* A cut may have taken only what was merged early. */
static bool next_early_span_is_intact(const struct order *order)
{
    return order->early_count &&
           order->early[(order->span_number + 1) % MOST_EARLY_SPANS].needed_size <= *order->intact_size;
}

bool order_next(struct order *order, struct span *span)
{
    if (UNLIKELY(atomic_load_explicit(order->intact_size, memory_order_relaxed) < order->needed_size) &&
        !next_early_span_is_intact(order))
        return false;
    if (UNLIKELY(order->current.span.block) && take_early_span(order)) {
        *span = order->current.span;
        return true;
    }
    order->span_number++;
    return merge_span(order, span, false);
}

uint64_t order_span_number(const struct order *order)
{
    return order->span_number;
}

bool order_look_ahead(struct order *order, const struct span *current, uint64_t number, size_t most_bytes,
                      struct span *span)
{
    if (!order->early)
        order->early = must_allocate(MOST_EARLY_SPANS, sizeof *order->early);
    struct early_span *early = &order->early[number % MOST_EARLY_SPANS];
    if (number > order->span_number + order->early_count) {
        if (order->early_count == MOST_EARLY_SPANS || order->early_bytes >= most_bytes || order->delivered.owns_payload)
            return false;
        if (!order->current.span.block)
            order->current = (struct early_span){
                {.block = block_share(current->block)}, order->merger.late_records, order->needed_size};
        if (!merge_span(order, &early->span, true))
            return false;
        block_share(early->span.block);
        early->late_records = order->merger.late_records;
        early->needed_size = order->needed_size;
        order->early_count++;
        order->early_bytes += size_of_span(&early->span);
    }
    *span = early->span;
    return true;
}

void order_before_metadata(struct order *order, void (*hook)(void *context), void *context)
{
    order->before_metadata = hook;
    order->metadata_context = context;
}

struct error *order_check_files(struct order *order)
{
    for (size_t at = 0; at < order->source.watches.count; at++)
        look_at_file(order, at, LOOK_CLOSELY);
    if (!order->changed)
        return NULL;
    const char *label = order->source.watches.count > 1 ? watch_path(order->changed) : order->recording->label;
    const char *deed = watch_deed(order->changed);
    const size_t needed_size = order->current.span.block ? order->current.needed_size : order->needed_size;
    if (order->is_open && !order->trace_info && order->source.watches.count == 1 && needed_size <= *order->intact_size)
        return error_damaged(
            "%s %s while it was being read.\nOnly whole records from before the cut were read. " CHANGED_FILE_CURE,
            label, deed);
    return error_failed("%s %s while it was being read, so what came from it cannot be trusted.\n" CHANGED_FILE_CURE,
                        label, deed);
}

struct error *order_take_error(struct order *order)
{
    struct error *error = order->error;
    order->error = NULL;
    const char *damage = order->source.damage;
    /* What came before a bad description is whole. */
    if (error && order->is_open)
        error->kind = ERROR_DAMAGED;
    const char *label = order->recording->label;
    if (!error && order->source.lacks_file)
        return error_damaged("%s lacks one of the files data.0, data.1 and so on.\n"
                             "The others were read. For a whole result, copy the whole folder.",
                             label);
    if (error || (!damage && !order->fault))
        return error;
    if (order->faulty_file)
        label = watch_path(order->source.watches.items[order->faulty_file]);
    if (!order->fault)
        return error_damaged("%s %s.\nAll its records, to offset %" PRIu64 ", were read.", label, damage,
                             order->source.streams.items[0].end_offset);
    return error_damaged("%s %s: at offset %" PRIu64 " %s.\nEvery whole record before that was read.", label,
                         damage ? damage : "is damaged", order->fault_offset, order->fault);
}

const struct layouts *order_layouts(const struct order *order)
{
    return &order->layouts;
}

const record_header *order_trace_info(const struct order *order)
{
    return order->trace_info;
}

uint64_t order_late_records(const struct order *order)
{
    return order->current.span.block ? order->current.late_records : order->merger.late_records;
}

void order_progress(const struct order *order, uint64_t *done, uint64_t *total)
{
    *done = order->batch->progress;
    *total = order->source.size;
}
