#include "cli/help.h"

#include <stdio.h>

#include "cli/arguments.h"
#include "settings/option_reader.h"

enum { SPELLING_WIDTH = 26 };

static void print_options(const ph_option *options)
{
    for (const ph_option *option = options; option->name; option++) {
        AUTO_FREE char *spelling = option->letter ? must_format("-%c, ", option->letter) : must_copy("    ");
        append_format(&spelling, "--%s", option->name);
        if (option->kind != PH_OPTION_FLAG)
            append_format(&spelling, "%s%s", option->flags & OPTION_VALUE_IS_OPTIONAL ? "=" : " ", option->value_name);
        if (strlen(spelling) > SPELLING_WIDTH)
            append_format(&spelling, "\n  %*s", SPELLING_WIDTH, "");
        printf("  %-*s  %s", SPELLING_WIDTH, spelling, option->help);
        if (option->default_value)
            printf(" (default: %s)", option->default_value);
        putchar('\n');
    }
}

void print_host_help(void)
{
    puts("perfhost runs native plugins over perf recordings.\n"
         "\n"
         "Usage: perfhost NAME [OPTION]...                the same as --plugin NAME\n"
         "       perfhost [-i FILE]... [OPTION]... --plugin NAME|PATH [-o FILE] [ITS OPTIONS] [--plugin ...]...\n"
         "       perfhost NAME [OPTION]... -- COMMAND...  record COMMAND with perf, and analyse it as it runs\n"
         "       perfhost NAME [OPTION]... --live         record the system, or --pid, until Ctrl-C or for --duration\n"
         "       perfhost new DIR [--lang c|rust] [--from perf.data | --example NAME]\n"
         "       perfhost check PLUGIN | list | info [-i FILE]\n"
         "\n"
         "After --plugin X, an option that X declares is X's; `perfhost X --help` shows those. The host's:");
    print_options(host_options);
    puts("\nExit codes: 0 done; 1 failed; 2 wrong usage; 3 the result is written, but the recording was damaged.");
}

void print_plugin_help(const struct loaded_plugin *plugin)
{
    const ph_plugin *descriptor = &plugin->descriptor;
    printf("%s: %s\n", descriptor->name, descriptor->summary);
    if (descriptor->description)
        printf("\n%s%s", descriptor->description, ends_with(descriptor->description, "\n") ? "" : "\n");
    if (plugin->options.count) {
        puts("\nOptions:");
        print_options(plugin->options.items);
    }
    puts("\n`perfhost --help` shows the options that every plugin has, such as -i, -o and the filters.");
}
