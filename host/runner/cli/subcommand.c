#include "cli/subcommand.h"

#include <stdio.h>

#include "settings/option_reader.h"

const struct subcommand *const subcommands[] = {&new_subcommand, &check_subcommand, &list_subcommand, NULL};

struct parsed {
    const char *operand;
    const char *values[MOST_SUBCOMMAND_OPTIONS];
    bool help;
};

static void print_help(const struct subcommand *command)
{
    printf("Usage: perfhost %s %s [options]\n\n%s.\n\n", command->name, command->operand, command->summary);
    for (const ph_option *option = command->options; option->name; option++) {
        AUTO_FREE char *spelling = option->letter ? must_format("-%c, ", option->letter) : must_copy("    ");
        append_format(&spelling, "--%s %s", option->name, option->value_name ? option->value_name : "");
        printf("  %-26s %s", spelling, option->help);
        if (option->default_value)
            printf(" (default: %s)", option->default_value);
        putchar('\n');
    }
}

static struct error *take_operand(const struct subcommand *command, struct parsed *parsed, const char *word)
{
    if (parsed->operand)
        return error_usage("%s takes one %s, and '%s' is a second.", command->name, command->operand, word);
    parsed->operand = word;
    return NULL;
}

static struct error *parse(const struct subcommand *command, const char *const *words, struct parsed *parsed)
{
    static const ph_option help[] = {{.name = "help", .kind = PH_OPTION_FLAG, .letter = 'h'}, {0}};
    for (const ph_option *option = command->options; option->name; option++)
        parsed->values[option - command->options] = option->default_value;
    struct option_reader reader = {.next = words, .first = command->options, .second = help};
    struct argument argument;
    do {
        TRY(option_reader_next(&reader, &argument));
        if (argument.kind == ARGUMENT_UNKNOWN_OPTION)
            return error_usage("%s has no option %s.\nSee: perfhost %s --help", command->name, argument.text,
                               command->name);
        if (argument.kind == ARGUMENT_OPERAND)
            TRY(take_operand(command, parsed, argument.text));
        else if (argument.table == help)
            parsed->help = true;
        else if (argument.option)
            parsed->values[argument.option - command->options] = argument.text;
    } while (argument.kind != ARGUMENT_END && argument.kind != ARGUMENT_DASHES);
    for (; *reader.next; reader.next++)
        TRY(take_operand(command, parsed, *reader.next));
    if (!parsed->help && command->operand[0] != '[' && (!parsed->operand || !*parsed->operand))
        return error_usage("%s needs a %s.\nSee: perfhost %s --help", command->name, command->operand, command->name);
    return NULL;
}

struct error *run_subcommand(const struct subcommand *command, const char *const *words, subcommand_action *action)
{
    struct parsed parsed = {0};
    TRY(parse(command, words, &parsed));
    if (!parsed.help)
        return action(parsed.operand, parsed.values);
    print_help(command);
    return NULL;
}
