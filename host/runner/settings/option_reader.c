#include "settings/option_reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include <perfhost/sdk/durations.h>

static bool is_choice(const char *choices, const char *value)
{
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        if (length == strlen(value) && strncmp(choices, value, length) == 0)
            return true;
    }
    return false;
}

static bool is_integer(const char *value)
{
    char *end;
    errno = 0;
    (void)strtoll(value, &end, 10);
    return !errno && end > value && !*end && !isspace((unsigned char)*value);
}

static struct error *check_value(const ph_option *option, const char *value)
{
    if (option->kind == PH_OPTION_INTEGER && !is_integer(value))
        return error_usage("--%s takes a whole number, and \"%s\" is none.", option->name, value);
    if (option->kind == PH_OPTION_DURATION && !ph_parse_time(value, &(ph_time){0}))
        return error_usage("--%s takes a time, and \"%s\" is none, or is too long.\n"
                           "Give a number and a unit, as in 250ms. The units are " PH_TIME_UNITS ".",
                           option->name, value);
    if (option->kind == PH_OPTION_CHOICE && !is_choice(option->value_name, value))
        return error_usage("--%s cannot be \"%s\".\nChoose one of: %s", option->name, value, option->value_name);
    return NULL;
}

/* `attached` is a value in the option's own word, or NULL. */
static struct error *take_value(struct option_reader *reader, struct argument *argument, const char *attached)
{
    const ph_option *option = argument->option;
    if (option->kind == PH_OPTION_FLAG && attached)
        return error_usage("--%s takes no value.", option->name);
    const bool stands_alone = option->kind == PH_OPTION_FLAG || option->flags & OPTION_VALUE_IS_OPTIONAL;
    if (!attached && !stands_alone && !*reader->next)
        return error_usage("--%s needs a value: --%s %s", option->name, option->name, option->value_name);
    argument->text = attached ? attached : stands_alone ? "" : *reader->next++;
    return check_value(option, argument->text);
}

static bool is_spelled(const ph_option *option, const char *spelling)
{
    return spelling[1] == '-' && spelling[2] ? strcmp(option->name, spelling + 2) == 0
                                             : option->letter == (uint8_t)spelling[1];
}

/* Looks the reader's spelling up. */
static struct argument look_up(const struct option_reader *reader)
{
    const ph_option *const tables[] = {reader->first, reader->second};
    for (size_t at = 0; at < LENGTH_OF(tables); at++)
        for (const ph_option *option = tables[at]; option && option->name; option++)
            if (is_spelled(option, reader->spelling))
                return (struct argument){ARGUMENT_OPTION, option, tables[at]};
    return (struct argument){.kind = ARGUMENT_UNKNOWN_OPTION, .text = reader->spelling};
}

static struct error *take_long_option(struct option_reader *reader, struct argument *argument, const char *word)
{
    const char *equals = strchr(word, '=');
    snprintf(reader->spelling, sizeof reader->spelling, "%.*s", (int)strcspn(word, "="), word);
    *argument = look_up(reader);
    return argument->option ? take_value(reader, argument, equals ? equals + 1 : NULL) : NULL;
}

static struct error *take_letter(struct option_reader *reader, struct argument *argument, const char *letters)
{
    snprintf(reader->spelling, sizeof reader->spelling, "-%c", *letters);
    *argument = look_up(reader);
    const char *rest = letters[1] ? letters + 1 : NULL;
    const bool is_flag = argument->option && argument->option->kind == PH_OPTION_FLAG;
    reader->letters = is_flag ? rest : NULL;
    return argument->option ? take_value(reader, argument, is_flag ? NULL : rest) : NULL;
}

struct error *option_reader_next(struct option_reader *reader, struct argument *argument)
{
    if (reader->letters)
        return take_letter(reader, argument, reader->letters);
    const char *word = *reader->next;
    reader->next += word != NULL;
    if (!word)
        *argument = (struct argument){.kind = ARGUMENT_END};
    else if (strcmp(word, "--") == 0)
        *argument = (struct argument){.kind = ARGUMENT_DASHES};
    else if (starts_with(word, "--"))
        return take_long_option(reader, argument, word);
    else if (word[0] == '-' && word[1])
        return take_letter(reader, argument, word + 1);
    else
        *argument = (struct argument){.kind = ARGUMENT_OPERAND, .text = word};
    return NULL;
}
