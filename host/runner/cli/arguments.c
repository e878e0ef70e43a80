#include "cli/arguments.h"

#include "cli/downloads.h"
#include "cli/host_options.h"
#include "filter/wanted_names.h"
#include "plugin/legacy.h"
#include "settings/option_reader.h"

struct parser {
    struct option_reader reader;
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
    TRY(plugin_load_adapted(wanted, parser->settings->force || has_force(parser->reader.next), &plugin));
    parser->reader.first = plugin->options.items;
    parser->early.wanted = wanted;
    parser->early.plugin = plugin;
    *ARRAY_PUSH(&parser->settings->plugins) = parser->early;
    parser->early = (struct plugin_choice){0};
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
    else if (strcmp(name, "base") == 0)
        *ARRAY_PUSH(&choice->bases) = value;
    else if (strcmp(name, "help") == 0)
        parser->wish = WISH_HELP;
    else if (strcmp(name, "version") == 0)
        parser->wish = WISH_VERSION;
    else
        return apply_host_option(parser->settings, name, value);
    return NULL;
}

static struct error *unknown_option(struct parser *parser, const char *spelling)
{
    const struct loaded_plugin *plugin = last_choice(parser)->plugin;
    if (!plugin)
        return error_usage("there is no option %s.\nA plugin's own options go after its name. See: perfhost --help",
                           spelling);
    return error_usage("neither %s nor perfhost has the option %s.\nSee: perfhost %s --help", plugin->descriptor.name,
                       spelling, plugin->descriptor.name);
}

static struct error *take_argument(struct parser *parser, const struct argument *argument)
{
    if (argument->kind == ARGUMENT_UNKNOWN_OPTION)
        return unknown_option(parser, argument->text);
    if (argument->kind == ARGUMENT_OPERAND && parser->settings->strict && ends_with(argument->text, "%"))
        return error_usage("\"%s\" belongs to no option.\nA threshold follows an =, as in --strict=1%%.",
                           argument->text);
    if (argument->kind == ARGUMENT_OPERAND && parser->settings->plugins.count)
        return error_usage("\"%s\" belongs to no option.\nA recording goes after -i, another plugin after --plugin, "
                           "and a command to record after --.",
                           argument->text);
    if (argument->kind == ARGUMENT_OPERAND)
        return add_plugin(parser, argument->text);
    if (argument->table == host_options)
        return take_host_option(parser, argument->option->name, argument->text);
    *ARRAY_PUSH(&last_choice(parser)->uses) = (struct option_use){argument->option, argument->text};
    return NULL;
}

static struct error *take_words(struct parser *parser)
{
    while (parser->wish == WISH_RUN) {
        struct argument argument;
        TRY(option_reader_next(&parser->reader, &argument));
        if (argument.kind == ARGUMENT_END)
            break;
        if (argument.kind == ARGUMENT_DASHES) {
            parser->settings->command = parser->reader.next;
            return *parser->reader.next ? NULL : error_usage("no command follows --.");
        }
        TRY(take_argument(parser, &argument));
    }
    return NULL;
}

struct error *parse_arguments(const char *const *words, struct settings *settings, enum wish *wish)
{
    static const char *const no_command[] = {NULL};
    *settings = (struct settings){
        .command = no_command,
        .reading = {.symbols = {.demangle = true, .download_watcher = &download_notes}, .inlines = true}};
    struct parser parser = {.reader = {.next = words, .second = host_options}, .settings = settings};
    struct error *error = take_words(&parser);
    free(parser.early.merge_states.items);
    free(parser.early.bases.items);
    *wish = parser.wish;
    /* With no target, --duration may be a slip for --time, and must not record the whole system unasked. */
    const struct filter_options *filters = &settings->reading.filters;
    settings->live |= settings->duration && (settings->all_cpus || filters->pids || filters->tids);
    if (!error && parser.wish == WISH_RUN && !settings->plugins.count)
        return error_usage("no plugin is named.\nTry `perfhost count`; `perfhost list` shows the others, and "
                           "`perfhost --help` the options.");
    if (!error && parser.wish == WISH_RUN && settings->duration && settings->plugins.items[0].plugin->script.run)
        return error_usage("%s records nothing, so it takes no --duration.\nEnd it with a command, as in: -- sleep 10",
                           settings->plugins.items[0].plugin->descriptor.name);
    return error ? error : wanted_names_parse(&settings->reading.filters, &settings->reading.wanted_names);
}

void settings_free(struct settings *settings)
{
    for (size_t at = 0; at < settings->plugins.count; at++) {
        struct plugin_choice *choice = &settings->plugins.items[at];
        plugin_unload(choice->plugin);
        free(choice->uses.items);
        free(choice->merge_states.items);
        free(choice->bases.items);
    }
    free(settings->plugins.items);
    free(settings->inputs.items);
    free(settings->events);
    wanted_names_free(settings->reading.wanted_names);
    free(settings->dlfilter_arguments.items);
    *settings = (struct settings){0};
}
