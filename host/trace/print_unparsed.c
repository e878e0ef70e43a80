/* The list of fields that perf 6.1 prints when it cannot parse a print format. */
#include "trace/print.h"

static bool may_be_text(const struct field *field)
{
    return strstr(field->declaration, "char") || strstr(field->declaration, "u8") || strstr(field->declaration, "s8");
}

static bool is_text(struct bytes bytes)
{
    for (size_t at = 0; at < bytes.size && bytes.data[at]; at++)
        if (bytes.data[at] > '~' || (bytes.data[at] < ' ' && (bytes.data[at] < '\t' || bytes.data[at] > '\r')))
            return false;
    return true;
}

static void print_array(const struct printing *printing, const struct field *field, bool *held_binary)
{
    const struct payload *payload = &printing->payload;
    struct bytes bytes = payload_field(payload, field);
    bytes.size = field->place == FIELD_REST ? 0 : bytes.size;
    if (!*held_binary && may_be_text(field) && is_text(bytes)) {
        bytes = bytes_before_nul(payload_bytes(payload, payload_start(payload, field), SIZE_MAX));
        text_write(printing->text, bytes.data, bytes.size);
        return;
    }
    *held_binary = true;
    text_add(printing->text, "ARRAY[");
    print_hex_bytes(printing->text, bytes, ", ");
    text_add(printing->text, "]");
}

static void print_single(const struct printing *printing, const struct field *field)
{
    text_buffer *text = printing->text;
    const uint64_t value = payload_number(&printing->payload, field->offset, field->size);
    const bool is_long = strstr(field->declaration, "long");
    if (strchr(field->declaration, '*') || (is_long && (!field->is_signed || field->size == sizeof(uint32_t)))) {
        text_hex(text, "0x", value);
    } else if (field->is_signed && value) {
        const int64_t number = (int64_t)extend_sign(value, field->size);
        text_add(text, field->size == sizeof(short) && number > 0 && number < 10 ? " " : "");
        text_commit(text, ph_format_signed(text_room(text, PH_NUMBER_SIZE), number));
    } else {
        text_add(text, field->is_signed && field->size == sizeof(short) ? " " : "");
        text_decimal(text, value);
    }
}

void print_unparsed(const struct printing *printing)
{
    const struct format *format = printing->format;
    text_add(printing->text, "[FAILED TO PARSE]");
    for (uint32_t at = 0; at < format->field_count && printing->text->count < MAX_PRINTED_SIZE; at++) {
        const struct field *field = &format->fields[at];
        if (field->is_common)
            continue;
        text_add(printing->text, " ");
        text_add(printing->text, field->name);
        text_add(printing->text, "=");
        if (field->has_brackets)
            print_array(printing, field, &format->program->held_binary[at]);
        else
            print_single(printing, field);
    }
}
