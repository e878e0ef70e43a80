/* A gzipped profile.proto, for `go tool pprof`, Go's PGO and the services that take that format. */
#include <libdeflate.h>

#include "formats/formats.h"
#include "formats/pprof_tables.h"

/* Each sample has a value for every event. */
enum { MOST_EVENTS = 1024 };

static uint64_t as_int64(uint64_t value)
{
    return value < INT64_MAX ? value : INT64_MAX;
}

typedef PH_TABLE(ph_profile_event) event_list;

/* Go's name for time on the CPU, so that its own profiles and ours can be pooled. */
static bool is_cpu_time(const ph_profile_event *event)
{
    return event->flags & PH_PROFILE_EVENT_CPU_TIME;
}

static bool is_wall_time(const ph_profile_event *event)
{
    return event->flags & PH_PROFILE_EVENT_WALL_TIME;
}

/* Profiles of the same events then have the same types, whichever event has more samples. The strings are sorted. */
static int compare_events(const void *left, const void *right)
{
    const ph_profile_event *a = left;
    const ph_profile_event *b = right;
    const int order = (is_wall_time(b) - is_wall_time(a)) ?: (is_cpu_time(b) - is_cpu_time(a));
    return order ?: (a->name > b->name) - (a->name < b->name);
}

static const char *type_of(const struct encoder *encoder, const event_list *events, size_t at)
{
    const bool is_first_cpu_time = is_cpu_time(&events->rows[at]) && !(at && is_cpu_time(&events->rows[at - 1]));
    return is_first_cpu_time ? "cpu" : encoder->tables->strings[events->rows[at].name];
}

static void encode_value_type(struct encoder *encoder, unsigned field, const char *type, uint32_t unit)
{
    const char *unit_name = unit == PH_UNIT_NANOSECONDS ? "nanoseconds" : unit == PH_UNIT_BYTES ? "bytes" : "count";
    put_number(encoder->host, &encoder->outer, VALUE_TYPE_TYPE, text_index(encoder, type));
    put_number(encoder->host, &encoder->outer, VALUE_TYPE_UNIT, text_index(encoder, unit_name));
    put_part(encoder->host, &encoder->message, field, &encoder->outer);
}

static void encode_header(struct encoder *encoder, const event_list *events)
{
    encode_value_type(encoder, PROFILE_SAMPLE_TYPE, "samples", PH_UNIT_NONE);
    for (size_t at = 0; at < events->count; at++)
        encode_value_type(encoder, PROFILE_SAMPLE_TYPE, type_of(encoder, events, at), events->rows[at].unit);
    put_number(encoder->host, &encoder->message, PROFILE_DURATION_NANOS, as_int64(encoder->tables->duration));
    if (events->count == 0)
        return;
    const ph_profile_event *first = &events->rows[0];
    encode_value_type(encoder, PROFILE_PERIOD_TYPE, type_of(encoder, events, 0), first->unit);
    put_number(encoder->host, &encoder->message, PROFILE_PERIOD,
               first->samples ? as_int64(first->sampled_period / first->samples) : 0);
    put_number(encoder->host, &encoder->message, PROFILE_DEFAULT_SAMPLE_TYPE,
               text_index(encoder, encoder->tables->flags & PH_PROFILE_COUNTS_SAMPLES ? "samples"
                                                                                      : type_of(encoder, events, 0)));
}

static void put_label(struct encoder *encoder, ph_text *labels, const char *key, unsigned field, uint32_t value)
{
    put_number(encoder->host, &encoder->inner, LABEL_KEY, text_index(encoder, key));
    put_number(encoder->host, &encoder->inner, field, value);
    put_part(encoder->host, labels, SAMPLE_LABEL, &encoder->inner);
}

static void put_labels(struct encoder *encoder, ph_text *labels, const ph_profile_labels *of)
{
    put_label(encoder, labels, "thread", LABEL_STR, string_index(encoder, of->comm));
    if (of->pid > 0)
        put_label(encoder, labels, "pid", LABEL_NUM, (uint32_t)of->pid);
    if (of->tid > 0)
        put_label(encoder, labels, "tid", LABEL_NUM, (uint32_t)of->tid);
    const char *state = of->flags & PH_STACK_PREEMPTED ? "preempted"
                        : of->flags & PH_STACK_OFF_CPU ? "asleep"
                                                       : "running";
    if (encoder->tables->flags & PH_PROFILE_WALL_TIME)
        put_label(encoder, labels, "state", LABEL_STR, text_index(encoder, state));
}

/* `samples` counts the first event alone, since unlike events must not be added. */
static void put_values(struct encoder *encoder, const event_list *events, const ph_profile_cost *cost, uint32_t event)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a profile with a cost has an event.
    put_varint(encoder->host, &encoder->inner, event == events->rows[0].name ? as_int64(cost->samples) : 0);
    for (size_t at = 0; at < events->count; at++)
        put_varint(encoder->host, &encoder->inner, event == events->rows[at].name ? as_int64(cost->period) : 0);
    put_part(encoder->host, &encoder->outer, SAMPLE_VALUE, &encoder->inner);
}

static void encode_samples(struct encoder *encoder, const event_list *events)
{
    ph_host *host = encoder->host;
    const ph_profile_tables *tables = encoder->tables;
    PH_TABLE(ph_text) encoded_labels = {0};
    ph_text locations = {0};
    for (uint32_t at = 0; at < tables->cost_count; at++) {
        const ph_profile_cost *cost = ph_tables_cost(tables, at);
        const ph_profile_labels *of = ph_tables_labels(tables, cost->labels);
        if (at == 0 || cost->stack != ph_tables_cost(tables, at - 1)->stack) {
            locations.length = 0;
            put_location_ids(encoder, &locations, cost->stack);
        }
        ph_text *labels = PH_ROW(host, &encoded_labels, cost->labels);
        if (!labels->length)
            put_labels(encoder, labels, of);
        put_bytes(host, &encoder->outer, SAMPLE_LOCATION_ID, locations.bytes, locations.length);
        put_values(encoder, events, cost, of->event);
        ph_text_write(host, &encoder->outer, labels->bytes, labels->length);
        put_part(host, &encoder->message, PROFILE_SAMPLE, &encoder->outer);
    }
}

static const char *write_gzipped(ph_host *host, const ph_text *text)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    if (!compressor)
        return "there is no memory left to compress the profile.";
    const size_t room = libdeflate_gzip_compress_bound(compressor, text->length);
    void *packed = host->resize(host, NULL, room);
    ph_write(host, packed, libdeflate_gzip_compress(compressor, text->bytes, text->length, packed, room));
    host->resize(host, packed, 0);
    libdeflate_free_compressor(compressor);
    return NULL;
}

const char *write_pprof(ph_host *host)
{
    const ph_profile_tables *tables = ph_profile_read_tables(host, FOR_WRITING | PH_TABLES_JOIN_STEPS, 0);
    if (tables->event_count > MOST_EVENTS) {
        ph_text failure = {0};
        ph_text_printf(host, &failure,
                       "%" PRIu32 " events have samples, and a pprof profile takes %d.\nChoose some with --event.",
                       tables->event_count, MOST_EVENTS);
        return ph_text_string(host, &failure);
    }
    event_list events = {0};
    for (uint32_t at = 0; at < tables->event_count; at++)
        *PH_APPEND(host, &events) = *ph_tables_event(tables, at);
    if (events.count)
        qsort(events.rows, events.count, sizeof *events.rows, compare_events);
    struct encoder encoder = {.host = host, .tables = tables};
    encode_header(&encoder, &events);
    encode_mappings(&encoder);
    encode_samples(&encoder, &events);
    encode_tables(&encoder);
    return write_gzipped(host, &encoder.message);
}
