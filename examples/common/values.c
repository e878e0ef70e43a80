#include "common/values.h"

const char *stack_end_word(uint32_t end)
{
    static const char *const words[] = {
        [PH_END_AS_RECORDED] = "as-recorded",       [PH_END_ROOT] = "root",           [PH_END_OF_COPY] = "end-of-copy",
        [PH_END_NO_UNWIND_DATA] = "no-unwind-data", [PH_END_MAX_STACK] = "max-stack",
    };
    return end < sizeof words / sizeof *words ? words[end] : "unknown";
}

const char *mode_word(uint32_t mode)
{
    static const char *const words[] = {
        [PH_MODE_UNKNOWN] = "unknown",
        [PH_MODE_KERNEL] = "kernel",
        [PH_MODE_USER] = "user",
        [PH_MODE_HYPERVISOR] = "hypervisor",
        [PH_MODE_GUEST_KERNEL] = "guest-kernel",
        [PH_MODE_GUEST_USER] = "guest-user",
    };
    return words[mode < sizeof words / sizeof *words ? mode : PH_MODE_UNKNOWN];
}

static uint64_t element_of(const ph_trace_array *array, uint32_t at)
{
    const void *elements = array->elements;
    switch (array->element_size) {
    case sizeof(uint64_t):
        return ((const uint64_t *)elements)[at];
    case sizeof(uint32_t):
        return array->is_signed ? (uint64_t)((const int32_t *)elements)[at] : ((const uint32_t *)elements)[at];
    case sizeof(uint16_t):
        return array->is_signed ? (uint64_t)((const int16_t *)elements)[at] : ((const uint16_t *)elements)[at];
    default:
        return array->is_signed ? (uint64_t)((const int8_t *)elements)[at] : ((const uint8_t *)elements)[at];
    }
}

void add_json_array(ph_host *host, ph_text *text, const ph_trace_array *array)
{
    char *start = ph_text_room(host, text, (size_t)array->count * (PH_NUMBER_SIZE + 1) + 2);
    char *to = start;
    *to++ = '[';
    for (uint32_t at = 0; at < array->count; at++) {
        const uint64_t value = element_of(array, at);
        if (at)
            *to++ = ',';
        to = array->is_signed ? ph_format_signed(to, (int64_t)value) : ph_format_unsigned(to, value);
    }
    *to++ = ']';
    text->length += (size_t)(to - start);
}

void add_hex_bytes(ph_host *host, ph_text *text, const uint8_t *bytes, size_t count)
{
    char *to = ph_text_room(host, text, 2 * count);
    for (size_t at = 0; at < count; at++) {
        *to++ = "0123456789abcdef"[bytes[at] >> 4];
        *to++ = "0123456789abcdef"[bytes[at] & 15];
    }
    text->length += 2 * count;
}
