/* What the user asked of a run. Every string is borrowed from the command line; one that was not given is NULL. */
#ifndef PERFHOST_SETTINGS_SETTINGS_H
#define PERFHOST_SETTINGS_SETTINGS_H

#include "load/loader.h"
#include "session/settings.h"

enum { MAX_RUNS = 10000 };

struct option_use {
    const ph_option *option;
    /* "" for a flag. */
    const char *value;
};

/* One --plugin with its options. */
struct plugin_choice {
    /* Its name or path, as it was typed. */
    const char *wanted;
    struct loaded_plugin *plugin;
    ARRAY(struct option_use) uses;
    const char *output;
    const char *save_state;
    string_list merge_states;
    /* Recordings, folders of them, and saved states. */
    string_list bases;
};

struct settings {
    string_list inputs;
    ARRAY(struct plugin_choice) plugins;
    /* The words after `--`, ending with NULL; never NULL itself. */
    const char *const *command;
    /* With --interval, its nanoseconds; otherwise 0. */
    uint64_t interval;
    /* For a live run. `frequency` and `duration` are 0 when they were not given. */
    bool live;
    uint64_t duration;
    const char *record_arguments;
    bool all_cpus;
    uint32_t frequency;
    const char *call_graph;
    const char *keep;
    /* As it was typed. `runs` is 0 when --runs was not given. */
    const char *base_command;
    uint32_t runs;

    struct read_settings reading;
    /* The lists of each --event as one, which `reading` borrows. It is owned. */
    char *events;
    const char *dlfilter;
    string_list dlfilter_arguments;
    bool force;
    bool strict;
    /* The percentage of the samples that gaps may affect with --strict. */
    double tolerance;
    const char *gaps_file;
    /* It is one of a series of runs, whose gaps are told together. */
    bool defers_gaps;
    uint32_t jobs;
    /* Recordings that whoever made the merged states could not read. */
    uint32_t left_out;
};

static inline bool is_live(const struct settings *settings)
{
    return settings->live || *settings->command;
}

/* Whether a live run records more than one command. */
static inline bool records_series(const struct settings *settings)
{
    return settings->runs > 1 || settings->base_command;
}

static inline bool has_base(const struct settings *settings, const struct plugin_choice *choice)
{
    return choice->bases.count || (settings->base_command && choice->plugin->descriptor.flags & PH_PLUGIN_BASE_PROFILE);
}

/* What --save-state or -o names; NULL for standard output. */
static inline const char *path_of_result(const struct plugin_choice *choice)
{
    const char *path = choice->save_state ?: choice->output;
    return path && strcmp(path, "-") != 0 ? path : NULL;
}

/* Whether the plugin has one life for all the intervals, and hears of each through its callback. */
static inline bool lives_through_intervals(const struct settings *settings, const struct plugin_choice *choice)
{
    return settings->interval && choice->plugin->script.interval && !choice->save_state;
}

/* `options` ends with one whose name is NULL. NULL when there is none of that name. */
const ph_option *find_option(const ph_option *options, const char *name);
/* The value of the `index`th use of a plugin's option, with the default as the only use of one that was not given.
 * NULL past the last. */
const char *option_value(const struct plugin_choice *choice, const ph_option *option, uint32_t index);

#endif
