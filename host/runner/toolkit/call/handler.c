#include "toolkit/call/handler.h"

#include "trace/format.h"

struct error *check_parameter(const struct toolkit *toolkit, const ph_trace_parameter *parameter, const char *owner,
                              uint32_t size)
{
    const bool is_text = parameter->type == PH_TYPE_STRING;
    if (is_text ? !size : size && (integer_type_size(parameter->type) ?: sizeof(uint64_t)) >= size)
        return NULL;
    if (!size)
        return error_failed(
            "%s takes %s of %s as a number, and it is text.\nTake it as const char *, or &Text in Rust.",
            toolkit_plugin_name(toolkit), parameter->name, owner);
    return error_failed("%s takes %s of %s as %s.\nTake it as an integer of %" PRIu32 " bits.",
                        toolkit_plugin_name(toolkit), parameter->name, owner,
                        is_text ? "text, and it is a number" : "a type that cannot hold it", 8 * size);
}

static void attribute(struct pairing *pairing, struct span_entry *entry, const ph_sample *sample, uint64_t name_key)
{
    entry->view.thread = sample->thread;
    entry->view.comm = sample->comm;
    entry->view.tid = sample->tid;
    entry->view.stack = PH_UNKNOWN;
    entry->kept = pairing->kept;
    *(struct paired_call *)entry->view.payload = (struct paired_call){name_key, sample->pid, sample->cpu};
}

struct span_entry *paired_call_begin(struct pairing *pairing, const struct call_handler *handler, struct spans *spans,
                                     uint32_t task, uint64_t span_key, uint64_t name_key)
{
    ph_host *host = pairing->toolkit->host;
    const ph_sample *sample = pairing->toolkit->session->current;
    struct span_entry *entry =
        spans_begin_only(spans, task, span_key, time_of(sample)) ?: spans_begin(spans, task, span_key, time_of(sample));
    attribute(pairing, entry, sample, name_key);
    if (handler->declared.flags & PH_CALLS_STACK && entry->kept)
        entry->view.stack = host->sample_stack(host, sample);
    return entry;
}

ph_call *paired_call_of(struct pairing *pairing, struct call_handler *handler, struct span_entry *entry,
                        const ph_sample *sample, uint64_t name_key)
{
    const ph_span *span = &entry->view;
    if (span->status == PH_SPAN_NO_BEGINNING)
        attribute(pairing, entry, sample, name_key);
    const struct paired_call *begun = span->payload;
    ph_call *call = &handler->call;
    call->flags = 0;
    call->result = 0;
    call->status = (uint16_t)span->status;
    call->name = text_of_key(pairing->toolkit, begun->key);
    call->key = begun->key;
    call->begin = span->begin;
    call->end = span->end;
    call->duration = span->status == PH_SPAN_PAIRED ? span->duration : PH_NO_VALUE;
    call->thread = span->thread;
    call->comm = span->comm;
    call->pid = begun->pid;
    call->tid = span->tid;
    call->cpu = begun->cpu;
    call->stack = handler->declared.flags & PH_CALLS_STACK ? span->stack : NO_ID;
    call->sample = sample;
    return call;
}

struct focus paired_call_focus(struct pairing *pairing, const struct span_entry *entry, const ph_sample *sample)
{
    const bool is_current = sample && sample->thread == entry->view.thread;
    return (struct focus){is_current ? NO_TASK : pairing_task_of_thread(pairing, entry->view.thread), entry->kept};
}

void request_event(ph_host *host, const char *event, const char *filter, bool wants_stack)
{
    const bool is_plain = !strchr(event, '/') && strchr(event, ':') && strchr(event, ':') == strrchr(event, ':');
    AUTO_FREE char *spelled = must_format("%s%s", event, is_plain && !wants_stack ? "/call-graph=no/" : "");
    if (filter)
        append_format(&spelled, PH_EVENT_FILTER_MARK "%s", filter);
    host->request(host, PH_REQUEST_EVENT, spelled);
}
