/* Tracing data, or the text of one format. The input is also the payload that each format is used on. */
#include "fuzz.h"

#include "scaffold/skeleton_plan.h"
#include "trace/print.h"
#include "trace/tracing.h"
#include "trace/values.h"

enum { IDS_TRIED = 4, PAYLOAD_SIZE = 96 };

static const char *no_function(void *context, uint64_t address, uint64_t *offset)
{
    return NULL;
}

static const char *string_at(void *tracing, uint64_t address)
{
    return tracing_string(tracing, address);
}

static void use_format(struct tracing *tracing, const struct format *format, struct bytes input)
{
    const size_t size = MIN(input.size, PAYLOAD_SIZE);
    const struct kernel_names kernel = {no_function, string_at, tracing};
    text_buffer text = {0};
    const struct printing printing = {format, {input.data + input.size - size, size, format->swapped}, &kernel, &text};
    AUTO_FREE struct scratch *scratch = NEW(struct scratch);
    print_payload(&printing);
    for (const struct field *field = format->fields; field < format->fields + format->field_count; field++) {
        text.count = 0;
        print_value_name(&printing, field, 1);
        text_add(&text, field_string(field, &printing.payload, scratch));
        const ph_trace_array *array = field_array(field, &printing.payload, scratch);
        text_write(&text, array->elements, array->count * array->element_size);
        scratch_clear(scratch);
    }
    free(text.items);

    struct format named = *format;
    struct skeleton_plan plan = {0};
    named.name = "fuzzed:format";
    skeleton_plan_add(&plan, &named);
    skeleton_plan_free(&plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct bytes input = {data, size};
    struct recording *recording = recording_new("fuzzed");
    struct tracing *tracing = tracing_new(recording);
    if (size && data[0] < ' ') {
        recording->features[FEATURE_TRACING_DATA] = input;
        tracing_string(tracing, 0);
        for (uint64_t id = 0; id < IDS_TRIED; id++)
            if (tracing_format(tracing, id))
                use_format(tracing, tracing_format(tracing, id), input);
    } else if (size) {
        struct format *format = format_parse("", input, (struct trace_layout){size & 1, size & 2 ? 4 : 8});
        use_format(tracing, format, input);
        format_free(format);
    }
    tracing_free(tracing);
    recording_free(recording);
    return 0;
}
