/* An argument of a print format, from libtraceevent's tree: fields are looked up, and constants worked out. */
#ifndef PERFHOST_TRACE_EXPRESSION_H
#define PERFHOST_TRACE_EXPRESSION_H

#include "trace/format_sanitizer.h"
#include "trace/payload.h"

enum expression_kind {
    /* `number`, and `text` if it can be printed as a string. */
    EXPRESSION_CONSTANT,
    /* These have a `field`. */
    EXPRESSION_FIELD,
    EXPRESSION_STRING,
    EXPRESSION_BITMASK,
    EXPRESSION_DYNAMIC_ARRAY,
    EXPRESSION_DYNAMIC_LENGTH,
    /* The first operand is the index, and `number` masks the element. */
    EXPRESSION_ELEMENT,
    EXPRESSION_DYNAMIC_ELEMENT,
    /* The operands are the count, and an element's size. `text` stands between the bytes in hex. */
    EXPRESSION_HEX,
    EXPRESSION_INTEGERS,
    /* The `names` of the first operand. `text` stands between flags. */
    EXPRESSION_FLAGS,
    EXPRESSION_SYMBOL,
    /* The first operand chooses between the others. */
    EXPRESSION_CHOICE,
    /* The `operation` on two operands. */
    EXPRESSION_OPERATION,
};

struct value_name {
    int64_t value;
    const char *name;
};

struct expression {
    enum expression_kind kind;
    /* The operator's first character, and its second above that. */
    unsigned operation;
    uint64_t number;
    const char *text;
    const struct field *field;
    const struct expression *operands[3];
    const struct value_name *names;
    size_t name_count;
    /* When the size is not 0, the value is simply the number at this offset. */
    uint64_t plain_offset;
    uint32_t plain_size;
};

struct tep_print_arg;

/* It lives in the format's arena. */
const struct expression *expression_compile(struct format *format, const struct sanitized_format *sanitized,
                                            const struct tep_print_arg *parsed);

/* As perf computes it: without signs. What is no number is 0. */
uint64_t expression_compute(const struct expression *expression, const struct payload *payload);

static inline uint64_t expression_value(const struct expression *expression, const struct payload *payload)
{
    if (expression->plain_size)
        return payload_number(payload, expression->plain_offset, expression->plain_size);
    return expression->kind == EXPRESSION_CONSTANT ? expression->number : expression_compute(expression, payload);
}

/* Whether it has a table of names for a value that comes from the field. */
bool expression_names_field(const struct expression *expression, const struct field *field);

#endif
