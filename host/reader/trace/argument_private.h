/* What the parser of C's operators shares with that of the kernel's helper functions. */
#ifndef PERFHOST_TRACE_ARGUMENT_PRIVATE_H
#define PERFHOST_TRACE_ARGUMENT_PRIVATE_H

#include "trace/expression.h"

/* After `failed` is set, every function still returns an expression, and no loop goes on. */
struct parsing {
    struct tokens *tokens;
    struct format *format;
    unsigned depth;
    bool failed;
};

#define INT_TYPE ((struct integer_type){sizeof(int32_t), true})

extern const struct expression unknown_expression;

const struct expression *parse_expression(struct parsing *self);
/* `name` and its '(' have been consumed. */
const struct expression *parse_call(struct parsing *self, const struct tokens *name);
void parse_expect(struct parsing *self, const char *spelling);
/* Consumes a word. NULL when the format has no such field. */
const struct field *parse_field_name(struct parsing *self);

/* Checks its operands, and replaces it by its value if they are constants. */
const struct expression *keep_expression(struct parsing *self, struct expression expression);
const struct expression *keep_constant(struct parsing *self, uint64_t number, struct integer_type type);
const struct expression *keep_data(struct parsing *self, const struct field *field);

#endif
