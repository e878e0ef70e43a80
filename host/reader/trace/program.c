/* Compiling a print format: its string, split as the kernel's printf splits it, and its arguments. */
#include "trace/program.h"

#include "trace/address.h"

struct compiling {
    struct format *format;
    struct program *program;
    /* The rest of the string, and of the arguments. */
    const char *at;
    ARRAY(const struct expression *) arguments;
    size_t arguments_used;
    /* What will stand before the next conversion. */
    text_buffer literal;
};

static bool add_step(struct compiling *self, struct step step)
{
    step.literal_length = self->literal.count;
    text_repeat(&self->literal, '\0', SHORT_LITERAL);
    step.literal = arena_copy(&self->format->arena, self->literal.items, self->literal.count);
    self->literal.count = 0;
    *ARRAY_PUSH(&self->program->steps) = step;
    return true;
}

/* NULL when none is left. */
static const struct expression *next_argument(struct compiling *self)
{
    return self->arguments_used < self->arguments.count ? self->arguments.items[self->arguments_used++] : NULL;
}

/* Consumes the next character if it is one of `letters`. */
static char take_among(struct compiling *self, const char *letters)
{
    if (!*self->at || !strchr(letters, *self->at))
        return '\0';
    return *self->at++;
}

static void add_digit(struct padding *padding, char digit)
{
    int *number = padding->precision == NO_PRECISION ? &padding->width : &padding->precision;
    padding->zeros |= number == &padding->width && *number == 0 && digit == '0';
    *number = MIN(*number * 10 + (digit - '0'), MAX_PRINT_WIDTH);
}

/* Reads the flags, the width and the precision. False when a '*' has no number. */
static bool read_padding(struct compiling *self, struct step *step)
{
    for (char modifier; (modifier = take_among(self, "#-+ .*0123456789"));) {
        step->padding.alternate |= modifier == '#';
        step->padding.left_aligned |= modifier == '-';
        if (modifier == '+' || modifier == ' ') {
            step->padding.positive_sign = modifier == '+' ? "+" : " ";
        } else if (modifier == '.') {
            step->padding.precision = 0;
        } else if (modifier >= '0' && modifier <= '9') {
            add_digit(&step->padding, modifier);
        } else if (modifier == '*') {
            if (step->star || !(step->star = next_argument(self)) || !step->star->is_number)
                return false;
            step->star_is_precision = step->padding.precision != NO_PRECISION;
        }
    }
    return true;
}

static uint8_t read_size(struct compiling *self)
{
    if (take_among(self, "h"))
        return take_among(self, "h") ? sizeof(uint8_t) : sizeof(uint16_t);
    if (take_among(self, "lzZt"))
        return take_among(self, "l") ? sizeof(uint64_t) : self->format->layout.long_size;
    return take_among(self, "L") ? sizeof(uint64_t) : sizeof(uint32_t);
}

static bool add_number(struct compiling *self, struct step step)
{
    step.kind = step.letter == 'c' ? STEP_CHARACTER : STEP_NUMBER;
    step.type.is_signed = step.letter == 'd' || step.letter == 'i';
    step.is_plain = !step.star && !step.padding.width && step.padding.precision == NO_PRECISION &&
                    !step.padding.alternate && !step.padding.positive_sign && step.letter != 'o' && step.letter != 'X';
    return step.argument->is_number && add_step(self, step);
}

/* The extension, such as "ISpc", is the rest of a %p. */
static bool add_address(struct compiling *self, struct step step, const char *extension)
{
    if (step.argument->kind != EXPRESSION_DATA)
        return false;
    step.kind = STEP_ADDRESS;
    step.address = address_printer_new(extension, (size_t)(self->at - extension), self->format->layout);
    return step.address && add_step(self, step);
}

static bool add_bytes(struct compiling *self, struct step step, char option)
{
    step.kind = STEP_BYTES;
    step.separator = option == 'C' ? ":" : option == 'D' ? "-" : option == 'N' ? "" : " ";
    return step.argument->kind == EXPRESSION_DATA && add_step(self, step);
}

static bool add_pointer(struct compiling *self, struct step step)
{
    const char *extension = self->at;
    while (take_among(self, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"))
        continue;
    const char kind = (char)(self->at > extension ? *extension : 'x');
    if (strchr("MmIiU", kind))
        return add_address(self, step, extension);
    if (kind == 'h')
        return add_bytes(self, step, extension[1]);
    step.kind = strchr("SFB", kind) ? STEP_FUNCTION_AND_OFFSET : strchr("sf", kind) ? STEP_FUNCTION : STEP_POINTER;
    return step.argument->is_number && add_step(self, step);
}

static bool add_conversion(struct compiling *self)
{
    struct step step = {.kind = STEP_STRING, .padding.precision = NO_PRECISION};
    if (!read_padding(self, &step))
        return false;
    step.type.size = read_size(self);
    step.letter = take_among(self, "duixXocsp");
    step.argument = next_argument(self);
    if (!step.letter || !step.argument)
        return false;
    if (step.letter == 's')
        return step.argument->is_text && add_step(self, step);
    return step.letter == 'p' ? add_pointer(self, step) : add_number(self, step);
}

static bool add_steps(struct compiling *self)
{
    while (*self->at) {
        const char *character = self->at++;
        if (*character != '%' || take_among(self, "%"))
            text_write(&self->literal, character, 1);
        else if (!add_conversion(self))
            return false;
    }
    if (self->literal.count || !self->program->steps.count)
        add_step(self, (struct step){.kind = STEP_LITERAL});
    return true;
}

static bool read_print_format(struct compiling *self, struct tokens tokens)
{
    if (!tokens_skip(&tokens, "print") || !tokens_skip(&tokens, "fmt") || !tokens_skip(&tokens, ":") ||
        tokens.kind != TOKEN_QUOTED)
        return false;
    self->at = tokens_take_quoted(&tokens, &self->format->arena);
    while (tokens_skip(&tokens, ",")) {
        const struct expression *argument = argument_parse(&tokens, self->format);
        if (!argument)
            return false;
        *ARRAY_PUSH(&self->arguments) = argument;
    }
    return tokens.kind == TOKEN_END;
}

static void drop_steps(struct program *program)
{
    while (program->steps.count)
        address_printer_free(program->steps.items[--program->steps.count].address);
}

struct program *program_compile(struct format *format, struct bytes source)
{
    struct compiling self = {.format = format, .program = NEW(struct program)};
    if (!read_print_format(&self, tokens_over(source)) || !add_steps(&self))
        drop_steps(self.program);
    free(self.arguments.items);
    free(self.literal.items);
    return self.program;
}

void program_free(struct program *program)
{
    drop_steps(program);
    free(program->steps.items);
    free(program);
}
