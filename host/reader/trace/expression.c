#include "trace/expression.h"

enum { SHIFT_MASK = 63 };

static struct integer_type promoted(struct integer_type type)
{
    return type.size < sizeof(int32_t) ? (struct integer_type){sizeof(int32_t), true} : type;
}

struct integer_type common_type(struct integer_type left, struct integer_type right)
{
    left = promoted(left);
    right = promoted(right);
    if (left.size != right.size)
        return left.size > right.size ? left : right;
    return (struct integer_type){left.size, left.is_signed && right.is_signed};
}

static uint64_t divide(unsigned operation, uint64_t left, uint64_t right, bool is_signed)
{
    if (right == 0)
        return 0;
    if (!is_signed)
        return operation == '/' ? left / right : left % right;
    if (right == UINT64_MAX)
        return operation == '/' ? 0 - left : 0;
    return (uint64_t)(operation == '/' ? (int64_t)left / (int64_t)right : (int64_t)left % (int64_t)right);
}

static bool is_less(uint64_t first, uint64_t second, bool is_signed)
{
    return is_signed ? (int64_t)first < (int64_t)second : first < second;
}

/* `type` is the one that both operands have been converted to. */
static uint64_t operate(unsigned operation, uint64_t left, uint64_t right, struct integer_type type)
{
    switch (operation) {
    case '&':
        return left & right;
    case '|':
        return left | right;
    case '^':
        return left ^ right;
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
    case '%':
        return divide(operation, left, right, type.is_signed);
    case OPERATOR('<', '<'):
        return left << (right & SHIFT_MASK);
    case OPERATOR('>', '>'):
        return type.is_signed ? (uint64_t)((int64_t)left >> (right & SHIFT_MASK)) : left >> (right & SHIFT_MASK);
    case '<':
        return is_less(left, right, type.is_signed);
    case '>':
        return is_less(right, left, type.is_signed);
    case OPERATOR('<', '='):
        return !is_less(right, left, type.is_signed);
    case OPERATOR('>', '='):
        return !is_less(left, right, type.is_signed);
    case OPERATOR('=', '='):
        return left == right;
    case OPERATOR('!', '='):
        return left != right;
    case OPERATOR('&', '&'):
        return left && right;
    default:
        return left || right;
    }
}

/* NOLINTBEGIN(misc-no-recursion): the parser bounds the height. */

static uint64_t compute_unconverted(const struct expression *expression, const struct payload *payload)
{
    const struct expression *const *operands = expression->operands;
    const struct integer_type stored = expression->stored;
    switch (expression->kind) {
    case EXPRESSION_ELEMENT: {
        const uint64_t index = expression_value(operands[0], payload);
        if (index >= payload_length(payload, expression->field) / stored.size)
            return 0;
        return payload_number(payload, payload_start(payload, expression->field) + index * stored.size, stored.size);
    }
    case EXPRESSION_LENGTH:
        return payload_length(payload, expression->field);
    case EXPRESSION_CAST:
        return expression_value(operands[0], payload);
    case EXPRESSION_CHOICE:
        return expression_value(operands[expression_value(operands[0], payload) ? 1 : 2], payload);
    case EXPRESSION_OPERATION:
        return operate(expression->operation, convert_integer(expression_value(operands[0], payload), stored),
                       convert_integer(expression_value(operands[1], payload), stored), stored);
    default:
        return 0;
    }
}

uint64_t expression_compute(const struct expression *expression, const struct payload *payload)
{
    return convert_integer(compute_unconverted(expression, payload), expression->type);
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

/* NOLINTEND(misc-no-recursion) */
