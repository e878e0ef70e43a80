/* A gzipped profile.proto, for `go tool pprof`, Go's PGO and the services that take that format. */
#include <libdeflate.h>

#include "toolkit/profile_output/pprof_tables.h"
#include "toolkit/profile_output/writers.h"

/* Each sample has a value for every event. */
enum { MOST_EVENTS = 1024 };

static uint64_t as_int64(uint64_t value)
{
    return value < INT64_MAX ? value : INT64_MAX;
}

/* Go's name for time on the CPU, so that its own profiles and ours can be pooled. */
static bool is_cpu_time(const struct event_total *event)
{
    return event->flags & LABEL_TIMED && !(event->flags & LABEL_MEASURE) && is_clock_name(event->text);
}

/* Profiles of the same events then have the same types, whichever event has more samples. */
static int compare_events(const void *left, const void *right)
{
    const struct event_total *a = left;
    const struct event_total *b = right;
    const int order = (is_wall_time(b) - is_wall_time(a)) ?: (is_cpu_time(b) - is_cpu_time(a));
    return order ?: strcmp(a->text, b->text);
}

static const char *type_of(const event_list *events, size_t at)
{
    return is_cpu_time(&events->items[at]) && !(at && is_cpu_time(&events->items[at - 1])) ? "cpu"
                                                                                           : events->items[at].text;
}

static void encode_value_type(struct encoder *encoder, unsigned field, const char *type, uint32_t flags)
{
    const char *unit = flags & LABEL_TIMED ? "nanoseconds" : flags & LABEL_BYTES ? "bytes" : "count";
    put_number(encoder->host, &encoder->outer, VALUE_TYPE_TYPE, text_index(encoder, type));
    put_number(encoder->host, &encoder->outer, VALUE_TYPE_UNIT, text_index(encoder, unit));
    put_part(encoder->host, &encoder->message, field, &encoder->outer);
}

static void encode_header(struct encoder *encoder, const event_list *events, enum weight weight)
{
    encode_value_type(encoder, PROFILE_SAMPLE_TYPE, "samples", 0);
    for (size_t at = 0; at < events->count; at++)
        encode_value_type(encoder, PROFILE_SAMPLE_TYPE, type_of(events, at), events->items[at].flags);
    put_number(encoder->host, &encoder->message, PROFILE_DURATION_NANOS, as_int64(encoder->profile->duration));
    if (events->count == 0)
        return;
    const struct event_total *first = &events->items[0];
    encode_value_type(encoder, PROFILE_PERIOD_TYPE, type_of(events, 0), first->flags);
    put_number(encoder->host, &encoder->message, PROFILE_PERIOD,
               first->samples ? as_int64(first->sampled_period / first->samples) : 0);
    put_number(encoder->host, &encoder->message, PROFILE_DEFAULT_SAMPLE_TYPE,
               text_index(encoder, weight == WEIGHT_SAMPLES ? "samples" : type_of(events, 0)));
}

static void put_label(struct encoder *encoder, ph_text *labels, const char *key, unsigned field, uint32_t value)
{
    put_number(encoder->host, &encoder->inner, LABEL_KEY, text_index(encoder, key));
    put_number(encoder->host, &encoder->inner, field, value);
    put_part(encoder->host, labels, SAMPLE_LABEL, &encoder->inner);
}

static void put_labels(struct encoder *encoder, ph_text *labels, const struct labels *of, enum weight weight)
{
    put_label(encoder, labels, "thread", LABEL_STR, string_index(encoder, of->comm));
    if (of->pid > 0)
        put_label(encoder, labels, "pid", LABEL_NUM, (uint32_t)of->pid);
    if (of->tid > 0)
        put_label(encoder, labels, "tid", LABEL_NUM, (uint32_t)of->tid);
    const char *state = of->flags & LABEL_ASLEEP ? "asleep" : of->flags & LABEL_PREEMPTED ? "preempted" : "running";
    if (weight == WEIGHT_WALL)
        put_label(encoder, labels, "state", LABEL_STR, text_index(encoder, state));
}

/* `samples` counts the first event alone, since unlike events must not be added. */
static void put_values(struct encoder *encoder, const event_list *events, const struct cost *cost, uint32_t event)
{
    put_varint(encoder->host, &encoder->inner, event == events->items[0].name ? as_int64(cost->samples) : 0);
    for (size_t at = 0; at < events->count; at++)
        put_varint(encoder->host, &encoder->inner, event == events->items[at].name ? as_int64(cost->period) : 0);
    put_part(encoder->host, &encoder->outer, SAMPLE_VALUE, &encoder->inner);
}

static void encode_samples(struct encoder *encoder, const event_list *events, enum weight weight)
{
    ph_host *host = encoder->host;
    const struct profile *profile = encoder->profile;
    PH_TABLE(ph_text) encoded_labels = {0};
    ph_text locations = {0};
    for (size_t at = 0; at < profile->costs.list.count; at++) {
        const struct cost *cost = &profile->costs.list.items[at];
        const struct labels *of = profile_labels(profile, cost->labels);
        if (at == 0 || cost->stack != cost[-1].stack) {
            locations.length = 0;
            put_location_ids(encoder, &locations, cost->stack);
        }
        ph_text *labels = PH_ROW(host, &encoded_labels, cost->labels);
        if (!labels->length)
            put_labels(encoder, labels, of, weight);
        put_bytes(host, &encoder->outer, SAMPLE_LOCATION_ID, locations.bytes, locations.length);
        put_values(encoder, events, cost, of->event);
        ph_text_write(host, &encoder->outer, labels->bytes, labels->length);
        put_part(host, &encoder->message, PROFILE_SAMPLE, &encoder->outer);
    }
}

static void write_gzipped(ph_host *host, const ph_text *text)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    if (!compressor)
        out_of_memory();
    const size_t room = libdeflate_gzip_compress_bound(compressor, text->length);
    AUTO_FREE void *packed = must_resize(NULL, room, 1);
    ph_write(host, packed, libdeflate_gzip_compress(compressor, text->bytes, text->length, packed, room));
    libdeflate_free_compressor(compressor);
}

struct error *write_pprof(const struct profile_view *view)
{
    const event_list *events = &view->events;
    if (events->count > MOST_EVENTS)
        return error_failed("%zu events have samples, and a pprof profile takes %d.\nChoose some with --event.",
                            events->count, MOST_EVENTS);
    if (events->count)
        qsort(events->items, events->count, sizeof *events->items, compare_events);
    struct encoder encoder = {.host = view->host, .profile = view->profile};
    encode_header(&encoder, events, view->weight);
    encode_mappings(&encoder);
    encode_samples(&encoder, events, view->weight);
    encode_tables(&encoder);
    write_gzipped(view->host, &encoder.message);
    return NULL;
}
