/* The tracepoint services for generic plugins: fields by handle, and the text that perf prints. */
#include "plugin/traced.h"
#include "trace/print.h"
#include "trace/tracing.h"

static const ph_trace_field no_field = {sizeof no_field, .name = "", .declaration = ""};
static const ph_trace_array no_array = {sizeof no_array, .elements = &no_array, .element_size = 1};

/* NULL for a bad id, and for an event without a format. */
static struct traced_event *with_format(struct instance *instance, ph_event_id event, const char *service)
{
    if (!instance_check_id(instance, event, instance->session->recording->events.count, service))
        return NULL;
    struct traced_event *traced = traced_event(instance, event);
    return traced->format ? traced : NULL;
}

static const ph_trace_field *handle_of(struct instance *instance, ph_event_id event, uint32_t index)
{
    struct traced_event *traced = traced_event(instance, event);
    const struct format *format = traced->format;
    if (traced->fields)
        return &traced->fields[index];
    traced->fields = arena_allocate(&instance->handlers->arena, format->field_count * sizeof *traced->fields);
    for (uint32_t at = 0; at < format->field_count; at++) {
        const struct field *field = &format->fields[at];
        traced->fields[at] = (ph_trace_field){sizeof(ph_trace_field), event,       field->name,
                                              field->declaration,     field->type, field->is_common};
    }
    return &traced->fields[index];
}

static uint32_t field_count(ph_host *host, ph_event_id event)
{
    const struct traced_event *traced = with_format(instance_of(host), event, "field_count");
    return traced ? traced->format->field_count : 0;
}

static const ph_trace_field *field_at(ph_host *host, ph_event_id event, uint32_t index)
{
    struct instance *instance = instance_of(host);
    const struct traced_event *traced = with_format(instance, event, "field_at");
    if (!instance_check_id(instance, index, traced ? traced->format->field_count : 0, "field_at"))
        return &no_field;
    return handle_of(instance, event, index);
}

static const ph_trace_field *find_field(ph_host *host, ph_event_id event, const char *name)
{
    struct instance *instance = instance_of(host);
    const struct traced_event *traced = with_format(instance, event, "find_field");
    if (!instance_check_pointer(instance, name, "find_field") || !traced)
        return NULL;
    const struct field *field = format_find_field(traced->format, name);
    return field ? handle_of(instance, event, (uint32_t)(field - traced->format->fields)) : NULL;
}

/* NULL, with the misuse reported, for anything but a handle from this host. */
static const struct field *field_behind(struct instance *instance, const ph_trace_field *handle, const char *service)
{
    if (!instance_check_pointer(instance, handle, service))
        return NULL;
    const struct handlers *handlers = handlers_of(instance);
    const struct traced_event *traced =
        handle->event < handlers->events.count ? &handlers->events.items[handle->event] : NULL;
    if (traced && traced->fields) {
        const uintptr_t index = ((uintptr_t)handle - (uintptr_t)traced->fields) / sizeof *handle;
        if (index < traced->format->field_count)
            return &traced->format->fields[index];
    }
    instance_misuse(instance, "passed %s a field that did not come from field_at or find_field", service);
    return NULL;
}

/* The field behind a handle, with the sample's payload. NULL, with the misuse reported, unless they belong together. */
static const struct field *field_in(struct instance *instance, const ph_trace_field *handle, const ph_sample *sample,
                                    const char *service, struct payload *payload)
{
    const struct field *field = field_behind(instance, handle, service);
    if (!field || !instance_check_sample(instance, sample, service))
        return NULL;
    const struct format *format = instance->handlers->events.items[handle->event].format;
    *payload = payload_of(sample, format);
    if (sample->event == handle->event)
        return field;
    const struct traced_event *other = with_format(instance, sample->event, service);
    if (other && other->format == format)
        return field;
    instance_misuse(instance, "passed %s the field %s of %s with a sample of another event", service, field->name,
                    format->name);
    return NULL;
}

static void wrong_type(struct instance *instance, const struct field *field, const char *service)
{
    instance_misuse(instance, "passed %s the field %s, which is a %s. Look at its type first", service, field->name,
                    field->declaration);
}

static uint64_t read_integer(ph_host *host, const ph_trace_field *handle, const ph_sample *sample)
{
    struct payload payload;
    const struct field *field = field_in(instance_of(host), handle, sample, "read_integer", &payload);
    if (field && field->type <= PH_TYPE_UINT64)
        return payload_integer(&payload, field);
    if (field)
        wrong_type(instance_of(host), field, "read_integer");
    return 0;
}

static const char *read_string(ph_host *host, const ph_trace_field *handle, const ph_sample *sample)
{
    struct payload payload;
    const struct field *field = field_in(instance_of(host), handle, sample, "read_string", &payload);
    if (field && field_can_be_string(field))
        return field_string(field, &payload, traced_scratch(instance_of(host)));
    if (field)
        wrong_type(instance_of(host), field, "read_string");
    return "";
}

static const ph_trace_array *read_array(ph_host *host, const ph_trace_field *handle, const ph_sample *sample)
{
    struct payload payload;
    const struct field *field = field_in(instance_of(host), handle, sample, "read_array", &payload);
    return field ? field_array(field, &payload, traced_scratch(instance_of(host))) : &no_array;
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
static const char *take_text(struct instance *instance)
{
    text_buffer *text = &instance->handlers->text;
    const size_t length = text->count;
    text->count = 0;
    return scratch_copy(traced_scratch(instance), text->items, length);
}

static const char *value_name(ph_host *host, const ph_trace_field *handle, uint64_t value)
{
    struct instance *instance = instance_of(host);
    const struct field *field = field_behind(instance, handle, "value_name");
    if (!field)
        return NULL;
    const struct format *format = instance->handlers->events.items[handle->event].format;
    const struct kernel_names kernel = {kernel_function, kernel_string, instance->session};
    struct printing printing = {format, {.swapped = format->swapped}, &kernel, &instance->handlers->text};
    const ph_sample *current = instance->session->current;
    if (current && current->event == handle->event)
        printing.payload = payload_of(current, format);
    return print_value_name(&printing, field, value) ? take_text(instance) : NULL;
}

static const char *format_payload(ph_host *host, const ph_sample *sample, uint32_t *length)
{
    struct instance *instance = instance_of(host);
    if (!instance_check_pointer(instance, length, "format"))
        return "";
    *length = 0;
    const struct traced_event *traced =
        instance_check_sample(instance, sample, "format") ? with_format(instance, sample->event, "format") : NULL;
    if (!traced || !sample->raw)
        return "";
    const struct kernel_names kernel = {kernel_function, kernel_string, instance->session};
    print_payload(
        &(struct printing){traced->format, payload_of(sample, traced->format), &kernel, &instance->handlers->text});
    *length = (uint32_t)instance->handlers->text.count;
    return take_text(instance);
}

const ph_trace_api trace_services = {
    .size = sizeof trace_services,
    .add_handler = handlers_add,
    .field_count = field_count,
    .field_at = field_at,
    .find_field = find_field,
    .read_integer = read_integer,
    .read_string = read_string,
    .read_array = read_array,
    .value_name = value_name,
    .format = format_payload,
};
