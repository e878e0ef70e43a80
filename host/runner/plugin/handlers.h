/* The typed handlers of one running plugin. */
#ifndef PERFHOST_PLUGIN_HANDLERS_H
#define PERFHOST_PLUGIN_HANDLERS_H

#include "load/guard.h"
#include "plugin/binding.h"
#include "plugin/instance.h"

struct handler {
    /* A copy, with all that it points to. */
    ph_trace_handler declared;
    /* The items of its list of events. */
    struct strings patterns;
    bool unsubscribed;
};

struct bound_handler {
    struct binding binding;
    struct handler *handler;
    const struct format *format;
    struct bound_handler *next;
};

struct handled_event {
    bool bound;
    /* In the order in which they were added. */
    struct bound_handler *handlers;
    /* The first, if there is no other and it still listens. */
    struct bound_handler *only;
};

struct handlers {
    ARRAY(struct handler *) added;
    /* By event id. */
    ARRAY(struct handled_event) events;
    struct arena arena;
};

extern const ph_trace_api trace_services;

/* Binds the instance's handlers to the recording's formats, before `begin`. `*any` tells whether it has one to call. */
MUST_USE struct error *handlers_bind(struct instance *instance, bool *any);
/* `handlers` may be NULL. */
void handlers_free(struct handlers *handlers);

ph_status handlers_call_each(struct instance *instance, const ph_sample *sample);
void handlers_unsubscribe(struct handlers *handlers, struct handler *handler);

static inline ph_status handler_call(struct instance *instance, struct bound_handler *bound, const ph_sample *sample)
{
    guard.callback = bound->format->name;
    const ph_status status = bound->binding.call(instance->state, sample, &instance->services.host, &bound->binding);
    if (LIKELY(status != PH_UNSUBSCRIBE))
        return status;
    handlers_unsubscribe(instance->handlers, bound->handler);
    return PH_CONTINUE;
}

/* Calls the handlers of the sample's event, under the plugin's guard. It deals with PH_UNSUBSCRIBE, and returns any
 * other answer. */
static inline ph_status handlers_call(struct instance *instance, const ph_sample *sample)
{
    const struct handlers *handlers = instance->handlers;
    struct bound_handler *only =
        sample->event < handlers->events.count ? handlers->events.items[sample->event].only : NULL;
    return LIKELY(only && sample->raw_size >= only->binding.needed_size && !instance->fault)
               ? handler_call(instance, only, sample)
               : handlers_call_each(instance, sample);
}

#endif
