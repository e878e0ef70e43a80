#include "cli/arguments.h"

#include <ctype.h>
#include <errno.h>

#include "cli/host_options.h"
#include "plugin/legacy.h"

struct parser {
    const char *const *next;
    struct settings *settings;
    enum wish wish;
    /* -o and the states, when they come before the first plugin. */
    struct plugin_choice early;
};

static struct plugin_choice *last_choice(struct parser *parser)
{
    const size_t count = parser->settings->plugins.count;
    return count ? &parser->settings->plugins.items[count - 1] : &parser->early;
}

/* -f decides whether a plugin may be loaded, and can stand after it. */
static bool has_force(const char *const *words)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "-f") == 0 || strcmp(*words, "--force") == 0)
            return true;
    return false;
}

static struct error *add_plugin(struct parser *parser, const char *wanted)
{
    struct loaded_plugin *plugin;
    TRY(plugin_load_adapted(wanted, parser->settings->force || has_force(parser->next), &plugin));
    parser->early.wanted = wanted;
    parser->early.plugin = plugin;
    *ARRAY_PUSH(&parser->settings->plugins) = parser->early;
    parser->early = (struct plugin_choice){0};
    return NULL;
}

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
    if (option->kind == PH_OPTION_CHOICE && !is_choice(option->value_name, value))
        return error_usage("--%s cannot be \"%s\".\nChoose one of: %s", option->name, value, option->value_name);
    return NULL;
}

static struct error *set_once(const char **place, const char *name, const char *value)
{
    if (*place)
        return error_usage("--%s is given twice for one plugin.\nPut each after the --plugin that it is for.", name);
    if (!*value)
        return error_usage("--%s has an empty path.", name);
    *place = value;
    return NULL;
}

static struct error *take_host_option(struct parser *parser, const char *name, const char *value)
{
    struct plugin_choice *choice = last_choice(parser);
    if (strcmp(name, "plugin") == 0 || strcmp(name, "new_script") == 0)
        return add_plugin(parser, value);
    if (strcmp(name, "output") == 0)
        return set_once(&choice->output, name, value);
    if (strcmp(name, "save-state") == 0)
        return set_once(&choice->save_state, name, value);
    if (strcmp(name, "merge-state") == 0)
        *ARRAY_PUSH(&choice->merge_states) = value;
    else if (strcmp(name, "help") == 0)
        parser->wish = WISH_HELP;
    else if (strcmp(name, "version") == 0)
        parser->wish = WISH_VERSION;
    else
        return apply_host_option(parser->settings, name, value);
    return NULL;
}

/* `attached` is a value in the option's own word, or NULL. */
static struct error *take_option(struct parser *parser, const ph_option *option, bool is_plugins, const char *attached)
{
    if (option->kind == PH_OPTION_FLAG && attached)
        return error_usage("--%s takes no value.", option->name);
    /* As in perf, --itrace takes a value only after '='. */
    const bool stands_alone = option->kind == PH_OPTION_FLAG || (!is_plugins && strcmp(option->name, "itrace") == 0);
    if (!attached && !stands_alone && !*parser->next)
        return error_usage("--%s needs a value: --%s %s", option->name, option->name, option->value_name);
    const char *value = attached ? attached : stands_alone ? "" : *parser->next++;
    TRY(check_value(option, value));
    if (!is_plugins)
        return take_host_option(parser, option->name, value);
    *ARRAY_PUSH(&last_choice(parser)->uses) = (struct option_use){option, value};
    return NULL;
}

static struct error *unknown_option(struct parser *parser, const char *dashes, const char *name)
{
    const struct loaded_plugin *plugin = last_choice(parser)->plugin;
    if (!plugin)
        return error_usage("there is no option %s%s.\nA plugin's own options go after its name. See: perfhost --help",
                           dashes, name);
    return error_usage("neither %s nor perfhost has the option %s%s.\nSee: perfhost %s --help", plugin->descriptor.name,
                       dashes, name, plugin->descriptor.name);
}

static const ph_option *plugin_options(struct parser *parser)
{
    static const ph_option none = {0};
    const struct loaded_plugin *plugin = last_choice(parser)->plugin;
    return plugin ? plugin->options.items : &none;
}

static struct error *take_long_option(struct parser *parser, const char *word)
{
    const char *equals = strchr(word, '=');
    AUTO_FREE char *name = must_format("%.*s", (int)strcspn(word, "="), word);
    const ph_option *own = find_option(plugin_options(parser), name);
    const ph_option *option = own ? own : find_option(host_options, name);
    return option ? take_option(parser, option, own, equals ? equals + 1 : NULL) : unknown_option(parser, "--", name);
}

static const ph_option *find_letter(const ph_option *options, char letter)
{
    for (; options->name; options++)
        if (options->letter == (uint8_t)letter)
            return options;
    return NULL;
}

static struct error *take_letters(struct parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        const ph_option *own = find_letter(plugin_options(parser), *letters);
        const ph_option *option = own ? own : find_letter(host_options, *letters);
        if (!option)
            return unknown_option(parser, "-", (const char[]){*letters, '\0'});
        if (option->kind != PH_OPTION_FLAG)
            return take_option(parser, option, own, letters[1] ? letters + 1 : NULL);
        TRY(take_option(parser, option, own, NULL));
    }
    return NULL;
}

static struct error *take_words(struct parser *parser)
{
    while (*parser->next && parser->wish == WISH_RUN) {
        const char *word = *parser->next++;
        if (strcmp(word, "--") == 0) {
            parser->settings->command = parser->next;
            return *parser->next ? NULL : error_usage("no command follows --.");
        }
        if (starts_with(word, "--"))
            TRY(take_long_option(parser, word + 2));
        else if (word[0] == '-' && word[1])
            TRY(take_letters(parser, word + 1));
        else if (!parser->settings->plugins.count)
            TRY(add_plugin(parser, word));
        else
            return error_usage(
                "\"%s\" belongs to no option.\nA recording goes after -i, another plugin after --plugin, "
                "and a command to record after --.",
                word);
    }
    return NULL;
}

struct error *parse_arguments(const char *const *words, struct settings *settings, enum wish *wish)
{
    static const char *const no_command[] = {NULL};
    *settings = (struct settings){.command = no_command, .inlines = true, .symbols.demangle = true};
    struct parser parser = {.next = words, .settings = settings};
    struct error *error = take_words(&parser);
    free(parser.early.merge_states.items);
    *wish = parser.wish;
    if (!error && parser.wish == WISH_RUN && !settings->plugins.count)
        return error_usage("no plugin is named.\nTry `perfhost count`; `perfhost list` shows the others, and "
                           "`perfhost --help` the options.");
    return error;
}

void settings_free(struct settings *settings)
{
    for (size_t at = 0; at < settings->plugins.count; at++) {
        struct plugin_choice *choice = &settings->plugins.items[at];
        plugin_unload(choice->plugin);
        free(choice->uses.items);
        free(choice->merge_states.items);
    }
    free(settings->plugins.items);
    free(settings->inputs.items);
    free(settings->dlfilter_arguments.items);
    *settings = (struct settings){0};
}
