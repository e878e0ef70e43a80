/* Typed handlers: taking their declarations, binding them to the recording's events, and calling them. */
#include "plugin/handlers.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "filter/filter.h"
#include "gaps/wording.h"
#include "services/traced.h"
#include "system/messages.h"
#include "toolkit/span/pairing.h"
#include "trace/tracing.h"

enum { MOST_EVENTS_LISTED = 8 };

static struct handlers *handlers_of(struct instance *instance)
{
    if (UNLIKELY(!instance->handlers))
        instance->handlers = NEW(struct handlers);
    return instance->handlers;
}

void handlers_free(struct handlers *handlers)
{
    if (!handlers)
        return;
    arena_free(&handlers->arena);
    free(handlers->added.items);
    free(handlers->events.items);
    free(handlers);
}

/* What is wrong with a declaration, or NULL. */
static const char *flaw_of(const ph_trace_handler *handler)
{
    if (!PH_HAS(handler, reserved))
        return "whose size is not set";
    if (!handler->event || !strchr(handler->event, ':'))
        return "whose event is not spelled system:name";
    if (!handler->function || (handler->parameter_count && !handler->parameters))
        return "with a NULL in it";
    if (handler->parameter_count > MAX_HANDLER_PARAMETERS)
        return "with more than 128 parameters";
    for (uint32_t at = 0; at < handler->parameter_count; at++)
        if (!handler->parameters[at].name || !handler->parameters[at].type)
            return "with a parameter that lacks a name or a PH_TYPE_";
    return NULL;
}

static bool check_known(ph_host *host, const ph_trace_handler *handler)
{
    host_check_flags(host, handler->flags, PH_TRACE_OPTIONAL, "add_handler");
    for (uint32_t at = 0; at < handler->parameter_count; at++) {
        const ph_trace_parameter *parameter = &handler->parameters[at];
        if (!trace_type_name(parameter->type))
            host_refuse_unknown(host, "takes the field %s of %s as the type %" PRIu32, parameter->name, handler->event,
                                parameter->type);
        if (parameter->flags & ~PH_TRACE_OPTIONAL)
            host_refuse_unknown(host, "takes the field %s of %s with the flag 0x%" PRIx32, parameter->name,
                                handler->event, parameter->flags & ~PH_TRACE_OPTIONAL);
    }
    return !instance_of(host)->fault;
}

static bool running_kernel_has(const char *event)
{
    const int system_length = (int)strcspn(event, ":");
    char path[PATH_MAX];
    for (int in_debugfs = 0; in_debugfs < 2; in_debugfs++) {
        snprintf(path, sizeof path, "/sys/kernel/%stracing/events/%.*s/%s/id", in_debugfs ? "debug/" : "",
                 system_length, event, event + system_length + 1);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

/* perf would refuse to record at all if an optional event were unknown to the kernel. */
static void request_event(struct instance *instance, const ph_trace_handler *handler)
{
    string_list *events = &instance->requests.events;
    for (size_t at = 0; at < events->count; at++)
        if (strcmp(events->items[at], handler->event) == 0)
            return;
    if (!(handler->flags & PH_TRACE_OPTIONAL) || (is_live(instance->settings) && running_kernel_has(handler->event)))
        *ARRAY_PUSH(events) = arena_string(&instance->arena, handler->event);
}

static ph_status add_handler(ph_host *host, const ph_trace_handler *handler)
{
    struct instance *instance = instance_of(host);
    if (!instance_check_configuring(instance, "add_handler") || !host_check_pointer(host, handler, "add_handler"))
        return PH_ERROR;
    const char *flaw = flaw_of(handler);
    if (flaw) {
        host_misuse(host, "gave add_handler a handler %s", flaw);
        return PH_ERROR;
    }
    if (!check_known(host, handler))
        return PH_ERROR;

    struct handlers *handlers = handlers_of(instance);
    ph_trace_parameter *parameters =
        arena_copy(&handlers->arena, handler->parameters, handler->parameter_count * sizeof *parameters);
    for (uint32_t at = 0; at < handler->parameter_count; at++)
        parameters[at].name = arena_string(&handlers->arena, parameters[at].name);
    struct handler *copy = ARENA_NEW(&handlers->arena, struct handler);
    memcpy(&copy->declared, handler, MIN(handler->size, sizeof *handler));
    copy->declared.event = arena_string(&handlers->arena, handler->event);
    copy->declared.parameters = parameters;
    *ARRAY_PUSH(&handlers->added) = copy;
    request_event(instance, &copy->declared);
    return PH_CONTINUE;
}

const ph_trace_api trace_services = TRACE_SERVICES(add_handler);

/* By the format's name, as the event's own may have a modifier or be the user's choice. */
static bool handles(struct instance *instance, const struct handler *handler, const ph_event *event)
{
    const char *name =
        event->type == PH_EVENT_TYPE_TRACEPOINT ? tracing_event_name(instance->session->tracing, event->config) : NULL;
    return name && strcmp(name, handler->declared.event) == 0;
}

static struct error *check_event_is_kept(const struct instance *instance, const ph_event *event)
{
    if (filter_keeps_event(instance->session->filter, event->id))
        return NULL;
    return error_usage("%s needs the event %s, which --event leaves out.\nAdd it to --event, or run %s by itself.",
                       instance->name, event->name, instance->name);
}

static struct error *bind_handler(struct instance *instance, struct handler *handler, const ph_event *event,
                                  struct bound_handler *bound)
{
    if (handler->declared.parameter_count && !(event->fields & PH_FIELD_RAW))
        return error_failed("%s needs the fields of %s, which were not recorded.\nRecord with: perf record -R",
                            instance->name, handler->declared.event);
    if (!(handler->declared.flags & PH_TRACE_OPTIONAL))
        TRY(check_event_is_kept(instance, event));
    if (instance->toolkit.pairs)
        TRY(pairing_check_event(&instance->toolkit, event));
    bound->handler = handler;
    bound->format = traced_event(&instance->services.host, event->id)->format;
    struct error *misfit = binding_make(&bound->binding, &handler->declared, bound->format, &instance->handlers->arena);
    struct error *error = misfit ? error_failed("%s %s", instance->name, misfit->message) : NULL;
    error_free(misfit);
    return error;
}

static struct error *bind_event(struct instance *instance, ph_event_id id)
{
    struct handlers *handlers = instance->handlers;
    const ph_event *event = &instance->session->recording->events.items[id]->view;
    struct handled_event *handled = ARRAY_REACH(&handlers->events, id);
    handled->bound = true;
    struct bound_handler **link = &handled->handlers;
    for (size_t at = 0; at < handlers->added.count; at++) {
        if (!handles(instance, handlers->added.items[at], event))
            continue;
        struct bound_handler *bound = ARENA_NEW(&handlers->arena, struct bound_handler);
        TRY(bind_handler(instance, handlers->added.items[at], event, bound));
        *link = bound;
        link = &bound->next;
    }
    if (handled->handlers && !handled->handlers->next && !handled->handlers->handler->unsubscribed)
        handled->only = handled->handlers;
    return NULL;
}

/* As `perf record -e` takes them. The caller frees it. */
static char *handled_events(const struct handlers *handlers)
{
    struct strings seen = {0};
    char *list = NULL;
    for (size_t at = 0; at < handlers->added.count; at++) {
        const char *event = handlers->added.items[at]->declared.event;
        const size_t count = seen.by_id.count;
        if (strings_intern(&seen, event) == count)
            append_format(&list, "%s%s", count ? "," : "", event);
    }
    strings_free(&seen);
    return list;
}

static struct error *missing_event(struct instance *instance, const char *wanted)
{
    const struct recording *recording = instance->session->recording;
    AUTO_FREE char *events = must_copy(recording->events.count ? "" : " no events");
    for (size_t at = 0; at < recording->events.count; at++) {
        const ph_event *event = &recording->events.items[at]->view;
        if (event->type == PH_EVENT_TYPE_TRACEPOINT && !tracing_event_name(instance->session->tracing, event->config))
            return error_failed("%s needs the format of %s, but the tracing data of %s is missing or damaged.\n"
                                "Record again, and let perf record end by itself or by Ctrl-C.",
                                instance->name, wanted, recording->label);
        if (at <= MOST_EVENTS_LISTED)
            append_format(&events, "%s %s", at ? "," : "", at < MOST_EVENTS_LISTED ? event->name : "...");
    }
    AUTO_FREE char *handled = handled_events(instance->handlers);
    return error_failed("%s needs the event %s, which %s does not have. It has%s.\nRecord with: perf record -e %s",
                        instance->name, wanted, recording->label, events, handled);
}

static bool has_event_for(struct instance *instance, const struct handler *handler)
{
    const struct recording *recording = instance->session->recording;
    for (size_t at = 0; at < recording->events.count; at++)
        if (handles(instance, handler, &recording->events.items[at]->view))
            return true;
    return false;
}

struct error *handlers_bind(struct instance *instance, bool *any)
{
    const struct recording *recording = instance->session->recording;
    struct handlers *handlers = instance->handlers;
    *any = false;
    for (size_t at = 0; handlers && at < handlers->added.count; at++) {
        const struct handler *handler = handlers->added.items[at];
        const bool has_event = has_event_for(instance, handler);
        if (!has_event && !(handler->declared.flags & PH_TRACE_OPTIONAL))
            return missing_event(instance, handler->declared.event);
        /* A pipe can bring the event later. */
        *any |= has_event || recording->view.flags & PH_RECORDING_PIPE;
    }
    for (ph_event_id event = 0; *any && event < recording->events.count; event++)
        TRY(bind_event(instance, event));
    return NULL;
}

static bool bind_late(struct instance *instance, ph_event_id event)
{
    struct error *error = bind_event(instance, event);
    if (instance->fault)
        error_free(error);
    else
        instance->fault = error;
    return !instance->fault;
}

static void note_short_payload(struct instance *instance, struct handled_event *handled, const struct format *format)
{
    if (handled->short_payload_noted)
        return;
    handled->short_payload_noted = true;
    struct gaps *gaps = &instance->toolkit.gaps;
    const struct gap gap = {GAP_SHORT_PAYLOAD, instance->name, format->name, instance->session->recording->label};
    AUTO_FREE char *line = gap_line(gaps, gaps_add(gaps, &gap));
    note("%s", line);
}

void handlers_unsubscribe(struct handlers *handlers, struct handler *handler)
{
    handler->unsubscribed = true;
    for (size_t at = 0; at < handlers->events.count; at++)
        if (handlers->events.items[at].only && handlers->events.items[at].only->handler == handler)
            handlers->events.items[at].only = NULL;
}

ph_status handlers_call_each(struct instance *instance, const ph_sample *sample)
{
    struct handlers *handlers = instance->handlers;
    const ph_event_id event = sample->event;
    if (UNLIKELY(event >= handlers->events.count || !handlers->events.items[event].bound) &&
        !bind_late(instance, event))
        return PH_ERROR;

    for (struct bound_handler *bound = handlers->events.items[event].handlers; bound && !instance->fault;
         bound = bound->next) {
        if (UNLIKELY(bound->handler->unsubscribed))
            continue;
        if (UNLIKELY(sample->raw_size < bound->binding.needed_size)) {
            note_short_payload(instance, &handlers->events.items[event], bound->format);
            continue;
        }
        const ph_status status = handler_call(instance, bound, sample);
        if (status != PH_CONTINUE)
            return status;
    }
    return PH_CONTINUE;
}
