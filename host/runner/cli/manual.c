#include "cli/manual.h"

#include <stdio.h>

#include "cli/arguments.h"
#include "cli/subcommand.h"
#include "settings/option_reader.h"

static void print_escaped(const char *text)
{
    for (; *text; text++) {
        if (*text == '\\')
            fputs("\\e", stdout);
        else if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '|')
            fputs("|\\:", stdout);
        else if (*text == '\n')
            fputs("\n\\&", stdout);
        else
            putchar(*text);
    }
}

/* "\&" keeps a leading dot or quote from being a request. */
static void print_line(const char *text)
{
    fputs("\\&", stdout);
    print_escaped(text);
    putchar('\n');
}

static void print_option(const ph_option *option)
{
    fputs(".TP\n", stdout);
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    fputs("\\fB\\-\\-", stdout);
    print_escaped(option->name);
    fputs("\\fR", stdout);
    if (option->value_name) {
        /* An optional value comes only after '='. */
        fputs(option->flags & OPTION_VALUE_IS_OPTIONAL ? "=\\fI" : " \\fI", stdout);
        print_escaped(option->value_name);
        fputs("\\fR", stdout);
    }
    putchar('\n');
    AUTO_FREE char *help = must_copy(option->help ? option->help : "");
    if (option->default_value)
        append_format(&help, " (default: %s)", option->default_value);
    print_line(help);
}

static void print_heading(const char *title, const char *summary)
{
    fputs(".SS \"", stdout);
    print_escaped(title);
    fputs("\"\n", stdout);
    AUTO_FREE char *sentence = must_format("%s.", summary ? summary : "A plugin");
    print_line(sentence);
}

void print_manual_start(void)
{
    puts(".SH OPTIONS");
    for (const ph_option *option = host_options; option->name; option++)
        print_option(option);
    puts(".SH COMMANDS");
    for (const struct subcommand *const *command = subcommands; *command; command++) {
        AUTO_FREE char *title = must_format("%s %s", (*command)->name, (*command)->operand);
        print_heading(title, (*command)->summary);
        for (const ph_option *option = (*command)->options; option->name; option++)
            print_option(option);
    }
    puts(".SH PLUGINS");
}

void print_manual_plugin(const char *name, const struct loaded_plugin *plugin)
{
    print_heading(name, plugin->descriptor.summary);
    if (plugin->descriptor.description) {
        puts(".PP");
        print_line(plugin->descriptor.description);
    }
    for (size_t at = 0; at < plugin->options.count; at++)
        print_option(&plugin->options.items[at]);
}

void print_manual_recipe(const char *name, const char *summary)
{
    fputs(".TP\n.B ", stdout);
    print_line(name);
    print_line(summary);
}
