/* A payload as a list of its fields, for a print format that only the kernel can compute. */
#include "trace/print.h"

static void print_value(const struct printing *printing, const struct field *field)
{
    text_buffer *text = printing->text;
    const struct bytes data = payload_field(&printing->payload, field);
    if (field->type == PH_TYPE_STRING) {
        text_write(text, data.data, bytes_before_nul(data).size);
    } else if (field->type == PH_TYPE_ARRAY) {
        print_integers(printing, data, field->element_size, true);
    } else {
        const uint64_t value = payload_integer(&printing->payload, field);
        if (field->is_signed)
            text_commit(text, ph_format_signed(text_room(text, PH_NUMBER_SIZE), (int64_t)value));
        else if (strchr(field->declaration, '*') || strstr(field->declaration, "long"))
            text_hex(text, "0x", value);
        else
            text_decimal(text, value);
    }
}

void print_fields(const struct printing *printing)
{
    const struct format *format = printing->format;
    const char *gap = "";
    for (uint32_t at = 0; at < format->field_count && printing->text->count < MAX_PRINTED_SIZE; at++) {
        const struct field *field = &format->fields[at];
        if (field->is_common)
            continue;
        text_add(printing->text, gap);
        text_add(printing->text, field->name);
        text_add(printing->text, "=");
        print_value(printing, field);
        gap = " ";
    }
}
