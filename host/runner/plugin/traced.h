/* What one running plugin knows of the recording's tracepoints; shared by its typed handlers and trace services. */
#ifndef PERFHOST_PLUGIN_TRACED_H
#define PERFHOST_PLUGIN_TRACED_H

#include "plugin/handlers.h"
#include "trace/binding.h"
#include "trace/text.h"

struct handler {
    /* A copy, with all that it points to. */
    ph_trace_handler declared;
    bool unsubscribed;
};

struct bound_handler {
    struct binding binding;
    struct handler *handler;
    struct bound_handler *next;
};

struct traced_event {
    /* NULL until it is found. */
    const struct format *format;
    /* The handles of the format's fields, made when one is first asked for. */
    ph_trace_field *fields;
    bool bound;
    bool short_payload_noted;
    /* In the order in which they were added. */
    struct bound_handler *handlers;
};

struct handlers {
    ARRAY(struct handler *) added;
    /* By event id. */
    ARRAY(struct traced_event) events;
    text_buffer text;
    struct arena arena;
    /* Which record the scratch memory serves. */
    uint64_t scratch_offset;
    uint64_t scratch_time;
    struct scratch scratch;
};

/* Made on first use. */
struct handlers *handlers_of(struct instance *instance);
/* `event` must be valid. The result moves when a later event is first asked for. */
struct traced_event *traced_event(struct instance *instance, ph_event_id event);

ph_status handlers_add(ph_host *host, const ph_trace_handler *handler);

/* The scratch memory, in which all that was taken during this callback is still valid. */
static inline struct scratch *traced_scratch(struct instance *instance)
{
    struct handlers *handlers = instance->handlers;
    const struct session *session = instance->session;
    const uint64_t time = session->current ? session->current->time : 0;
    if (handlers->scratch_offset != session->offset || handlers->scratch_time != time) {
        handlers->scratch_offset = session->offset;
        handlers->scratch_time = time;
        scratch_clear(&handlers->scratch);
    }
    return &handlers->scratch;
}

static inline struct payload payload_of(const ph_sample *sample, const struct format *format)
{
    return (struct payload){sample->raw, sample->raw_size, format->swapped};
}

#endif
