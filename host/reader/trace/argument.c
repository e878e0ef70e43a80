/* Parsing an argument of a print format: C's operators, casts and constants. libtraceevent parses them too, but its
 * tree is not documented, and its printer ignores signs and reads outside the payload. */
#include "trace/argument_private.h"

/* For the parser's recursion, and for the tree. */
enum { MAX_DEPTH = 512 };

const struct expression unknown_expression = {.kind = EXPRESSION_UNKNOWN};

static struct integer_type unsigned_long(const struct parsing *self)
{
    return (struct integer_type){self->format->layout.long_size, false};
}

static const struct expression *fail(struct parsing *self)
{
    self->failed = true;
    return &unknown_expression;
}

void parse_expect(struct parsing *self, const char *spelling)
{
    self->failed |= !tokens_skip(self->tokens, spelling);
}

const struct field *parse_field_name(struct parsing *self)
{
    struct word word;
    if (!token_word(self->tokens, &word)) {
        self->failed = true;
        return NULL;
    }
    tokens_advance(self->tokens);
    return format_find_field(self->format, word.text);
}

const struct expression *keep_expression(struct parsing *self, struct expression expression)
{
    const bool is_choice = expression.kind == EXPRESSION_CHOICE;
    bool is_constant = expression.kind == EXPRESSION_CAST || expression.kind == EXPRESSION_OPERATION;
    for (size_t at = 0; at < LENGTH_OF(expression.operands) && expression.operands[at]; at++) {
        const struct expression *operand = expression.operands[at];
        if (!operand->is_number && !(is_choice && at))
            return &unknown_expression;
        is_constant &= operand->kind == EXPRESSION_CONSTANT;
        expression.height = MAX(expression.height, operand->height + 1);
    }
    if (expression.height > MAX_DEPTH)
        return fail(self);
    if (is_constant)
        expression = (struct expression){EXPRESSION_CONSTANT, expression.type,
                                         .number = expression_compute(&expression, &(struct payload){0})};
    if (is_choice) {
        expression.is_number = expression.operands[1]->is_number && expression.operands[2]->is_number;
        expression.is_text = expression.operands[1]->is_text && expression.operands[2]->is_text;
    } else {
        expression.is_number = expression.kind < EXPRESSION_LITERAL;
        /* Any address may be that of a string in the kernel. */
        expression.is_text = !expression.is_number || expression.type.size == self->format->layout.long_size;
    }
    return memcpy(ARENA_NEW(&self->format->arena, struct expression), &expression, sizeof expression);
}

const struct expression *keep_constant(struct parsing *self, uint64_t number, struct integer_type type)
{
    return keep_expression(self, (struct expression){EXPRESSION_CONSTANT, type, .number = number});
}

const struct expression *keep_data(struct parsing *self, const struct field *field)
{
    if (!field)
        return &unknown_expression;
    const struct integer_type element = {(uint8_t)field->element_size, field->is_signed};
    return keep_expression(self, (struct expression){EXPRESSION_DATA, .stored = element, .field = field});
}

static const struct expression *keep_stored(struct parsing *self, const struct field *field, uint64_t offset,
                                            struct integer_type type)
{
    return keep_expression(self, (struct expression){EXPRESSION_STORED, type, type, .number = offset, .field = field});
}

/* Unary operators come here too, with a constant as one operand. */
static const struct expression *keep_operation(struct parsing *self, unsigned operation, const struct expression *left,
                                               const struct expression *right)
{
    const bool is_shift = operation == OPERATOR('<', '<') || operation == OPERATOR('>', '>');
    const bool is_test = !is_shift && (operation > UINT8_MAX || operation == '<' || operation == '>');
    const struct integer_type type = common_type(left->type, is_shift ? INT_TYPE : right->type);
    return keep_expression(self, (struct expression){EXPRESSION_OPERATION, is_test ? INT_TYPE : type, type, operation,
                                                     .operands = {left, right}});
}

static const struct expression *keep_element(struct parsing *self, const struct expression *array,
                                             const struct expression *index)
{
    const struct field *field = array->field;
    if (array->kind != EXPRESSION_DATA || !array->stored.size)
        return &unknown_expression;
    if (field->place == FIELD_FIXED && index->kind == EXPRESSION_CONSTANT &&
        index->number < field->size / array->stored.size)
        return keep_stored(self, field, field->offset + index->number * array->stored.size, array->stored);
    return keep_expression(self, (struct expression){EXPRESSION_ELEMENT, array->stored, array->stored, .field = field,
                                                     .operands = {index}});
}

/* A cast to a type that only the kernel knows is taken to keep the value. */
static const struct expression *keep_cast(struct parsing *self, struct c_type to, const struct expression *operand)
{
    struct expression changed = *operand;
    if (operand->kind == EXPRESSION_DATA && to.is_pointer) {
        changed.stored = to.integer;
        return keep_expression(self, changed);
    }
    const struct integer_type type = to.is_pointer ? unsigned_long(self) : to.integer;
    if (!type.size || !operand->is_number)
        return to.is_pointer || !type.size ? operand : &unknown_expression;
    if (operand->kind == EXPRESSION_STORED && type.size == sizeof(uint64_t)) {
        changed.type = type;
        return keep_expression(self, changed);
    }
    return keep_expression(self, (struct expression){EXPRESSION_CAST, type, .operands = {operand}});
}

static const struct expression *parse_field(struct parsing *self)
{
    parse_expect(self, "->");
    struct tokens ahead = *self->tokens;
    const bool is_own_pid = tokens_skip(&ahead, "ent") && tokens_skip(&ahead, ".") && tokens_skip(&ahead, "pid");
    const struct field *field = is_own_pid ? format_find_field(self->format, "common_pid") : parse_field_name(self);
    if (is_own_pid)
        *self->tokens = ahead;
    if (!field || !integer_type_size(field->type))
        return keep_data(self, field);
    /* The kernel prints a system call's whole register. */
    if (field->register_size)
        return keep_stored(self, field, field->register_offset, (struct integer_type){field->register_size, false});
    return keep_stored(self, field, field->offset, (struct integer_type){(uint8_t)field->size, field->is_signed});
}

static const struct expression *parse_number(struct parsing *self, const struct word *word)
{
    char *suffix;
    const uint64_t number = strtoull(word->text, &suffix, 0);
    if (suffix[strspn(suffix, "uUlL")])
        return &unknown_expression;
    const char *first_long = strpbrk(suffix, "lL");
    struct integer_type type = {sizeof(int32_t), !strpbrk(suffix, "uU")};
    if (first_long)
        type.size = strpbrk(first_long + 1, "lL") ? sizeof(int64_t) : self->format->layout.long_size;
    /* A number in hex or octal becomes unsigned before it becomes longer. */
    if (number > (word->text[0] == '0' || !type.is_signed ? UINT32_MAX : INT32_MAX))
        type.size = sizeof(int64_t);
    type.is_signed &= number == extend_sign(number, type.size) && number <= INT64_MAX;
    return keep_constant(self, number, type);
}

static const struct expression *parse_name(struct parsing *self, const struct word *word)
{
    /* Old kernels left some enums as names. A page's address only tells pages apart, so its base may be 0. */
    static const struct value_name known[] = {
        {0, "false"},
        {1, "true"},
        {0, "vmemmap_base"},
        {0, "vmemmap"},
        {0, "mem_map"},
        {0, "memstart_addr"},
        {0, "HI_SOFTIRQ"},
        {1, "TIMER_SOFTIRQ"},
        {2, "NET_TX_SOFTIRQ"},
        {3, "NET_RX_SOFTIRQ"},
        {4, "BLOCK_SOFTIRQ"},
        {5, "IRQ_POLL_SOFTIRQ"},
        {6, "TASKLET_SOFTIRQ"},
        {7, "SCHED_SOFTIRQ"},
        {8, "HRTIMER_SOFTIRQ"},
        {9, "RCU_SOFTIRQ"},
        {0, "HRTIMER_NORESTART"},
        {1, "HRTIMER_RESTART"},
    };
    for (size_t at = 0; at < LENGTH_OF(known); at++)
        if (strcmp(word->text, known[at].name) == 0)
            return keep_constant(self, known[at].value, INT_TYPE);
    return &unknown_expression;
}

static const struct expression *parse_quoted(struct parsing *self)
{
    const bool is_character = *self->tokens->start == '\'';
    const char *text = tokens_take_quoted(self->tokens, &self->format->arena);
    if (is_character)
        return keep_constant(self, (uint8_t)*text, INT_TYPE);
    return keep_expression(self, (struct expression){EXPRESSION_LITERAL, .text = text});
}

/* NOLINTBEGIN(misc-no-recursion): parse_unary bounds the depth. */

static const struct expression *parse_primary(struct parsing *self)
{
    if (self->tokens->kind == TOKEN_QUOTED)
        return parse_quoted(self);
    if (tokens_skip(self->tokens, "(")) {
        /* Some formats have (REC)->name. */
        struct tokens ahead = *self->tokens;
        if (tokens_skip(&ahead, "REC") && tokens_skip(&ahead, ")")) {
            *self->tokens = ahead;
            return parse_field(self);
        }
        const struct expression *inner = parse_expression(self);
        parse_expect(self, ")");
        return inner;
    }
    const struct tokens name = *self->tokens;
    struct word word;
    if (!token_word(&name, &word))
        return fail(self);
    tokens_advance(self->tokens);
    if (token_is(&name, "REC"))
        return parse_field(self);
    if (tokens_skip(self->tokens, "("))
        return parse_call(self, &name);
    return word.text[0] >= '0' && word.text[0] <= '9' ? parse_number(self, &word) : parse_name(self, &word);
}

/* Consumes a cast, if one comes. "(name)" is one only before something that cannot follow a value. */
static bool take_cast(struct parsing *self, struct c_type *type)
{
    struct tokens ahead = *self->tokens;
    if (!tokens_skip(&ahead, "(") || ahead.kind != TOKEN_WORD || (*ahead.start >= '0' && *ahead.start <= '9'))
        return false;
    *type = c_type_take(&ahead, self->format->layout.long_size);
    if (!tokens_skip(&ahead, ")"))
        return false;
    const bool is_cast = ahead.kind == TOKEN_WORD || ahead.kind == TOKEN_QUOTED || token_is(&ahead, "(") ||
                         token_is(&ahead, "~") || token_is(&ahead, "!") ||
                         (type->integer.size && (token_is(&ahead, "-") || token_is(&ahead, "+")));
    if (is_cast)
        *self->tokens = ahead;
    return is_cast;
}

static const struct expression *parse_unary(struct parsing *self);

static const struct expression *parse_prefixed(struct parsing *self)
{
    struct tokens *tokens = self->tokens;
    struct tokens second = *tokens;
    tokens_advance(&second);
    struct c_type type;
    if (take_cast(self, &type)) {
        const struct expression *operand = parse_unary(self);
        if (token_is(&second, "bool") && !type.is_pointer)
            return keep_operation(self, OPERATOR('!', '='), operand, keep_constant(self, 0, INT_TYPE));
        return keep_cast(self, type, operand);
    }
    if (tokens->kind == TOKEN_SIGN && tokens->length == 1 && strchr("-+~!*", *tokens->start)) {
        const char sign = *tokens->start;
        tokens_advance(tokens);
        const struct expression *operand = parse_unary(self);
        const struct expression *other = keep_constant(self, sign == '~' ? UINT64_MAX : 0, INT_TYPE);
        if (sign == '*')
            return keep_element(self, operand, other);
        return keep_operation(self,
                              sign == '!'   ? OPERATOR('=', '=')
                              : sign == '~' ? '^'
                                            : (unsigned)sign,
                              other, operand);
    }
    const struct expression *value = parse_primary(self);
    while (!self->failed && tokens_skip(tokens, "[")) {
        value = keep_element(self, value, parse_expression(self));
        parse_expect(self, "]");
    }
    return value;
}

static const struct expression *parse_unary(struct parsing *self)
{
    if (self->failed || self->depth >= MAX_DEPTH)
        return fail(self);
    self->depth++;
    const struct expression *value = parse_prefixed(self);
    self->depth--;
    return value;
}

/* 0 for a token that is no binary operator. */
static unsigned precedence_of(const struct tokens *tokens)
{
    static const char *const from_loosest[][5] = {
        {"||"},       {"&&"},     {"|"},           {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="},
        {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"},
    };
    for (unsigned at = 0; at < LENGTH_OF(from_loosest); at++)
        if (token_is_among(tokens, from_loosest[at]))
            return at + 1;
    return 0;
}

static const struct expression *parse_binary(struct parsing *self, unsigned looser)
{
    const struct expression *left = parse_unary(self);
    for (unsigned precedence; !self->failed && (precedence = precedence_of(self->tokens)) > looser;) {
        const char *sign = self->tokens->start;
        const unsigned operation = OPERATOR(sign[0], self->tokens->length > 1 ? sign[1] : 0);
        tokens_advance(self->tokens);
        self->depth++;
        left = keep_operation(self, operation, left, parse_binary(self, precedence));
        self->depth--;
    }
    return left;
}

const struct expression *parse_expression(struct parsing *self)
{
    const struct expression *condition = parse_binary(self, 0);
    if (self->failed || !tokens_skip(self->tokens, "?"))
        return condition;
    self->depth++;
    const struct expression *then = token_is(self->tokens, ":") ? condition : parse_expression(self);
    parse_expect(self, ":");
    const struct expression *otherwise = parse_expression(self);
    self->depth--;
    const struct integer_type type = common_type(then->type, otherwise->type);
    if (condition->kind != EXPRESSION_CONSTANT)
        return keep_expression(self,
                               (struct expression){EXPRESSION_CHOICE, type, .operands = {condition, then, otherwise}});
    const struct expression *chosen = condition->number ? then : otherwise;
    return chosen->is_number ? keep_cast(self, (struct c_type){.integer = type}, chosen) : chosen;
}

/* NOLINTEND(misc-no-recursion) */

const struct expression *argument_parse(struct tokens *tokens, struct format *format)
{
    struct parsing self = {.tokens = tokens, .format = format};
    const struct expression *argument = parse_expression(&self);
    return self.failed ? NULL : argument;
}
