/* What a %s prints: strings, the names of flags and symbols, arrays and bit masks. */
#include "trace/print.h"

/* Cuts and pads what has been added since `start`. */
static void pad(text_buffer *text, size_t start, const struct padding *padding)
{
    if (padding->precision != NO_PRECISION)
        text->count = MIN(text->count, start + (size_t)padding->precision);
    const size_t length = text->count - start;
    if (length >= (size_t)padding->width)
        return;
    const size_t spaces = (size_t)padding->width - length;
    text_repeat(text, ' ', spaces);
    if (!padding->left_aligned) {
        memmove(text->items + start + spaces, text->items + start, length);
        memset(text->items + start, ' ', spaces);
    }
}

static void print_padded(text_buffer *text, struct bytes bytes, const struct padding *padding)
{
    const size_t start = text->count;
    text_write(text, bytes.data, bytes_before_nul(bytes).size);
    pad(text, start, padding);
}

static void print_name(text_buffer *text, const char *name, const struct padding *padding)
{
    const size_t start = text->count;
    text_add(text, name);
    pad(text, start, padding);
}

/* perf takes any single field of a pointer's size for the address of a string in the kernel. */
static void print_field(const struct printing *printing, const struct field *field, const struct padding *padding)
{
    const struct payload *payload = &printing->payload;
    if (field->has_brackets || field->size != printing->format->layout.long_size) {
        print_padded(printing->text, payload_bytes(payload, field->offset, field->size ? field->size : SIZE_MAX),
                     padding);
        return;
    }
    const uint64_t address = payload_number(payload, field->offset, field->size);
    const char *string = printing->kernel->string(printing->kernel->context, address);
    if (string)
        text_add(printing->text, string);
    else
        text_hex(printing->text, "", address);
}

/* perf pads each name by itself, and names 0 by the first entry whose value it does not know. */
static void print_flags(text_buffer *text, const struct expression *flags, uint64_t value,
                        const struct padding *padding)
{
    const char *delimiter = "";
    for (size_t at = 0; at < flags->name_count && text->count < MAX_PRINTED_SIZE; at++) {
        const struct value_name *flag = &flags->names[at];
        const uint64_t bits = (uint64_t)flag->value;
        if (value == 0 && flag->value < 0) {
            print_name(text, flag->name, padding);
            return;
        }
        if (flag->value > 0 && (value & bits) == bits) {
            text_add(text, delimiter);
            print_name(text, flag->name, padding);
            delimiter = flags->text;
            value &= ~bits;
        }
    }
    if (value) {
        text_add(text, delimiter);
        text_hex(text, "0x", value);
    }
}

static void print_symbol(text_buffer *text, const struct expression *symbols, uint64_t value,
                         const struct padding *padding)
{
    for (size_t at = 0; at < symbols->name_count; at++) {
        if ((uint64_t)symbols->names[at].value == value) {
            print_name(text, symbols->names[at].name, padding);
            return;
        }
    }
    text_hex(text, "0x", value);
}

void print_hex_bytes(text_buffer *text, struct bytes bytes, const char *separator)
{
    for (size_t at = 0; at < bytes.size; at++) {
        text_add(text, at ? separator : "");
        text_byte(text, bytes.data[at]);
    }
}

static size_t count_of(const struct expression *array, const struct payload *payload)
{
    const int count = (int)expression_value(array->operands[0], payload);
    return count > 0 ? (size_t)count : 0;
}

static void print_integers(const struct printing *printing, const struct expression *array)
{
    const struct payload *payload = &printing->payload;
    const uint64_t given = expression_value(array->operands[1], payload);
    const uint32_t size = given == 2 || given == 4 || given == 8 ? (uint32_t)given : 1;
    const size_t count = count_of(array, payload);
    const size_t start = payload_start(payload, array->field);
    for (size_t at = 0; at < count && start + (at + 1) * size <= payload->size; at++) {
        text_add(printing->text, at ? " " : "");
        text_decimal(printing->text, payload_number(payload, start + at * size, size));
    }
}

/* Highest bits first, with a comma after each 32. */
static void print_bitmask(const struct printing *printing, const struct field *field, const struct padding *padding)
{
    const struct bytes mask = payload_field(&printing->payload, field);
    const size_t start = printing->text->count;
    for (size_t left = mask.size; left; left--) {
        text_add(printing->text, left % 4 == 0 && left != mask.size ? "," : "");
        text_byte(printing->text, mask.data[printing->format->layout.big_endian ? mask.size - left : left - 1]);
    }
    pad(printing->text, start, padding);
}

void print_string(const struct printing *printing, const struct expression *expression, const struct padding *padding)
{
    const struct payload *payload = &printing->payload;
    while (expression->kind == EXPRESSION_CHOICE)
        expression = expression->operands[expression_value(expression->operands[0], payload) ? 1 : 2];

    const struct field *field = expression->field;
    switch (expression->kind) {
    case EXPRESSION_CONSTANT:
        if (expression->text)
            print_name(printing->text, expression->text, padding);
        break;
    case EXPRESSION_FIELD:
        print_field(printing, field, padding);
        break;
    case EXPRESSION_STRING:
        /* perf reads up to the NUL, whatever the length. */
        print_padded(printing->text, payload_bytes(payload, payload_start(payload, field), SIZE_MAX), padding);
        break;
    case EXPRESSION_FLAGS:
        print_flags(printing->text, expression, expression_value(expression->operands[0], payload), padding);
        break;
    case EXPRESSION_SYMBOL:
        print_symbol(printing->text, expression, expression_value(expression->operands[0], payload), padding);
        break;
    case EXPRESSION_HEX:
        print_hex_bytes(printing->text,
                        payload_bytes(payload, payload_start(payload, field), count_of(expression, payload)),
                        expression->text);
        break;
    case EXPRESSION_INTEGERS:
        print_integers(printing, expression);
        break;
    case EXPRESSION_BITMASK:
        print_bitmask(printing, field, padding);
        break;
    default:
        /* perf prints nothing for the rest, even for a string behind a cast. */
        break;
    }
}
