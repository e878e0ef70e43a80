/* The tracepoint services: fields by handle, and the text that perf prints. */
#include "services/traced.h"
#include "trace/print.h"
#include "trace/tracing.h"

static const ph_trace_field no_field = {sizeof no_field, .name = "", .declaration = ""};
static const ph_trace_array no_array = {sizeof no_array, .elements = &no_array, .element_size = 1};

void traced_free(struct traced *traced)
{
    if (!traced)
        return;
    scratch_clear(&traced->scratch);
    arena_free(&traced->arena);
    free(traced->events.items);
    free(traced->text.items);
    free(traced);
}

struct traced_event *traced_event(ph_host *host, ph_event_id event)
{
    struct services *services = services_of(host);
    if (UNLIKELY(!services->traced))
        services->traced = NEW(struct traced);
    struct traced_event *traced = ARRAY_REACH(&services->traced->events, event);
    if (!traced->format) {
        const ph_event *view = &services->session->recording->events.items[event]->view;
        if (view->type == PH_EVENT_TYPE_TRACEPOINT)
            traced->format = tracing_format(services->session->tracing, view->config);
    }
    return traced;
}

/* NULL for a bad id, and for an event without a format. */
static struct traced_event *with_format(ph_host *host, ph_event_id event, const char *service)
{
    if (!host_check_id(host, event, services_of(host)->session->recording->events.count, service))
        return NULL;
    struct traced_event *traced = traced_event(host, event);
    return traced->format ? traced : NULL;
}

static const ph_trace_field *handle_of(ph_host *host, ph_event_id event, uint32_t index)
{
    struct traced_event *traced = traced_event(host, event);
    const struct format *format = traced->format;
    if (traced->fields)
        return &traced->fields[index];
    traced->fields = arena_allocate(&services_of(host)->traced->arena, format->field_count * sizeof *traced->fields);
    for (uint32_t at = 0; at < format->field_count; at++) {
        const struct field *field = &format->fields[at];
        traced->fields[at] = (ph_trace_field){sizeof(ph_trace_field), event,       field->name,
                                              field->declaration,     field->type, field->is_common};
    }
    return &traced->fields[index];
}

uint32_t trace_field_count(ph_host *host, ph_event_id event)
{
    const struct traced_event *traced = with_format(host, event, "field_count");
    return traced ? traced->format->field_count : 0;
}

const ph_trace_field *trace_field_at(ph_host *host, ph_event_id event, uint32_t index)
{
    const struct traced_event *traced = with_format(host, event, "field_at");
    if (!host_check_id(host, index, traced ? traced->format->field_count : 0, "field_at"))
        return &no_field;
    return handle_of(host, event, index);
}

const ph_trace_field *trace_find_field(ph_host *host, ph_event_id event, const char *name)
{
    const struct traced_event *traced = with_format(host, event, "find_field");
    if (!host_check_pointer(host, name, "find_field") || !traced)
        return NULL;
    const struct field *field = format_find_field(traced->format, name);
    return field ? handle_of(host, event, (uint32_t)(field - traced->format->fields)) : NULL;
}

/* NULL, with the misuse reported, for anything but a handle from this host. */
static const struct field *field_behind(ph_host *host, const ph_trace_field *handle, const char *service)
{
    if (!host_check_pointer(host, handle, service))
        return NULL;
    const struct traced *all = services_of(host)->traced;
    const struct traced_event *traced =
        all && handle->event < all->events.count ? &all->events.items[handle->event] : NULL;
    if (traced && traced->fields) {
        const uintptr_t index = ((uintptr_t)handle - (uintptr_t)traced->fields) / sizeof *handle;
        if (index < traced->format->field_count)
            return &traced->format->fields[index];
    }
    host_misuse(host, "passed %s a field that did not come from field_at or find_field", service);
    return NULL;
}

/* The field behind a handle, with the sample's payload. NULL, with the misuse reported, unless they belong together. */
static const struct field *field_in(ph_host *host, const ph_trace_field *handle, const ph_sample *sample,
                                    const char *service, struct payload *payload)
{
    const struct field *field = field_behind(host, handle, service);
    if (!field || !host_check_sample(host, sample, service))
        return NULL;
    const struct format *format = services_of(host)->traced->events.items[handle->event].format;
    *payload = payload_of(sample, format);
    if (sample->event == handle->event)
        return field;
    const struct traced_event *other = with_format(host, sample->event, service);
    if (other && other->format == format)
        return field;
    host_misuse(host, "passed %s the field %s of %s with a sample of another event", service, field->name,
                format->name);
    return NULL;
}

static void wrong_type(ph_host *host, const struct field *field, const char *service)
{
    host_misuse(host, "passed %s the field %s, which is a %s. Look at its type first", service, field->name,
                field->declaration);
}

uint64_t trace_read_integer(ph_host *host, const ph_trace_field *handle, const ph_sample *sample)
{
    struct payload payload;
    const struct field *field = field_in(host, handle, sample, "read_integer", &payload);
    if (field && field->type <= PH_TYPE_UINT64)
        return payload_integer(&payload, field);
    if (field)
        wrong_type(host, field, "read_integer");
    return 0;
}

const char *trace_read_string(ph_host *host, const ph_trace_field *handle, const ph_sample *sample)
{
    struct payload payload;
    const struct field *field = field_in(host, handle, sample, "read_string", &payload);
    if (field && field_can_be_string(field))
        return field_string(field, &payload, traced_scratch(host));
    if (field)
        wrong_type(host, field, "read_string");
    return "";
}

const ph_trace_array *trace_read_array(ph_host *host, const ph_trace_field *handle, const ph_sample *sample)
{
    struct payload payload;
    const struct field *field = field_in(host, handle, sample, "read_array", &payload);
    return field ? field_array(field, &payload, traced_scratch(host)) : &no_array;
}

static const char *kernel_function(void *context, uint64_t address, uint64_t *offset)
{
    struct session *session = context;
    const struct mapping *mapping = space_find(&session->machine->kernel, address);
    struct symbol_match match;
    if (!mapping || !symbolizer_find(session->symbolizer, mapping->module, address + mapping->bias, &match))
        return NULL;
    *offset = address + mapping->bias - match.start;
    return match.name;
}

static const char *kernel_string(void *context, uint64_t address)
{
    return tracing_string(((struct session *)context)->tracing, address);
}

/* Moves what has been printed to where it lasts for the callback. */
static const char *take_text(ph_host *host)
{
    text_buffer *text = &services_of(host)->traced->text;
    const size_t length = text->count;
    text->count = 0;
    return scratch_copy(traced_scratch(host), text->items, length);
}

const char *trace_value_name(ph_host *host, const ph_trace_field *handle, uint64_t value)
{
    const struct field *field = field_behind(host, handle, "value_name");
    if (!field)
        return NULL;
    const struct format *format = services_of(host)->traced->events.items[handle->event].format;
    const struct kernel_names kernel = {kernel_function, kernel_string, services_of(host)->session};
    struct printing printing = {format, {.swapped = format->swapped}, &kernel, &services_of(host)->traced->text};
    const ph_sample *current = services_of(host)->session->current;
    if (current && current->event == handle->event)
        printing.payload = payload_of(current, format);
    return print_value_name(&printing, field, value) ? take_text(host) : NULL;
}

const char *trace_format_payload(ph_host *host, const ph_sample *sample, uint32_t *length)
{
    if (!host_check_pointer(host, length, "format"))
        return "";
    *length = 0;
    const struct traced_event *traced =
        host_check_sample(host, sample, "format") ? with_format(host, sample->event, "format") : NULL;
    if (!traced || !sample->raw)
        return "";
    const struct kernel_names kernel = {kernel_function, kernel_string, services_of(host)->session};
    print_payload(&(struct printing){traced->format, payload_of(sample, traced->format), &kernel,
                                     &services_of(host)->traced->text});
    *length = (uint32_t)services_of(host)->traced->text.count;
    return take_text(host);
}
