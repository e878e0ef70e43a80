#include "cli/subcommand.h"

#include <stdio.h>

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

static const ph_option *find_option(const struct subcommand *command, const char *word)
{
    for (const ph_option *option = command->options; option->name; option++) {
        AUTO_FREE char *spelling = must_format("--%s", option->name);
        if ((strcspn(word, "=") == strlen(spelling) && starts_with(word, spelling)) ||
            (word[1] == (char)option->letter && !word[2]))
            return option;
    }
    return NULL;
}

static struct error *check_choice(const ph_option *option, const char *value)
{
    AUTO_FREE char *choices = must_format("|%s|", option->value_name);
    AUTO_FREE char *choice = must_format("|%s|", value);
    if (option->kind != PH_OPTION_CHOICE || (strstr(choices, choice) && !strchr(value, '|')))
        return NULL;
    return error_usage("--%s takes %s, not '%s'.", option->name, option->value_name, value);
}

/* Moves `*words` to the last word that it uses. */
static struct error *take_option(const struct subcommand *command, const char *const **words, struct parsed *parsed)
{
    const char *equals = strchr(**words, '=');
    const ph_option *option = find_option(command, **words);
    if (!option || (equals && option->kind == PH_OPTION_FLAG))
        return error_usage("%s has no option %s.\nSee: perfhost %s --help", command->name, **words, command->name);
    const char *value = option->kind == PH_OPTION_FLAG ? "" : equals ? equals + 1 : *++*words;
    if (!value)
        return error_usage("--%s needs a value: %s.", option->name, option->value_name);
    parsed->values[option - command->options] = value;
    return option->kind == PH_OPTION_FLAG ? NULL : check_choice(option, value);
}

static struct error *parse(const struct subcommand *command, const char *const *words, struct parsed *parsed)
{
    for (const ph_option *option = command->options; option->name; option++)
        parsed->values[option - command->options] = option->default_value;
    for (bool options = true; *words; words++) {
        if (options && (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0))
            parsed->help = true;
        else if (options && strcmp(*words, "--") == 0)
            options = false;
        else if (options && (*words)[0] == '-' && (*words)[1])
            TRY(take_option(command, &words, parsed));
        else if (parsed->operand)
            return error_usage("%s takes one %s, and '%s' is a second.", command->name, command->operand, *words);
        else
            parsed->operand = *words;
    }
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
