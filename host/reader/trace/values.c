#include "trace/values.h"

char *scratch_copy(struct scratch *scratch, const void *bytes, size_t size)
{
    char *copy = scratch_take(scratch, size + 1);
    copy[size] = '\0';
    return size ? memcpy(copy, bytes, size) : copy;
}

const char *field_string(const struct field *field, const struct payload *payload, struct scratch *scratch)
{
    const struct bytes bytes = payload_field(payload, field);
    if (bytes.size && (bytes.data[bytes.size - 1] == '\0' || memchr(bytes.data, '\0', bytes.size)))
        return (const char *)bytes.data;
    return scratch_copy(scratch, bytes.data, bytes.size);
}

static void reverse_each(char *elements, size_t count, size_t size)
{
    for (; count; count--, elements += size) {
        for (char *low = elements, *high = elements + size - 1; low < high; low++, high--) {
            const char byte = *low;
            *low = *high;
            *high = byte;
        }
    }
}

const ph_trace_array *field_array(const struct field *field, const struct payload *payload, struct scratch *scratch)
{
    const struct bytes bytes = payload_field(payload, field);
    const uint32_t count = (uint32_t)(bytes.size >> __builtin_ctz(field->element_size));
    const void *elements = bytes.data;
    if (payload->swapped || (uintptr_t)elements & (field->element_size - 1)) {
        char *copy = scratch_copy(scratch, bytes.data, bytes.size);
        if (payload->swapped)
            reverse_each(copy, count, field->element_size);
        elements = copy;
    }
    ph_trace_array *array = scratch_take(scratch, sizeof *array);
    *array = (ph_trace_array){sizeof *array, count, elements, field->element_size, field->is_signed};
    return array;
}
