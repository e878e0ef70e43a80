/* What one user of the services knows of the recording's tracepoints. */
#ifndef PERFHOST_SERVICES_TRACED_H
#define PERFHOST_SERVICES_TRACED_H

#include "services/services.h"
#include "trace/text.h"
#include "trace/values.h"

struct traced_event {
    /* NULL until it is found. */
    const struct format *format;
    /* The handles of the format's fields, made when one is first asked for. */
    ph_trace_field *fields;
};

struct traced {
    /* By event id. */
    ARRAY(struct traced_event) events;
    text_buffer text;
    struct arena arena;
    /* Which record the scratch memory serves. */
    uint64_t scratch_offset;
    uint64_t scratch_time;
    struct scratch scratch;
};

/* `traced` may be NULL. */
void traced_free(struct traced *traced);
/* `event` must be valid. The result moves when a later event is first asked for. */
struct traced_event *traced_event(ph_host *host, ph_event_id event);

/* The scratch memory, in which all that was taken for this record is still valid. Only after traced_event. */
static inline struct scratch *traced_scratch(ph_host *host)
{
    struct traced *traced = services_of(host)->traced;
    const struct session *session = services_of(host)->session;
    const uint64_t time = session->current ? session->current->time : 0;
    if (traced->scratch_offset != session->offset || traced->scratch_time != time) {
        traced->scratch_offset = session->offset;
        traced->scratch_time = time;
        scratch_clear(&traced->scratch);
    }
    return &traced->scratch;
}

static inline struct payload payload_of(const ph_sample *sample, const struct format *format)
{
    return (struct payload){sample->raw, sample->raw_size, format->swapped};
}

#endif
