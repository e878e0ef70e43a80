/* A plugin's handler of calls, whichever kind they are. */
#ifndef PERFHOST_TOOLKIT_CALL_HANDLER_H
#define PERFHOST_TOOLKIT_CALL_HANDLER_H

#include "load/guard.h"
#include "toolkit/file/files.h"

struct call_handler {
    /* A copy, with all that it points to. `function` is NULL once it has unsubscribed. */
    ph_call_handler declared;
    /* For the call at hand. A parameter that is a pointer to an integer points into `integers`. */
    uint64_t values[PH_MAX_CALL_PARAMETERS];
    uint64_t integers[PH_MAX_CALL_PARAMETERS];
    /* For calls that spans pair: it is filled anew for each. */
    ph_call call;
};

static inline bool takes_text(const struct call_handler *handler, uint32_t parameter)
{
    return handler->declared.parameters[parameter].type == PH_TYPE_STRING;
}

static inline bool is_optional(const struct call_handler *handler, uint32_t parameter)
{
    return handler->declared.parameters[parameter].flags & PH_TRACE_OPTIONAL;
}

/* False when the call lacks what the handler cannot do without. */
static inline bool give_value(struct call_handler *handler, uint32_t parameter, bool is_known, uint64_t value)
{
    const uint32_t type = handler->declared.parameters[parameter].type;
    handler->integers[parameter] = value;
    handler->values[parameter] = !is_known ? 0
                                 : type == PH_TYPE_INT64_POINTER || type == PH_TYPE_UINT64_POINTER
                                     ? (uintptr_t)&handler->integers[parameter]
                                     : value;
    return is_known || is_optional(handler, parameter);
}

/* The refusal of a parameter that cannot hold text, or an integer of `size` bytes; or NULL. `size` is 0 for text. */
MUST_USE struct error *check_parameter(const struct toolkit *toolkit, const ph_trace_parameter *parameter,
                                       const char *owner, uint32_t size);

/* A call of no kind in particular, which has only begun. */
static inline ph_call blank_call(void)
{
    return (ph_call){sizeof(ph_call), .duration = PH_NO_VALUE, .stack = NO_ID, .file = &no_file, .target = &no_file};
}

/* `focus` has the call's task, or NO_TASK for that of the current sample, and the filters' verdict. */
static inline ph_status call_handler_call(struct call_handler *handler, struct pairing *pairing, ph_call *call,
                                          struct focus focus)
{
    struct toolkit *toolkit = pairing->toolkit;
    if (UNLIKELY(!handler->declared.function || *toolkit->fault || (!focus.kept && !toolkit->pairs)))
        return PH_CONTINUE;
    call->values = handler->values;
    const struct focus earlier = pairing_focus(pairing, focus);
    toolkit->thread_of_unfinished = call->thread;
    guard.callback = "for a call";
    const ph_status status = handler->declared.function(toolkit->state, call, toolkit->host);
    pairing_focus(pairing, earlier);
    if (LIKELY(status != PH_UNSUBSCRIBE))
        return status;
    handler->declared.function = NULL;
    return PH_CONTINUE;
}

/* For calls that spans pair. It begins one for the current sample, and the caller fills in the rest of the payload. */
struct paired_call {
    uint64_t key;
    int32_t pid;
    int32_t cpu;
};

struct span_entry *paired_call_begin(struct pairing *pairing, const struct call_handler *handler, struct spans *spans,
                                     uint32_t task, uint64_t span_key, uint64_t name_key);
/* `sample` ended the span, or is NULL. One without a beginning is that sample's, and gets `name_key`. */
ph_call *paired_call_of(struct pairing *pairing, struct call_handler *handler, struct span_entry *entry,
                        const ph_sample *sample, uint64_t name_key);
/* Whom a handler is called for, with that call. */
struct focus paired_call_focus(struct pairing *pairing, const struct span_entry *entry, const ph_sample *sample);

/* For a live run. `filter` is in the syntax of the kernel's filters, or NULL. */
void request_event(ph_host *host, const char *event, const char *filter, bool wants_stack);

#endif
