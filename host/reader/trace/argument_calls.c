/* Parsing the calls in a print format: the kernel's helpers, such as __get_str and __print_flags. */
#include "trace/argument_private.h"

/* NOLINTBEGIN(misc-no-recursion): the operators' parser bounds the depth. */

static const struct expression *next_argument(struct parsing *self)
{
    parse_expect(self, ",");
    return parse_expression(self);
}

/* Consumes all before the bracket that closes the current pair. */
static void skip_rest(struct parsing *self)
{
    for (size_t open = 0; !self->failed; tokens_advance(self->tokens)) {
        self->failed = self->tokens->kind == TOKEN_END || self->tokens->kind == TOKEN_BAD;
        open += token_is(self->tokens, "(") || token_is(self->tokens, "{");
        if ((token_is(self->tokens, ")") || token_is(self->tokens, "}")) && open-- == 0)
            return;
    }
}

/* An entry that is not a number and a name is left out, so that its value is printed as a number. */
static const struct expression *parse_names(struct parsing *self, enum expression_kind kind)
{
    const struct expression *value = parse_expression(self);
    const struct expression *delimiter = kind == EXPRESSION_FLAGS ? next_argument(self) : NULL;
    ARRAY(struct value_name) names = {0};
    while (!self->failed && tokens_skip(self->tokens, ",") && tokens_skip(self->tokens, "{")) {
        const struct expression *key = token_is(self->tokens, "}") ? &unknown_expression : parse_expression(self);
        const struct expression *name = token_is(self->tokens, "}") ? &unknown_expression : next_argument(self);
        if (key->kind == EXPRESSION_CONSTANT && name->kind == EXPRESSION_LITERAL && value->is_number)
            *ARRAY_PUSH(&names) = (struct value_name){low_bytes(key->number, MAX(value->type.size, 4)), name->text};
        skip_rest(self);
        parse_expect(self, "}");
    }
    struct value_name *kept = arena_allocate(&self->format->arena, names.count * sizeof *kept);
    for (size_t at = 0; at < names.count; at++)
        kept[at] = names.items[at];
    free(names.items);
    if (delimiter && delimiter->kind != EXPRESSION_LITERAL)
        return &unknown_expression;
    return keep_expression(self, (struct expression){kind, .text = delimiter ? delimiter->text : NULL,
                                                     .operands = {value}, .names = kept, .name_count = names.count});
}

static const struct expression *keep_on_field(struct parsing *self, const struct field *field,
                                              struct expression expression)
{
    if (!field)
        return &unknown_expression;
    /* What is shown as numbers need not end at a NUL, such as the buffer of a write. */
    if (expression.kind != EXPRESSION_LENGTH && field->type == PH_TYPE_STRING)
        self->format->fields[field - self->format->fields].type = PH_TYPE_ARRAY;
    expression.field = field;
    return keep_expression(self, expression);
}

static const struct expression *parse_array(struct parsing *self, struct expression array)
{
    const struct expression *data = parse_expression(self);
    array.operands[0] = next_argument(self);
    array.operands[1] = array.kind == EXPRESSION_INTEGERS ? next_argument(self) : NULL;
    return keep_on_field(self, data->kind == EXPRESSION_DATA ? data->field : NULL, array);
}

static const struct expression *parse_whole_array(struct parsing *self)
{
    const struct field *field = parse_field_name(self);
    const struct expression *all = keep_constant(self, MAX_PAYLOAD_SIZE, INT_TYPE);
    return keep_on_field(self, field,
                         (struct expression){EXPRESSION_BRACED_INTEGERS, .operands = {all, next_argument(self)}});
}

static const struct expression *parse_size(struct parsing *self)
{
    const struct integer_type size_type = {self->format->layout.long_size, false};
    if (tokens_skip(self->tokens, "REC") && tokens_skip(self->tokens, "->")) {
        const struct field *field = parse_field_name(self);
        return field && token_is(self->tokens, ")") ? keep_constant(self, field->size, size_type) : &unknown_expression;
    }
    const struct c_type type = c_type_take(self->tokens, size_type.size);
    const uint8_t size = type.is_pointer ? size_type.size : type.integer.size;
    return size && token_is(self->tokens, ")") ? keep_constant(self, size, size_type) : &unknown_expression;
}

#define IS_ONE_OF(name, ...) token_is_among(name, (const char *const[]){__VA_ARGS__, NULL})

/* It may stop before the last of them. */
static const struct expression *parse_arguments(struct parsing *self, const struct tokens *name)
{
    if (IS_ONE_OF(name, "__get_str", "__get_rel_str", "__get_dynamic_array", "__get_rel_dynamic_array",
                  "__get_sockaddr", "__get_rel_sockaddr"))
        return keep_data(self, parse_field_name(self));
    if (IS_ONE_OF(name, "__get_dynamic_array_len", "__get_rel_dynamic_array_len"))
        return keep_on_field(self, parse_field_name(self),
                             (struct expression){EXPRESSION_LENGTH, .type = {sizeof(uint32_t), false}});
    if (IS_ONE_OF(name, "__get_bitmask", "__get_rel_bitmask"))
        return keep_on_field(self, parse_field_name(self), (struct expression){.kind = EXPRESSION_BITMASK});
    if (IS_ONE_OF(name, "__get_cpumask", "__get_rel_cpumask"))
        return keep_on_field(self, parse_field_name(self), (struct expression){.kind = EXPRESSION_CPU_LIST});
    if (IS_ONE_OF(name, "__print_flags", "__print_flags_u64"))
        return parse_names(self, EXPRESSION_FLAGS);
    if (IS_ONE_OF(name, "__print_symbolic", "__print_symbolic_u64"))
        return parse_names(self, EXPRESSION_SYMBOL);
    if (IS_ONE_OF(name, "__print_hex", "__print_hex_str"))
        return parse_array(self, (struct expression){EXPRESSION_HEX, .text = token_is(name, "__print_hex") ? " " : ""});
    if (token_is(name, "__print_array"))
        return parse_array(self, (struct expression){.kind = EXPRESSION_INTEGERS});
    if (token_is(name, "__print_dynamic_array"))
        return parse_whole_array(self);
    if (token_is(name, "sizeof"))
        return parse_size(self);
    if (token_is(name, "__builtin_expect"))
        return parse_expression(self);
    /* Both branches give the same value, and the one for constants calls nothing. */
    return token_is(name, "__builtin_constant_p") ? keep_constant(self, 1, INT_TYPE) : &unknown_expression;
}

const struct expression *parse_call(struct parsing *self, const struct tokens *name)
{
    const struct expression *result = parse_arguments(self, name);
    skip_rest(self);
    parse_expect(self, ")");
    return result;
}

/* NOLINTEND(misc-no-recursion) */
