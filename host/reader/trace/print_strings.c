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

void print_padded(text_buffer *text, struct bytes string, const struct padding *padding)
{
    const size_t start = text->count;
    text_write(text, string.data, bytes_before_nul(string).size);
    pad(text, start, padding);
}

static void print_name(text_buffer *text, const char *name, const struct padding *padding)
{
    const size_t start = text->count;
    text_add(text, name);
    pad(text, start, padding);
}

/* A string that the recording lacks is shown by its address. */
static void print_kernel_string(const struct printing *printing, uint64_t address, const struct padding *padding)
{
    const char *string = printing->kernel->string(printing->kernel->context, address);
    if (string)
        print_name(printing->text, string, padding);
    else
        text_hex(printing->text, "", address);
}

/* What a table of names is searched for: as in the table, it is not extended with its sign. */
static uint64_t named_value(const struct expression *table, const struct payload *payload)
{
    const struct expression *value = table->operands[0];
    return low_bytes(expression_value(value, payload), MAX(value->type.size, sizeof(int32_t)));
}

static void print_flags(text_buffer *text, const struct expression *flags, uint64_t value,
                        const struct padding *padding)
{
    const size_t start = text->count;
    const char *delimiter = "";
    for (size_t at = 0; at < flags->name_count && text->count < MAX_PRINTED_SIZE; at++) {
        const struct value_name *flag = &flags->names[at];
        if (flag->value && (value & flag->value) == flag->value) {
            text_add(text, delimiter);
            text_add(text, flag->name);
            delimiter = flags->text;
            value &= ~flag->value;
        }
    }
    if (value) {
        text_add(text, delimiter);
        text_hex(text, "0x", value);
    }
    pad(text, start, padding);
}

static void print_symbol(text_buffer *text, const struct expression *symbols, uint64_t value,
                         const struct padding *padding)
{
    for (size_t at = 0; at < symbols->name_count; at++) {
        if (symbols->names[at].value == value) {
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

void print_integers(const struct printing *printing, struct bytes data, uint32_t element_size, bool is_braced)
{
    const struct payload elements = {data.data, data.size, printing->payload.swapped};
    text_add(printing->text, is_braced ? "{" : "");
    for (size_t at = 0; at + element_size <= data.size; at += element_size) {
        const uint64_t value = payload_number(&elements, at, element_size);
        text_add(printing->text, !at ? "" : is_braced ? "," : " ");
        if (is_braced)
            text_hex(printing->text, "0x", value);
        else
            text_decimal(printing->text, value);
    }
    text_add(printing->text, is_braced ? "}" : "");
}

static void print_array(const struct printing *printing, const struct expression *array)
{
    const struct payload *payload = &printing->payload;
    const uint64_t given = array->operands[1] ? expression_value(array->operands[1], payload) : 1;
    const uint32_t size = given == 2 || given == 4 || given == 8 ? (uint32_t)given : 1;
    const int count = (int)expression_value(array->operands[0], payload);
    struct bytes data = payload_field(payload, array->field);
    data.size = MIN(data.size, (size_t)MAX(count, 0) * size);
    if (array->kind == EXPRESSION_HEX)
        print_hex_bytes(printing->text, data, array->text);
    else
        print_integers(printing, data, size, array->kind == EXPRESSION_BRACED_INTEGERS);
}

/* As "0-3,8". The mask is an array of longs. */
static void print_cpu_list(const struct printing *printing, const struct field *field)
{
    const struct bytes data = payload_field(&printing->payload, field);
    const struct payload mask = {data.data, data.size, printing->payload.swapped};
    const uint32_t size = printing->format->layout.long_size;
    const char *gap = "";
    for (size_t cpu = 0, run = 0; cpu <= 8 * data.size; cpu++) {
        if (payload_number(&mask, cpu / 8 / size * size, size) >> cpu % (8 * size) & 1) {
            run++;
        } else if (run) {
            text_add(printing->text, gap);
            text_decimal(printing->text, cpu - run);
            if (run > 1) {
                text_add(printing->text, "-");
                text_decimal(printing->text, cpu - 1);
            }
            gap = ",";
            run = 0;
        }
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
    case EXPRESSION_LITERAL:
        print_name(printing->text, expression->text, padding);
        break;
    case EXPRESSION_DATA:
        print_padded(printing->text, payload_field(payload, field), padding);
        break;
    case EXPRESSION_FLAGS:
        print_flags(printing->text, expression, named_value(expression, payload), padding);
        break;
    case EXPRESSION_SYMBOL:
        print_symbol(printing->text, expression, named_value(expression, payload), padding);
        break;
    case EXPRESSION_HEX:
    case EXPRESSION_INTEGERS:
    case EXPRESSION_BRACED_INTEGERS:
        print_array(printing, expression);
        break;
    case EXPRESSION_BITMASK:
        print_bitmask(printing, field, padding);
        break;
    case EXPRESSION_CPU_LIST:
        print_cpu_list(printing, field);
        break;
    default:
        print_kernel_string(printing, expression_value(expression, payload), padding);
    }
}
