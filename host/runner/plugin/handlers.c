/* Typed handlers: taking their declarations, binding them to the recording's events, and calling them. */
#include "plugin/handlers.h"

#include <inttypes.h>

#include "filter/filter.h"
#include "plugin/event_patterns.h"
#include "services/traced.h"
#include "system/tracefs.h"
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
    for (size_t at = 0; at < handlers->added.count; at++)
        strings_free(&handlers->added.items[at]->patterns);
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
    if (!handler->event || !handler->function || (handler->parameter_count && !handler->parameters))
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

static bool is_optional(const struct handler *handler)
{
    return handler->declared.flags & PH_TRACE_OPTIONAL;
}

static void request_event(struct instance *instance, const char *event)
{
    string_list *events = &instance->requests.events;
    for (size_t at = 0; at < events->count; at++)
        if (strcmp(events->items[at], event) == 0)
            return;
    *ARRAY_PUSH(events) = arena_string(&instance->arena, event);
}

/* By name, since perf records an event once for each pattern that matches it. It would refuse to record at all if an
 * optional event were unknown to the kernel. */
static void request_events(struct instance *instance, const struct handler *handler)
{
    for (size_t at = 0; at < handler->patterns.by_id.count; at++) {
        AUTO_WORDS word_list names = {0};
        if (is_live(instance->settings))
            tracefs_expand(handler->patterns.by_id.items[at], "", &names);
        for (size_t name = 0; name < names.count; name++)
            request_event(instance, names.items[name]);
        if (!names.count && !is_optional(handler))
            request_event(instance, handler->patterns.by_id.items[at]);
    }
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
    struct strings patterns = {0};
    if (!event_patterns_parse(&patterns, handler->event)) {
        strings_free(&patterns);
        host_misuse(host, "gave add_handler a handler whose event is not spelled system:name: '%s'", handler->event);
        return PH_ERROR;
    }

    struct handlers *handlers = handlers_of(instance);
    ph_trace_parameter *parameters =
        arena_copy(&handlers->arena, handler->parameters, handler->parameter_count * sizeof *parameters);
    for (uint32_t at = 0; at < handler->parameter_count; at++)
        parameters[at].name = arena_string(&handlers->arena, parameters[at].name);
    struct handler *copy = ARENA_NEW(&handlers->arena, struct handler);
    memcpy(&copy->declared, handler, MIN(handler->size, sizeof *handler));
    copy->declared.event = arena_string(&handlers->arena, handler->event);
    copy->declared.parameters = parameters;
    copy->patterns = patterns;
    *ARRAY_PUSH(&handlers->added) = copy;
    request_events(instance, copy);
    return PH_CONTINUE;
}

const ph_trace_api trace_services = TRACE_SERVICES(add_handler);

static bool matches(const struct instance *instance, const char *pattern, const ph_event *event)
{
    return event->type == PH_EVENT_TYPE_TRACEPOINT &&
           event_pattern_matches(pattern, instance->session->tracing, event->config);
}

static bool handles(const struct instance *instance, const struct handler *handler, const ph_event *event)
{
    for (size_t at = 0; at < handler->patterns.by_id.count; at++)
        if (matches(instance, handler->patterns.by_id.items[at], event))
            return true;
    return false;
}

static struct error *bind_handler(struct instance *instance, struct handler *handler, const ph_event *event,
                                  struct bound_handler *bound)
{
    if (handler->declared.parameter_count && !(event->fields & PH_FIELD_RAW))
        return error_failed("%s needs the fields of %s, which were not recorded.\nRecord with: perf record -R",
                            instance->name, tracing_event_name(instance->session->tracing, event->config));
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

static bool running_kernel_has(const char *pattern)
{
    AUTO_WORDS word_list names = {0};
    tracefs_expand(pattern, "", &names);
    return names.count > 0;
}

/* As `perf record -e` takes them. If this machine can record `wanted`, the optional events that it lacks are left out,
 * for perf would refuse them. The caller frees it. */
static char *events_to_record(const struct handlers *handlers, const char *wanted)
{
    const bool is_for_here = running_kernel_has(wanted);
    struct strings patterns = {0};
    for (size_t at = 0; at < handlers->added.count; at++) {
        const struct handler *handler = handlers->added.items[at];
        for (size_t item = 0; item < handler->patterns.by_id.count; item++)
            if (!is_optional(handler) || !is_for_here || running_kernel_has(handler->patterns.by_id.items[item]))
                strings_intern(&patterns, handler->patterns.by_id.items[item]);
    }
    char *list = event_patterns_for_perf(&patterns);
    strings_free(&patterns);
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
    AUTO_FREE char *handled = events_to_record(instance->handlers, wanted);
    return error_failed("%s needs the event %s, which %s does not have. It has%s.\nRecord with: perf record -e %s",
                        instance->name, wanted, recording->label, events, handled);
}

/* Each item of a required handler needs an event that --event keeps. */
static struct error *check_required(struct instance *instance, const char *pattern)
{
    const struct recording *recording = instance->session->recording;
    const ph_event *left_out = NULL;
    for (size_t at = 0; at < recording->events.count; at++) {
        const ph_event *event = &recording->events.items[at]->view;
        if (!matches(instance, pattern, event))
            continue;
        if (filter_keeps_event(instance->session->filter, event->id))
            return NULL;
        left_out = left_out ?: event;
    }
    return left_out ? toolkit_check_event_is_kept(&instance->toolkit, left_out) : missing_event(instance, pattern);
}

struct error *handlers_bind(struct instance *instance, bool *any)
{
    const struct recording *recording = instance->session->recording;
    struct handlers *handlers = instance->handlers;
    *any = false;
    if (!handlers)
        return NULL;
    for (size_t at = 0; at < handlers->added.count; at++) {
        const struct handler *handler = handlers->added.items[at];
        for (size_t item = 0; !is_optional(handler) && item < handler->patterns.by_id.count; item++)
            TRY(check_required(instance, handler->patterns.by_id.items[item]));
    }
    /* A pipe can bring an event later. */
    *any = recording->view.flags & PH_RECORDING_PIPE;
    for (ph_event_id event = 0; event < recording->events.count; event++) {
        TRY(bind_event(instance, event));
        *any |= handlers->events.items[event].handlers != NULL;
    }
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
            toolkit_note_short_payload(&instance->toolkit, bound->format->name);
            continue;
        }
        const ph_status status = handler_call(instance, bound, sample);
        if (status != PH_CONTINUE)
            return status;
    }
    return PH_CONTINUE;
}
