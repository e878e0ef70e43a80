/* perfhost list: the plugins that can be run by name, for people, for shell completion and for the man page. */
#include <stdio.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/manual.h"
#include "cli/subcommand.h"
#include "load/cookbook.h"
#include "load/search_path.h"
#include "plugin/legacy.h"
#include "system/messages.h"
#include "util/os/folders.h"

enum { OPTION_FORMAT, OPTION_FORCE };

const struct subcommand list_subcommand = {
    .name = "list",
    .operand = "[NAME]",
    .summary = "Show the plugins and recipes that can be run by name, or only NAME",
    .options =
        {[OPTION_FORMAT] = {"format",
                            "A table, the names of plugins or of recipes, the options of the host or of NAME, or roff",
                            "text|names|recipes|options|man", "text", PH_OPTION_CHOICE},
         [OPTION_FORCE] = {"force", "As root, load code that another user can write", .letter = 'f'}},
};

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void add_names_in(const char *folder, word_list *names)
{
    AUTO_WORDS word_list files = {0};
    list_folder(folder, &files);
    for (size_t at = 0; at < files.count; at++) {
        char *name = files.items[at];
        if (name[0] == '.' || !ends_with(name, ".so"))
            continue;
        name[strlen(name) - strlen(".so")] = '\0';
        if (!words_have(names, name))
            words_add(names, "%s", name);
    }
}

static void add_plugin_names(word_list *names)
{
    AUTO_FREE char **folders = plugin_folders();
    for (char **folder = folders; *folder; folder++) {
        add_names_in(*folder, names);
        free(*folder);
    }
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
}

static int widest(const word_list *names)
{
    int width = 0;
    for (size_t at = 0; at < names->count; at++)
        width = MAX(width, (int)strlen(names->items[at]));
    return width;
}

/* Its spellings, value and help, with a tab between them. */
static void print_option(const ph_option *option)
{
    if (option->letter)
        printf("-%c ", option->letter);
    const char *help = option->help ? option->help : "";
    printf("--%s\t%s\t%.*s\n", option->name, option->value_name ? option->value_name : "", (int)strcspn(help, "\n"),
           help);
}

static struct error *list_options(const char *name, bool force)
{
    const ph_option *own = name ? NULL : host_options;
    for (const struct subcommand *const *command = subcommands; name && *command; command++)
        if (strcmp(name, (*command)->name) == 0)
            own = (*command)->options;
    if (own) {
        for (; own->name; own++)
            print_option(own);
        return NULL;
    }
    struct loaded_plugin *plugin;
    TRY(plugin_load_adapted(name, force, &plugin));
    for (size_t at = 0; at < plugin->options.count; at++)
        print_option(&plugin->options.items[at]);
    plugin_unload(plugin);
    return NULL;
}

static struct error *show_plugin(const char *name, bool force, bool manual, int width)
{
    struct loaded_plugin *plugin;
    TRY(plugin_load_adapted(name, force, &plugin));
    if (manual)
        print_manual_plugin(name, plugin);
    else
        printf("%-*s  %s\n", width, name, plugin->descriptor.summary ? plugin->descriptor.summary : "");
    plugin_unload(plugin);
    return NULL;
}

static void show_recipe(const char *name, bool manual, int width)
{
    AUTO_FREE char *in_c = cookbook_path(name, ".c");
    AUTO_FREE char *in_rust = cookbook_path(name, ".rs");
    AUTO_FREE char *summary = cookbook_summary(in_c ? in_c : in_rust);
    if (manual)
        print_manual_recipe(name, summary);
    else
        printf("%-*s  %-7s  %s\n", width, name, !in_c ? "Rust" : in_rust ? "C, Rust" : "C", summary);
}

static void show_recipes(bool manual)
{
    AUTO_WORDS word_list names = {0};
    cookbook_names(&names);
    if (names.count)
        printf("%s\nThe cookbook. Run a recipe by its name, or start from it with: perfhost new DIR --example NAME\n",
               manual ? ".SH RECIPES" : "");
    for (size_t at = 0; at < names.count; at++)
        show_recipe(names.items[at], manual, widest(&names));
}

static struct error *print_names(void (*find)(word_list *), const char *only)
{
    AUTO_WORDS word_list names = {0};
    find(&names);
    for (size_t at = 0; at < names.count; at++)
        if (!only || strcmp(only, names.items[at]) == 0)
            puts(names.items[at]);
    return NULL;
}

static struct error *list_plugins(const char *only, const char *const *values)
{
    const char *format = values[OPTION_FORMAT];
    const bool force = values[OPTION_FORCE] != NULL, manual = strcmp(format, "man") == 0;
    if (strcmp(format, "options") == 0)
        return list_options(only, force);
    if (strcmp(format, "names") == 0)
        return print_names(add_plugin_names, only);
    if (strcmp(format, "recipes") == 0)
        return print_names(cookbook_names, only);
    if (only)
        return show_plugin(only, force, manual, 0);

    AUTO_WORDS word_list names = {0};
    add_plugin_names(&names);
    if (manual)
        print_manual_start();
    /* A stray file among the plugins does not hide the others. */
    for (size_t at = 0; at < names.count; at++)
        error_report(show_plugin(names.items[at], force, manual, widest(&names)));
    show_recipes(manual);
    return NULL;
}

struct error *command_list(const char *const *words)
{
    return run_subcommand(&list_subcommand, words, list_plugins);
}
