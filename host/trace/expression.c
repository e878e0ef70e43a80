#include "trace/expression.h"

#include "trace/parser.h"

#define PAIR(first, second) ((unsigned)(first) | (unsigned)(second) << 8)

enum { SHIFT_MASK = 63 };

struct compiling {
    struct format *format;
    const struct sanitized_format *sanitized;
};

/* NOLINTBEGIN(misc-no-recursion): the sanitizer bounds the depth. */

/* A unary operator has its operand on the right. */
static uint64_t operate(unsigned operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case '&':
        return left & right;
    case '|':
        return left | right;
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return right ? left / right : 0;
    case '%':
        return right ? left % right : 0;
    case '~':
        return ~right;
    case '!':
        return !right;
    case '<':
        return left < right;
    case '>':
        return left > right;
    case PAIR('<', '<'):
        return left << (right & SHIFT_MASK);
    case PAIR('>', '>'):
        return left >> (right & SHIFT_MASK);
    case PAIR('<', '='):
        return left <= right;
    case PAIR('>', '='):
        return left >= right;
    case PAIR('=', '='):
        return left == right;
    case PAIR('!', '='):
        return left != right;
    case PAIR('&', '&'):
        return left && right;
    case PAIR('|', '|'):
        return left || right;
    default:
        /* perf parses '^' but cannot compute it. */
        return 0;
    }
}

uint64_t expression_compute(const struct expression *expression, const struct payload *payload)
{
    const struct field *field = expression->field;
    const struct expression *const *operands = expression->operands;
    switch (expression->kind) {
    case EXPRESSION_CONSTANT:
        return expression->number;
    case EXPRESSION_FIELD:
        return payload_number(payload, field->offset, field->size);
    case EXPRESSION_DYNAMIC_LENGTH:
        return payload_number(payload, field->offset, field->size) >> LOCATION_LENGTH_SHIFT;
    case EXPRESSION_ELEMENT: {
        const uint64_t offset = field->offset + expression_value(operands[0], payload) * field->printed_element_size;
        return payload_number(payload, offset, field->printed_element_size) & expression->number;
    }
    case EXPRESSION_DYNAMIC_ELEMENT: {
        /* perf takes this index for a number of bytes. */
        const uint64_t offset = payload_start(payload, field) + expression_value(operands[0], payload);
        return payload_number(payload, offset, (uint32_t)operands[1]->number) & expression->number;
    }
    case EXPRESSION_CHOICE:
        return expression_value(operands[expression_value(operands[0], payload) ? 1 : 2], payload);
    case EXPRESSION_OPERATION:
        return operate(expression->operation, expression_value(operands[0], payload),
                       expression_value(operands[1], payload));
    default:
        return 0;
    }
}

static bool reads_field(const struct expression *expression, const struct field *field)
{
    bool found = expression && expression->field == field;
    for (size_t at = 0; expression && !found && at < LENGTH_OF(expression->operands); at++)
        found = reads_field(expression->operands[at], field);
    return found;
}

bool expression_names_field(const struct expression *expression, const struct field *field)
{
    if (expression->kind == EXPRESSION_CHOICE)
        return expression_names_field(expression->operands[1], field) ||
               expression_names_field(expression->operands[2], field);
    return (expression->kind == EXPRESSION_FLAGS || expression->kind == EXPRESSION_SYMBOL) &&
           reads_field(expression, field);
}

static const struct expression *compile(const struct compiling *self, const struct tep_print_arg *parsed);

static const struct expression *keep(const struct compiling *self, struct expression expression)
{
    const struct field *field = expression.field;
    if (expression.kind == EXPRESSION_FIELD) {
        expression.plain_offset = field->offset;
        expression.plain_size = field->size;
    } else if (expression.kind == EXPRESSION_ELEMENT && expression.operands[0]->kind == EXPRESSION_CONSTANT &&
               expression.number == UINT64_MAX) {
        expression.plain_offset = field->offset + expression.operands[0]->number * field->printed_element_size;
        expression.plain_size = field->printed_element_size;
    }
    return memcpy(ARENA_NEW(&self->format->arena, struct expression), &expression, sizeof expression);
}

static const struct expression *constant(const struct compiling *self, uint64_t number)
{
    return keep(self, (struct expression){.number = number});
}

static const char *keep_atom(const struct compiling *self, const char *atom)
{
    return arena_string(&self->format->arena, atom ? sanitized_atom(self->sanitized, atom) : "");
}

static const struct expression *operation(const struct compiling *self, unsigned operation,
                                          const struct expression *left, const struct expression *right)
{
    if (left->kind == EXPRESSION_CONSTANT && right->kind == EXPRESSION_CONSTANT)
        return constant(self, operate(operation, left->number, right->number));
    return keep(self, (struct expression){EXPRESSION_OPERATION, operation, .operands = {left, right}});
}

/* perf's casts only cut a value short, and know only these types. `suffix` is " *" for a pointer's target. */
static uint64_t mask_of_cast(const char *type, const char *suffix)
{
    static const struct {
        const char *type;
        uint64_t mask;
    } casts[] = {
        {"u8", UINT8_MAX},   {"s8", UINT8_MAX},   {"char", UINT8_MAX},   {"unsigned char", UINT8_MAX},
        {"u16", UINT16_MAX}, {"s16", UINT16_MAX}, {"short", UINT16_MAX}, {"unsigned short", UINT16_MAX},
        {"u32", UINT32_MAX}, {"s32", UINT32_MAX}, {"int", UINT32_MAX},   {"unsigned int", UINT32_MAX},
    };
    for (size_t at = 0; at < LENGTH_OF(casts); at++)
        if (starts_with(type, casts[at].type) && strcmp(type + strlen(casts[at].type), suffix) == 0)
            return casts[at].mask;
    return UINT64_MAX;
}

static const struct tep_print_arg *without_casts(const struct tep_print_arg *parsed)
{
    while (parsed->type == TEP_PRINT_TYPE)
        parsed = parsed->typecast.item;
    return parsed;
}

/* NULL when it is not simply a field. */
static const struct field *field_of(const struct compiling *self, const struct tep_print_arg *parsed)
{
    switch (parsed->type) {
    case TEP_PRINT_FIELD:
        return format_find_field(self->format, parsed->field.name);
    case TEP_PRINT_STRING:
        return format_find_field(self->format, parsed->string.string);
    case TEP_PRINT_BITMASK:
        return format_find_field(self->format, parsed->bitmask.bitmask);
    case TEP_PRINT_DYNAMIC_ARRAY:
    case TEP_PRINT_DYNAMIC_ARRAY_LEN:
        return format_find_field(self->format, parsed->dynarray.field->name);
    default:
        return NULL;
    }
}

/* `expression` lacks only its field, which is `parsed`. */
static const struct expression *on_field(const struct compiling *self, const struct tep_print_arg *parsed,
                                         struct expression expression)
{
    expression.field = field_of(self, without_casts(parsed));
    return expression.field ? keep(self, expression) : constant(self, 0);
}

static const struct expression *element(const struct compiling *self, const struct tep_print_arg_op *parsed)
{
    const struct tep_print_arg *array = without_casts(parsed->left);
    const struct field *field = field_of(self, array);
    if (!field || (array->type != TEP_PRINT_FIELD && array->type != TEP_PRINT_DYNAMIC_ARRAY))
        return constant(self, 0);
    const uint32_t size = field->printed_element_size ? field->printed_element_size : self->format->layout.long_size;
    return keep(self,
                (struct expression){
                    array->type == TEP_PRINT_FIELD ? EXPRESSION_ELEMENT : EXPRESSION_DYNAMIC_ELEMENT,
                    .number = array == parsed->left ? UINT64_MAX : mask_of_cast(parsed->left->typecast.type, " *"),
                    .field = field,
                    .operands = {compile(self, parsed->right), constant(self, size)},
                });
}

static const struct expression *operator_node(const struct compiling *self, const struct tep_print_arg_op *parsed)
{
    if (parsed->op[0] == '[')
        return element(self, parsed);
    const struct expression *left = compile(self, parsed->left);
    if (parsed->op[0] != '?')
        return operation(self, PAIR(parsed->op[0], parsed->op[1]), left, compile(self, parsed->right));
    if (parsed->right->type != TEP_PRINT_OP)
        return constant(self, 0);
    const struct tep_print_arg_op *branches = &parsed->right->op;
    return keep(self, (struct expression){EXPRESSION_CHOICE, .operands = {left, compile(self, branches->left),
                                                                          compile(self, branches->right)}});
}

/* Old kernels left some enums as names. perf knows these, and takes any other, and any negative number, for -1. */
static int64_t value_of_entry(const char *text)
{
    static const struct value_name known[] = {
        {0, "HI_SOFTIRQ"},      {1, "TIMER_SOFTIRQ"},    {2, "NET_TX_SOFTIRQ"},    {3, "NET_RX_SOFTIRQ"},
        {4, "BLOCK_SOFTIRQ"},   {5, "IRQ_POLL_SOFTIRQ"}, {6, "TASKLET_SOFTIRQ"},   {7, "SCHED_SOFTIRQ"},
        {8, "HRTIMER_SOFTIRQ"}, {9, "RCU_SOFTIRQ"},      {0, "HRTIMER_NORESTART"}, {1, "HRTIMER_RESTART"},
    };
    if (text[0] >= '0' && text[0] <= '9')
        return (int64_t)strtoull(text, NULL, 0);
    for (size_t at = 0; at < LENGTH_OF(known); at++)
        if (strcmp(text, known[at].name) == 0)
            return known[at].value;
    return -1;
}

static const struct expression *named(const struct compiling *self, enum expression_kind kind,
                                      const struct tep_print_arg *operand, const struct tep_print_flag_sym *entries,
                                      const char *delimiter)
{
    size_t count = 0;
    for (const struct tep_print_flag_sym *entry = entries; entry; entry = entry->next)
        count++;
    struct value_name *names = arena_allocate(&self->format->arena, count * sizeof *names);
    for (struct value_name *name = names; entries; entries = entries->next)
        *name++ = (struct value_name){value_of_entry(sanitized_atom(self->sanitized, entries->value)),
                                      keep_atom(self, entries->str)};
    return keep(self, (struct expression){kind, .text = keep_atom(self, delimiter),
                                          .operands = {compile(self, operand)}, .names = names, .name_count = count});
}

static const struct expression *compile(const struct compiling *self, const struct tep_print_arg *parsed)
{
    switch (parsed->type) {
    case TEP_PRINT_ATOM: {
        const char *text = keep_atom(self, parsed->atom.atom);
        return keep(self, (struct expression){.number = strtoull(text, NULL, 0), .text = text});
    }
    case TEP_PRINT_FIELD:
        return on_field(self, parsed, (struct expression){.kind = EXPRESSION_FIELD});
    case TEP_PRINT_STRING:
        return on_field(self, parsed, (struct expression){.kind = EXPRESSION_STRING});
    case TEP_PRINT_BITMASK:
        return on_field(self, parsed, (struct expression){.kind = EXPRESSION_BITMASK});
    case TEP_PRINT_DYNAMIC_ARRAY:
        return on_field(self, parsed, (struct expression){.kind = EXPRESSION_DYNAMIC_ARRAY});
    case TEP_PRINT_DYNAMIC_ARRAY_LEN:
        return on_field(self, parsed, (struct expression){.kind = EXPRESSION_DYNAMIC_LENGTH});
    case TEP_PRINT_HEX:
    case TEP_PRINT_HEX_STR:
        return on_field(self, parsed->hex.field,
                        (struct expression){EXPRESSION_HEX, .text = parsed->type == TEP_PRINT_HEX ? " " : "",
                                            .operands = {compile(self, parsed->hex.size)}});
    case TEP_PRINT_INT_ARRAY:
        return on_field(
            self, parsed->int_array.field,
            (struct expression){EXPRESSION_INTEGERS, .operands = {compile(self, parsed->int_array.count),
                                                                  compile(self, parsed->int_array.el_size)}});
    case TEP_PRINT_FLAGS:
        return named(self, EXPRESSION_FLAGS, parsed->flags.field, parsed->flags.flags, parsed->flags.delim);
    case TEP_PRINT_SYMBOL:
        return named(self, EXPRESSION_SYMBOL, parsed->symbol.field, parsed->symbol.symbols, NULL);
    case TEP_PRINT_TYPE:
        return operation(self, '&', compile(self, parsed->typecast.item),
                         constant(self, mask_of_cast(parsed->typecast.type, "")));
    case TEP_PRINT_OP:
        return operator_node(self, &parsed->op);
    default:
        return constant(self, 0);
    }
}

/* NOLINTEND(misc-no-recursion) */

const struct expression *expression_compile(struct format *format, const struct sanitized_format *sanitized,
                                            const struct tep_print_arg *parsed)
{
    return compile(&(struct compiling){format, sanitized}, parsed);
}
