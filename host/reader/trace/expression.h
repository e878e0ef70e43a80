/* An argument of a print format, as a tree that is computed by the rules of C. */
#ifndef PERFHOST_TRACE_EXPRESSION_H
#define PERFHOST_TRACE_EXPRESSION_H

#include "trace/payload.h"

enum expression_kind {
    /* A name or a call that only the kernel knows. */
    EXPRESSION_UNKNOWN,

    /* Numbers. A constant is its `number`. */
    EXPRESSION_CONSTANT,
    /* The integer of type `stored` at the offset `number`, which is all or part of `field`. */
    EXPRESSION_STORED,
    /* The element of type `stored` in `field`, at the first operand. */
    EXPRESSION_ELEMENT,
    /* How many bytes `field` has. */
    EXPRESSION_LENGTH,
    EXPRESSION_CAST,
    /* The `operation` on two operands, which are first converted to the type `stored`. */
    EXPRESSION_OPERATION,
    /* The first operand chooses between the others, which may be text too. */
    EXPRESSION_CHOICE,

    /* Text. A literal is its `text`. */
    EXPRESSION_LITERAL,
    /* The data of `field`, with elements of type `stored`. As text, it is a string. */
    EXPRESSION_DATA,
    EXPRESSION_BITMASK,
    EXPRESSION_CPU_LIST,
    /* These show the data of `field`. The operands are the count and an element's size, and `text` is the separator. */
    EXPRESSION_HEX,
    EXPRESSION_INTEGERS,
    EXPRESSION_BRACED_INTEGERS,
    /* The `names` of the first operand. `text` stands between flags. */
    EXPRESSION_FLAGS,
    EXPRESSION_SYMBOL,
};

/* An operator's first character, and its second above that. */
#define OPERATOR(first, second) ((unsigned)(first) | (unsigned)(second) << 8)

struct value_name {
    uint64_t value;
    const char *name;
};

struct expression {
    enum expression_kind kind;
    /* A number's value is extended to 64 bits as its type says. */
    struct integer_type type;
    struct integer_type stored;
    unsigned operation;
    /* Of the tree below it. */
    unsigned height;
    /* Whether it can be computed as a number, and printed by %s. */
    bool is_number;
    bool is_text;
    uint64_t number;
    const char *text;
    const struct field *field;
    const struct expression *operands[3];
    const struct value_name *names;
    size_t name_count;
};

/* Consumes one argument, which then lives in the format's arena. NULL when it is not C, or is nested too deeply. A
 * field of characters that it shows as numbers becomes an array of bytes. */
const struct expression *argument_parse(struct tokens *tokens, struct format *format);

/* The type to which C converts two operands. */
struct integer_type common_type(struct integer_type left, struct integer_type right);

/* A division by 0, and what lies outside the payload, are 0. */
uint64_t expression_compute(const struct expression *expression, const struct payload *payload);

static inline uint64_t expression_value(const struct expression *expression, const struct payload *payload)
{
    if (expression->kind != EXPRESSION_STORED)
        return expression->kind == EXPRESSION_CONSTANT ? expression->number : expression_compute(expression, payload);
    const uint64_t value = payload_number(payload, expression->number, expression->stored.size);
    return expression->stored.is_signed ? extend_sign(value, expression->stored.size) : value;
}

/* Whether it has a table of names for a value that comes from the field. */
bool expression_names_field(const struct expression *expression, const struct field *field);

#endif
