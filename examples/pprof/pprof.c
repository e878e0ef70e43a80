/* A gzipped profile.proto, for `go tool pprof`, Go's PGO and the services that take that format. */
#include "encoder.h"
#include "gzip.h"

/* Each sample has a value for every event. */
enum { MOST_EVENTS = 1024 };

static ph_status on_configure(struct profiler *self, ph_host *host)
{
    return profiler_configure(self, host, DETAIL_THREADS | DETAIL_LINES);
}

static uint64_t as_int64(uint64_t value)
{
    return value < INT64_MAX ? value : INT64_MAX;
}

static void encode_value_type(struct encoder *encoder, unsigned field, const char *type, bool timed)
{
    put_number(encoder->host, &encoder->outer, VALUE_TYPE_TYPE, text_index(encoder, type));
    put_number(encoder->host, &encoder->outer, VALUE_TYPE_UNIT, text_index(encoder, timed ? "nanoseconds" : "count"));
    put_part(encoder->host, &encoder->message, field, &encoder->outer);
}

static void encode_header(struct encoder *encoder, const event_list *events, enum weight weight)
{
    encode_value_type(encoder, PROFILE_SAMPLE_TYPE, "samples", false);
    for (size_t at = 0; at < events->count; at++)
        encode_value_type(encoder, PROFILE_SAMPLE_TYPE, events->rows[at].text, events->rows[at].timed);
    put_number(encoder->host, &encoder->message, PROFILE_DURATION_NANOS, as_int64(encoder->profile->duration));
    if (events->count == 0)
        return;
    const struct event_total *main_event = &events->rows[0];
    encode_value_type(encoder, PROFILE_PERIOD_TYPE, main_event->text, main_event->timed);
    put_number(encoder->host, &encoder->message, PROFILE_PERIOD,
               main_event->samples ? as_int64(main_event->sampled_period / main_event->samples) : 0);
    put_number(encoder->host, &encoder->message, PROFILE_DEFAULT_SAMPLE_TYPE,
               text_index(encoder, weight == WEIGHT_SAMPLES ? "samples" : main_event->text));
}

static void put_label(struct encoder *encoder, ph_text *labels, const char *key, unsigned field, uint32_t value)
{
    put_number(encoder->host, &encoder->inner, LABEL_KEY, text_index(encoder, key));
    put_number(encoder->host, &encoder->inner, field, value);
    put_part(encoder->host, labels, SAMPLE_LABEL, &encoder->inner);
}

static void put_labels(struct encoder *encoder, ph_text *labels, const struct actor *actor, enum weight weight)
{
    put_label(encoder, labels, "thread", LABEL_STR, string_index(encoder, actor->comm));
    if (actor->pid > 0)
        put_label(encoder, labels, "pid", LABEL_NUM, (uint32_t)actor->pid);
    if (actor->tid > 0)
        put_label(encoder, labels, "tid", LABEL_NUM, (uint32_t)actor->tid);
    const char *state = actor->flags & ACTOR_ASLEEP      ? "asleep"
                        : actor->flags & ACTOR_PREEMPTED ? "preempted"
                                                         : "running";
    if (weight == WEIGHT_WALL)
        put_label(encoder, labels, "state", LABEL_STR, text_index(encoder, state));
}

/* `samples` counts the main event alone, since unlike events must not be added. */
static void put_values(struct encoder *encoder, const event_list *events, const struct cost *cost, uint32_t event)
{
    put_varint(encoder->host, &encoder->inner, event == events->rows[0].name ? as_int64(cost->samples) : 0);
    for (size_t at = 0; at < events->count; at++)
        put_varint(encoder->host, &encoder->inner, event == events->rows[at].name ? as_int64(cost->period) : 0);
    put_part(encoder->host, &encoder->outer, SAMPLE_VALUE, &encoder->inner);
}

static void encode_samples(struct encoder *encoder, const event_list *events, enum weight weight)
{
    ph_host *host = encoder->host;
    const struct profile *profile = encoder->profile;
    PH_TABLE(ph_text) labels_of_actor = {0};
    ph_text locations = {0};
    for (size_t at = 0; at < profile->costs.list.count; at++) {
        const struct cost *cost = &profile->costs.list.rows[at];
        const struct actor *actor = profile_actor(profile, cost->actor);
        if (at == 0 || cost->stack != cost[-1].stack) {
            locations.length = 0;
            put_location_ids(encoder, &locations, cost->stack);
        }
        ph_text *labels = PH_ROW(host, &labels_of_actor, cost->actor);
        if (!labels->length)
            put_labels(encoder, labels, actor, weight);
        put_bytes(host, &encoder->outer, SAMPLE_LOCATION_ID, locations.bytes, locations.length);
        put_values(encoder, events, cost, actor->event);
        ph_text_write(host, &encoder->outer, labels->bytes, labels->length);
        put_part(host, &encoder->message, PROFILE_SAMPLE, &encoder->outer);
    }
}

static ph_status on_end(struct profiler *self, ph_host *host)
{
    struct profile *profile = profiler_finish(self, host);
    profile_sort(host, profile);
    const event_list events = profile_events(host, profile);
    if (events.count > MOST_EVENTS)
        return ph_fail(host, "%zu events have samples, and a profile takes %d. Choose some with --event.", events.count,
                       MOST_EVENTS);
    struct encoder encoder = {.host = host, .profile = profile};
    encode_header(&encoder, &events, self->weight);
    encode_mappings(&encoder);
    encode_samples(&encoder, &events, self->weight);
    encode_tables(&encoder);
    return write_gzipped(host, &encoder.message);
}

PH_PLUGIN(struct profiler, .name = "pprof", .summary = "A gzipped pprof profile, for go tool pprof and Go's PGO",
          .flags = PH_PLUGIN_USES_SYMBOLS | PH_PLUGIN_BINARY_OUTPUT, PROFILER_SLOTS, .configure = on_configure,
          .end = on_end, .options = PH_OPTIONS(PROFILER_OPTIONS("period")));
