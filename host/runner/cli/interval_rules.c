#include "cli/interval_rules.h"

#include "output/pattern.h"
#include "util/os/files.h"

static struct error *check_input(const struct plugin_choice *choice)
{
    if (choice->plugin->script.run)
        return error_usage("%s reads no recording, so it has no intervals.\nLeave out --interval.",
                           choice->plugin->descriptor.name);
    if (choice->merge_states.count)
        return error_usage("--interval divides a recording, and a saved state has no times left.\n"
                           "Save a state for each interval, with --save-state 'part-{n}.state', and merge those.");
    if (choice->bases.count)
        return error_usage("--base is compared with a whole recording, so it does not go with --interval.\n"
                           "Save a state for each interval, with --save-state 'part-{n}.state', and compare those.");
    return NULL;
}

static struct error *check_output(const struct settings *settings, const struct plugin_choice *choice)
{
    const char *name = choice->plugin->descriptor.name;
    const uint32_t flags = choice->plugin->descriptor.flags;
    const char *path = path_of_result(choice);
    AUTO_FREE char *folder = path ? folder_name(path) : NULL;
    if (is_pattern(folder))
        return error_usage("%s has {n} or {time} in the name of a folder.\nPut it in the name of the file.", path);
    if (is_pattern(path) || lives_through_intervals(settings, choice))
        return NULL;
    if (choice->save_state)
        return error_usage("a state holds one interval.\nName a file for each, as in --save-state 'part-{n}.state'.");
    if (flags & PH_PLUGIN_BINARY_OUTPUT || !(flags & TOOLKIT_FLAGS))
        return error_usage("%s cannot write several intervals to one output.\n"
                           "Name a file for each, with {n} or {time} in it, as in -o '%s-{n}'.",
                           name, name);
    return NULL;
}

struct error *check_intervals(const struct settings *settings, size_t recordings)
{
    if (records_series(settings))
        return error_usage("--interval divides one recording, and %s makes several.\nLeave out one of the two.",
                           settings->base_command ? "--base-command" : "--runs");
    if (recordings > 1)
        return error_usage("--interval divides one recording, and there are %zu.\nRun it on each by itself.",
                           recordings);
    if (is_pattern(settings->keep) || is_pattern(settings->gaps_file))
        return error_usage("%s is one file for the whole run.\nName it without {n} and {time}.",
                           is_pattern(settings->keep) ? "--keep" : "--gaps");
    size_t on_standard_output = 0;
    for (size_t at = 0; at < settings->plugins.count; at++) {
        const struct plugin_choice *choice = &settings->plugins.items[at];
        TRY(check_input(choice));
        TRY(check_output(settings, choice));
        on_standard_output += !path_of_result(choice);
    }
    return on_standard_output > 1 ? error_usage("with --interval, the results of several plugins would be mixed on "
                                                "standard output.\nGive all but one an -o of their own.")
                                  : NULL;
}
