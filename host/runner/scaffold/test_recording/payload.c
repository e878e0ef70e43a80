#include "scaffold/test_recording/payload.h"

/* The length modifier of printf for each size of integer. */
static const char *const lengths[] = {[1] = "hh", [2] = "h", [4] = "", [8] = "ll"};

struct string_field {
    size_t offset;
    const char *text;
};

static void put_hex(byte_buffer *to, const char *digits)
{
    for (; digits[0] && digits[1]; digits += 2)
        PUT(to, uint8_t, (uint8_t)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16));
}

/* A string comes after all the fields, and a word in its place points there. */
static struct error *put_field(const struct entry *field, byte_buffer *payload, char **format)
{
    const char *name = entry_text(field, "name", "");
    const bool is_string = entry_has(field, "string");
    const bool is_signed = entry_number(field, "signed", 0);
    const size_t size = is_string ? sizeof(uint32_t) : entry_number(field, "integer_size", 0);
    if (size >= LENGTH_OF(lengths) || !lengths[size])
        return error_failed("the field %s has integers of %zu bytes.\nGive it a type of 1, 2, 4 or 8.", name, size);
    put_padding(payload, size);
    const size_t offset = payload->count;
    if (is_string) {
        put_zeros(payload, size);
        append_format(format, "\tfield:__data_loc char[] %s", name);
    } else {
        put_hex(payload, entry_text(field, "bytes", ""));
        append_format(format, "\tfield:%c%zu %s", is_signed ? 's' : 'u', 8 * size, name);
    }
    if (entry_number(field, "array", 0))
        append_format(format, "[%zu]", (payload->count - offset) / size);
    append_format(format, ";\toffset:%zu;\tsize:%zu;\tsigned:%d;\n", offset, payload->count - offset, is_signed);
    return NULL;
}

/* Integers and strings print as name=value. */
static void describe_printing(const struct entry *sample, char **format)
{
    AUTO_FREE char *arguments = must_copy("");
    append_format(format, "\nprint fmt: \"");
    for (const struct entry *field = sample; (field = next_part(field, ENTRY_FIELD));) {
        if (entry_number(field, "array", 0))
            continue;
        const char *name = entry_text(field, "name", "");
        append_format(format, "%s%s=%%", *arguments ? " " : "", name);
        if (entry_has(field, "string")) {
            append_format(format, "s");
            append_format(&arguments, ", __get_str(%s)", name);
        } else {
            append_format(format, "%s%c", lengths[entry_number(field, "integer_size", 0)],
                          entry_number(field, "signed", 0) ? 'd' : 'u');
            append_format(&arguments, ", REC->%s", name);
        }
    }
    append_format(format, "\"%s", arguments);
}

struct error *payload_lay_out(const struct entry *sample, byte_buffer *payload, char **format)
{
    ARRAY(struct string_field) strings = {0};
    struct error *error = NULL;
    for (const struct entry *field = sample; !error && (field = next_part(field, ENTRY_FIELD));) {
        error = put_field(field, payload, format);
        const char *text = entry_text(field, "string", NULL);
        if (text)
            *ARRAY_PUSH(&strings) = (struct string_field){payload->count - sizeof(uint32_t), text};
    }
    for (size_t at = 0; at < strings.count; at++) {
        const uint32_t location = (uint32_t)((strlen(strings.items[at].text) + 1) << 16 | payload->count);
        memcpy(payload->items + strings.items[at].offset, &location, sizeof location);
        put_string(payload, strings.items[at].text);
    }
    free(strings.items);
    if (!error)
        describe_printing(sample, format);
    return error;
}
