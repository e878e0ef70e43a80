/* Splitting a print format's string as perf 6.1 does, which differs from printf and from later libtraceevents. */
#include "trace/program.h"

#include "trace/address.h"
#include "trace/parser.h"

struct compiling {
    struct format *format;
    const struct sanitized_format *sanitized;
    struct program *program;
    /* The rest of the string, and the arguments that it has not used. */
    const char *at;
    const struct tep_print_arg *arguments;
    /* What will stand before the next conversion. */
    text_buffer literal;
};

static void add_step(struct compiling *self, struct step step)
{
    step.literal_length = self->literal.count;
    text_repeat(&self->literal, '\0', SHORT_LITERAL);
    step.literal = arena_copy(&self->format->arena, self->literal.items, self->literal.count);
    self->literal.count = 0;
    *ARRAY_PUSH(&self->program->steps) = step;
}

/* NULL when none is left. */
static const struct expression *next_argument(struct compiling *self)
{
    const struct tep_print_arg *parsed = self->arguments;
    if (!parsed)
        return NULL;
    self->arguments = parsed->next;
    return expression_compile(self->format, self->sanitized, parsed);
}

static void add_digit(struct padding *padding, char digit)
{
    int *number = padding->precision == NO_PRECISION ? &padding->width : &padding->precision;
    padding->zeros |= number == &padding->width && *number == 0 && digit == '0';
    *number = MIN(*number * 10 + (digit - '0'), MAX_PRINT_WIDTH);
}

/* Reads up to the conversion's letter. `*longs` counts 'l' up and 'h' down. False when a '*' has no argument. */
static bool read_modifiers(struct compiling *self, struct step *step, int *longs)
{
    for (; *self->at && strchr("#-.*hlLzZ0123456789", *self->at); self->at++) {
        const char modifier = *self->at;
        step->padding.alternate |= modifier == '#';
        step->padding.left_aligned |= modifier == '-';
        *longs = modifier == 'L' ? 2 : *longs + (modifier == 'l') - (modifier == 'h');
        if (modifier == '.') {
            step->padding.precision = 0;
        } else if (modifier >= '0' && modifier <= '9') {
            add_digit(&step->padding, modifier);
        } else if (modifier == '*') {
            if (step->star || !(step->star = next_argument(self)))
                return false;
            step->star_is_precision = step->padding.precision != NO_PRECISION;
        }
    }
    return true;
}

static bool add_number(struct compiling *self, struct step step, int longs)
{
    static const uint8_t sizes[] = {sizeof(char), sizeof(short), sizeof(int), sizeof(uint64_t), sizeof(uint64_t)};
    if (longs < -2 || longs > 2)
        return false;
    step.kind = STEP_NUMBER;
    step.letter = self->at[-1];
    step.size = sizes[longs + 2];
    /* perf hands printf only the low 32 bits of a %zd, so that is never negative. */
    const bool is_size = longs == 0 && (self->at[-2] | 0x20) == 'z';
    step.is_signed = (step.letter == 'd' || step.letter == 'i') && !is_size;
    step.is_plain = !step.star && !step.padding.width && step.padding.precision == NO_PRECISION &&
                    !step.padding.alternate && step.letter != 'o' && step.letter != 'X';
    add_step(self, step);
    return true;
}

/* Consumes the next character if it is one of `letters`. */
static char take_among(struct compiling *self, const char *letters)
{
    if (!*self->at || !strchr(letters, *self->at))
        return '\0';
    return *self->at++;
}

/* Consumes the rest of an extension such as "ISpc". False for an IP address of no known kind, which prints nothing. */
static bool take_address_options(struct compiling *self, char letter)
{
    if (letter != 'I' && letter != 'i') {
        take_among(self, letter == 'U' ? "LlBb" : "RF");
        return true;
    }
    const char kind = take_among(self, "46S");
    while (kind == 'S' && take_among(self, "pfs"))
        continue;
    if (kind == 'S' || kind == '4')
        take_among(self, "hnlb");
    if (kind == 'S' || kind == '6')
        take_among(self, "c");
    return kind != '\0';
}

/* perf's own words. */
static void add_wrong_type(struct compiling *self, enum tep_print_arg_type type)
{
    text_add(&self->literal, "ARG TYPE NOT FIELD BUT ");
    text_decimal(&self->literal, type);
}

static void add_address(struct compiling *self, struct step step, enum tep_print_arg_type type)
{
    const char *extension = self->at - 1;
    if (!take_address_options(self, *extension))
        return;
    if (step.argument->kind != EXPRESSION_FIELD) {
        add_wrong_type(self, type);
        return;
    }
    step.kind = STEP_ADDRESS;
    step.address = address_printer_new(extension, (size_t)(self->at - extension), step.argument->field->size,
                                       self->format->layout);
    add_step(self, step);
}

static void add_bytes(struct compiling *self, struct step step, enum tep_print_arg_type type)
{
    const char option = take_among(self, "CDN");
    step.kind = STEP_BYTES;
    step.separator = option == 'C' ? ":" : option == 'D' ? "-" : option == 'N' ? "" : " ";
    if (step.argument->kind == EXPRESSION_DYNAMIC_ARRAY)
        add_step(self, step);
    else
        add_wrong_type(self, type);
}

/* The letters of an extension that perf does not know stay in the text. */
static void add_pointer(struct compiling *self, struct step step, enum tep_print_arg_type type)
{
    if (take_among(self, "MmIiU")) {
        add_address(self, step, type);
    } else if (take_among(self, "h")) {
        add_bytes(self, step, type);
    } else {
        step.kind = take_among(self, "SF")   ? STEP_FUNCTION_AND_OFFSET
                    : take_among(self, "sf") ? STEP_FUNCTION
                                             : STEP_POINTER;
        add_step(self, step);
    }
}

static bool add_conversion(struct compiling *self)
{
    struct step step = {.kind = STEP_STRING, .padding.precision = NO_PRECISION};
    int longs = 0;
    if (!read_modifiers(self, &step, &longs))
        return false;
    const char letter = take_among(self, "duixXosp");
    if (!letter) {
        /* perf marks any other letter, %c too, and does not use up its argument. */
        if (*self->at)
            text_write(&self->literal, (const char[]){'>', *self->at++, '<'}, 3);
        return true;
    }
    if (!self->arguments)
        return false;
    const enum tep_print_arg_type type = self->arguments->type;
    step.argument = next_argument(self);
    if (letter == 's')
        add_step(self, step);
    else if (letter == 'p')
        add_pointer(self, step, type);
    else
        return add_number(self, step, longs);
    return true;
}

static const char *unescaped(const char *character)
{
    return *character == 'n' ? "\n" : *character == 't' ? "\t" : *character == 'r' ? "\r" : character;
}

static bool add_steps(struct compiling *self)
{
    while (*self->at) {
        const char *character = self->at++;
        if (*character == '\\' && *self->at)
            text_write(&self->literal, unescaped(self->at++), 1);
        else if (*character != '%' || take_among(self, "%"))
            text_write(&self->literal, character, 1);
        else if (!add_conversion(self))
            return false;
    }
    if (self->literal.count || !self->program->steps.count)
        add_step(self, (struct step){.kind = STEP_LITERAL});
    return true;
}

static void drop_steps(struct program *program)
{
    while (program->steps.count)
        address_printer_free(program->steps.items[--program->steps.count].address);
}

struct program *program_compile(struct format *format, const struct tep_event *event,
                                const struct sanitized_format *sanitized)
{
    struct program *program = NEW(struct program);
    if (!event || !sanitized->print_string || (unsigned)event->flags & TEP_EVENT_FL_FAILED)
        return program;
    struct compiling compiling = {format, sanitized, program, sanitized->print_string, event->print_fmt.args, {0}};
    if (!add_steps(&compiling))
        drop_steps(program);
    free(compiling.literal.items);
    return program;
}

void program_free(struct program *program)
{
    drop_steps(program);
    free(program->steps.items);
    free(program);
}
