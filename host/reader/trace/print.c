/* Running a compiled print format: its steps, numbers and pointers. */
#include "trace/print.h"

#include "trace/address.h"

/* In octal. */
enum { LONGEST_DIGITS = 22 };

static char *format_digits(char *to, uint64_t value, char letter)
{
    if (letter == 'x' || letter == 'X') {
        char *end = ph_format_hex(to, value);
        for (; letter == 'X' && to < end; to++)
            *to = (char)(*to >= 'a' ? *to - 'a' + 'A' : *to);
        return end;
    }
    if (letter != 'o')
        return ph_format_unsigned(to, value);
    for (int shift = (63 - __builtin_clzll(value | 1)) / 3 * 3; shift >= 0; shift -= 3)
        *to++ = (char)('0' + (value >> shift & 7));
    return to;
}

static void print_padded_number(text_buffer *text, uint64_t magnitude, bool negative, char letter,
                                struct padding padding)
{
    char digits[LONGEST_DIGITS];
    const int count = magnitude || padding.precision ? (int)(format_digits(digits, magnitude, letter) - digits) : 0;
    int zeros = MAX(padding.precision - count, 0);
    const char *prefix = negative                                                    ? "-"
                         : padding.positive_sign && (letter == 'd' || letter == 'i') ? padding.positive_sign
                                                                                     : "";
    if (padding.alternate && magnitude && (letter == 'x' || letter == 'X'))
        prefix = letter == 'x' ? "0x" : "0X";
    if (padding.alternate && letter == 'o' && !zeros && (magnitude || !count))
        zeros = 1;

    int spaces = MAX(padding.width - count - zeros - (int)strlen(prefix), 0);
    if (padding.zeros && !padding.left_aligned && padding.precision == NO_PRECISION) {
        zeros += spaces;
        spaces = 0;
    }
    text_repeat(text, ' ', padding.left_aligned ? 0 : (size_t)spaces);
    text_add(text, prefix);
    text_repeat(text, '0', (size_t)zeros);
    text_write(text, digits, (size_t)count);
    text_repeat(text, ' ', padding.left_aligned ? (size_t)spaces : 0);
}

static int star_value(const struct printing *printing, const struct step *step)
{
    const int value = (int)expression_value(step->star, &printing->payload);
    return MAX(value, 0);
}

static struct padding padding_of(const struct printing *printing, const struct step *step)
{
    struct padding padding = step->padding;
    if (!step->star)
        return padding;
    const int value = star_value(printing, step);
    if (step->star_is_precision)
        padding.precision = MIN(value, MAX_PAYLOAD_SIZE);
    else
        padding.width = MIN(value, MAX_PRINT_WIDTH);
    return padding;
}

static void print_number(const struct printing *printing, const struct step *step)
{
    uint64_t value = convert_integer(expression_value(step->argument, &printing->payload), step->type);
    const bool negative = step->type.is_signed && (int64_t)value < 0;
    value = negative ? 0 - value : value;
    if (!step->is_plain) {
        print_padded_number(printing->text, value, negative, step->letter, padding_of(printing, step));
        return;
    }
    char *at = text_room(printing->text, PH_NUMBER_SIZE + 1);
    *at = '-';
    at += negative;
    text_commit(printing->text, step->letter == 'x' ? ph_format_hex(at, value) : ph_format_unsigned(at, value));
}

static void print_pointer(const struct printing *printing, const struct step *step)
{
    const uint64_t address = expression_value(step->argument, &printing->payload);
    const struct kernel_names *kernel = printing->kernel;
    uint64_t offset = 0;
    const char *function = step->kind == STEP_POINTER ? NULL : kernel->function(kernel->context, address, &offset);
    if (function) {
        text_add(printing->text, function);
        if (step->kind == STEP_FUNCTION_AND_OFFSET)
            text_hex(printing->text, "+0x", offset);
    } else if (address || step->kind != STEP_POINTER) {
        text_hex(printing->text, "0x", address);
    } else {
        text_add(printing->text, "(nil)");
    }
}

/* The width is how many. */
static void print_bytes(const struct printing *printing, const struct step *step)
{
    struct bytes bytes = payload_field(&printing->payload, step->argument->field);
    const size_t wanted = step->star ? (size_t)star_value(printing, step) : (size_t)MAX(step->padding.width, 1);
    bytes.size = MIN(bytes.size, wanted);
    print_hex_bytes(printing->text, bytes, step->separator);
}

static void print_conversion(const struct printing *printing, const struct step *step)
{
    switch (step->kind) {
    case STEP_LITERAL:
        break;
    case STEP_NUMBER:
        print_number(printing, step);
        break;
    case STEP_CHARACTER: {
        const uint8_t character = (uint8_t)expression_value(step->argument, &printing->payload);
        print_padded(printing->text, (struct bytes){&character, 1}, &step->padding);
        break;
    }
    case STEP_STRING: {
        const struct padding padding = padding_of(printing, step);
        print_string(printing, step->argument, &padding);
        break;
    }
    case STEP_POINTER:
    case STEP_FUNCTION:
    case STEP_FUNCTION_AND_OFFSET:
        print_pointer(printing, step);
        break;
    case STEP_BYTES:
        print_bytes(printing, step);
        break;
    case STEP_ADDRESS:
        address_print(step->address, payload_field(&printing->payload, step->argument->field), printing->text);
        break;
    }
}

static void print_literal(text_buffer *text, const struct step *step)
{
    char *room = text_room(text, step->literal_length + SHORT_LITERAL);
    if (step->literal_length <= SHORT_LITERAL)
        memcpy(room, step->literal, SHORT_LITERAL);
    else
        memcpy(room, step->literal, step->literal_length);
    text_commit(text, room + step->literal_length);
}

void print_payload(const struct printing *printing)
{
    const struct program *program = printing->format->program;
    if (program->steps.count == 0)
        print_fields(printing);
    for (size_t at = 0; at < program->steps.count && printing->text->count < MAX_PRINTED_SIZE; at++) {
        const struct step *step = &program->steps.items[at];
        print_literal(printing->text, step);
        print_conversion(printing, step);
    }
}

static void store_integer(uint8_t *to, uint64_t value, uint32_t size, bool big_endian)
{
    for (uint32_t at = 0; at < size; at++, value >>= 8)
        to[big_endian ? size - 1 - at : at] = (uint8_t)value;
}

/* Prints the argument from a copy of the payload in which the field has the value. */
static void print_with_value(const struct printing *printing, const struct expression *argument,
                             const struct field *field, uint64_t value)
{
    enum { USUAL_PAYLOAD = 512 };
    uint8_t usual[USUAL_PAYLOAD] = {0};
    struct printing changed = *printing;
    const uint32_t offset = field->register_size ? field->register_offset : field->offset;
    const uint32_t size = field->register_size ? field->register_size : field->size;
    changed.payload.size = MAX(printing->payload.size, offset + size);
    AUTO_FREE uint8_t *large = changed.payload.size > sizeof usual ? must_allocate(changed.payload.size, 1) : NULL;
    uint8_t *copy = large ? large : usual;
    if (printing->payload.size)
        memcpy(copy, printing->payload.data, printing->payload.size);
    store_integer(copy + offset, value, size, printing->format->layout.big_endian);
    changed.payload.data = copy;
    print_string(&changed, argument, &(struct padding){.precision = NO_PRECISION});
}

bool print_value_name(const struct printing *printing, const struct field *field, uint64_t value)
{
    const struct program *program = printing->format->program;
    text_buffer *text = printing->text;
    const size_t start = text->count;
    for (size_t at = 0; integer_type_size(field->type) && at < program->steps.count; at++) {
        const struct step *step = &program->steps.items[at];
        if (step->kind != STEP_STRING)
            continue;
        if (step->argument->kind == EXPRESSION_STORED && step->argument->field == field) {
            const char *string = printing->kernel->string(printing->kernel->context, value);
            text_add(text, string ? string : "");
        } else if (expression_names_field(step->argument, field)) {
            print_with_value(printing, step->argument, field, value);
        }
        /* A value that has no name is printed as a number. */
        if (text->count > start && !starts_with(text_string(text) + start, "0x"))
            return true;
        text->count = start;
    }
    return false;
}
