#include "cli/execute.h"

#include <errno.h>
#include <sys/stat.h>

#include "cli/paths.h"
#include "filter/filter.h"
#include "live/live.h"
#include "output/output.h"
#include "run/fleet.h"
#include "util/os/mapping.h"

enum mode {
    /* The plugin has a `run` slot. */
    MODE_NO_RECORDING,
    MODE_LIVE,
    MODE_ONE_RECORDING,
    MODE_MERGE,
};

struct plan {
    const struct settings *settings;
    enum mode mode;
    string_list recordings;
    struct arena arena;
    struct output *standard_output;
    /* One for each plugin; in `state_files`, NULL without --save-state. */
    struct output **outputs;
    struct output **state_files;
};

/* NULL when none was given. */
static const char *first_live_option(const struct settings *settings)
{
    return settings->record_arguments ? "--record-args"
           : settings->all_cpus       ? "--all-cpus"
           : settings->frequency      ? "--freq"
           : settings->call_graph     ? "--call-graph"
           : settings->keep           ? "--keep"
                                      : NULL;
}

static struct error *choose_mode(struct plan *plan)
{
    const struct settings *settings = plan->settings;
    bool merges = false;
    for (size_t at = 0; at < settings->plugins.count; at++) {
        const struct plugin_choice *choice = &settings->plugins.items[at];
        merges |= choice->merge_states.count > 0;
        if (!choice->plugin->script.run)
            continue;
        plan->mode = MODE_NO_RECORDING;
        if (settings->plugins.count == 1 && !settings->inputs.count && !merges)
            return NULL;
        return error_usage("%s reads no recording, and runs alone.\nLeave out -i and the other plugins.",
                           choice->plugin->descriptor.name);
    }
    if (settings->left_out && !merges)
        return error_usage("--left-out adds to the account of saved states.\nName them with --merge-state.");
    if (*settings->command) {
        plan->mode = MODE_LIVE;
        return merges || settings->inputs.count
                   ? error_usage(
                         "a command after -- is recorded in place of an input.\nLeave out -i and --merge-state.")
                   : NULL;
    }
    const char *live_option = first_live_option(settings);
    if (live_option)
        return error_usage("%s is for a live run.\nName the command to record after --, or how long: -- sleep 10",
                           live_option);
    TRY(list_recordings(settings, &plan->arena, &plan->recordings));
    if (!plan->recordings.count && !merges)
        *ARRAY_PUSH(&plan->recordings) = "perf.data";
    if (!plan->recordings.count &&
        (settings->dlfilter || memcmp(&settings->filters, &(struct filter_options){0}, sizeof settings->filters) != 0))
        return error_usage("filters choose among the samples of a recording, and a saved state has none left.\n"
                           "Give the filter to the runs that save the states.");
    plan->mode = merges || plan->recordings.count > 1 ? MODE_MERGE : MODE_ONE_RECORDING;
    return NULL;
}

static struct error *check_choice(const struct plan *plan, const struct plugin_choice *choice)
{
    const char *name = choice->plugin->descriptor.name;
    if ((plan->mode == MODE_MERGE || choice->save_state) && !plugin_can_merge(choice->plugin))
        return error_usage("%s has no save and merge, so it takes one recording and no states.\n"
                           "Run it on each recording by itself.",
                           name);
    if (choice->save_state && strcmp(choice->save_state, "-") == 0)
        return error_usage("--save-state takes the name of a file.\nFor standard output, name /dev/stdout.");
    if (choice->save_state && choice->output)
        return error_usage("--save-state is written in place of %s's output.\nLeave out -o.", name);
    if (plan->mode == MODE_MERGE && !plan->recordings.count && !choice->merge_states.count)
        return error_usage("%s has nothing to read.\nPut a --merge-state after it, or name a recording with -i.", name);
    return NULL;
}

/* A mistyped path would otherwise only show as missing names. */
static struct error *check_symbol_paths(const struct symbol_options *options)
{
    const char *const given[][2] = {{"symfs", options->symfs},
                                    {"kallsyms", options->kallsyms},
                                    {"vmlinux", options->vmlinux},
                                    {"jit-dir", options->jit_folder}};
    for (size_t at = 0; at < LENGTH_OF(given); at++) {
        struct stat status;
        if (given[at][1] && *given[at][1] && stat(given[at][1], &status) != 0)
            return error_failed("cannot use --%s %s: %s.\nCheck the path.", given[at][0], given[at][1],
                                strerror(errno));
    }
    return NULL;
}

static struct error *open_output(struct plan *plan, size_t at)
{
    const struct plugin_choice *choice = &plan->settings->plugins.items[at];
    struct output **output = &plan->outputs[at];
    const ph_plugin *descriptor = &choice->plugin->descriptor;
    if (choice->save_state)
        TRY(output_to_path(choice->save_state, &plan->state_files[at]));
    if (choice->output && strcmp(choice->output, "-") != 0)
        TRY(output_to_path(choice->output, output));
    else
        *output = plan->standard_output;
    if ((*output)->is_terminal && descriptor->flags & PH_PLUGIN_BINARY_OUTPUT && !choice->save_state)
        return error_usage("%s does not write text, so it does not write to a terminal.\nName a file with -o.",
                           descriptor->name);
    return NULL;
}

static struct error *check_standard_output(const struct plan *plan)
{
    size_t users = 0;
    const char *binary = NULL;
    for (size_t at = 0; at < plan->settings->plugins.count; at++) {
        const struct plugin_choice *choice = &plan->settings->plugins.items[at];
        if (plan->outputs[at] != plan->standard_output || choice->save_state)
            continue;
        users++;
        if (choice->plugin->descriptor.flags & PH_PLUGIN_BINARY_OUTPUT)
            binary = choice->plugin->descriptor.name;
    }
    if (binary && users > 1)
        return error_usage("%s does not write text, so it cannot share standard output.\nGive it an -o of its own.",
                           binary);
    return NULL;
}

static struct error *prepare(struct plan *plan)
{
    const struct settings *settings = plan->settings;
    TRY(choose_mode(plan));
    for (size_t at = 0; at < settings->plugins.count; at++)
        TRY(check_choice(plan, &settings->plugins.items[at]));
    TRY(check_symbol_paths(&settings->symbols));
    TRY(check_outputs(settings, &plan->recordings));
    for (size_t at = 0; at < settings->plugins.count; at++)
        TRY(open_output(plan, at));
    return check_standard_output(plan);
}

static enum exit_code carry_out(const struct plan *plan, struct run *run, struct binary_cache *binary_cache)
{
    enum exit_code outcome = EXIT_DONE;

    if (!run_configure(run))
        return outcome;
    switch (plan->mode) {
    case MODE_NO_RECORDING:
        instance_run(run->instances.items[0]);
        break;
    case MODE_LIVE:
        live_read(run);
        break;
    case MODE_ONE_RECORDING:
        run_read(run, (struct read_options){.descriptor = -1, .alone = true});
        break;
    case MODE_MERGE:
        outcome = fleet_merge(run, binary_cache, &plan->recordings);
        break;
    }
    if (plan->mode == MODE_MERGE || run->read_to_end)
        filter_account(run->session, run->filter);
    run_end(run);
    return outcome;
}

enum exit_code execute(const struct settings *settings)
{
    AUTO_FREE struct output **outputs = must_allocate(settings->plugins.count, sizeof(struct output *));
    AUTO_FREE struct output **state_files = must_allocate(settings->plugins.count, sizeof(struct output *));
    struct plan plan = {
        .settings = settings, .standard_output = output_to_stdout(), .outputs = outputs, .state_files = state_files};
    enum exit_code outcome = error_report(prepare(&plan));
    if (outcome == EXIT_DONE) {
        if (plan.mode != MODE_NO_RECORDING)
            check_mappings_regularly();
        struct binary_cache *binary_cache = binary_cache_new(&settings->symbols);
        const char *path = plan.mode == MODE_ONE_RECORDING ? plan.recordings.items[0]
                           : plan.mode == MODE_LIVE        ? "-"
                                                           : "";
        struct run *run = run_new(settings, binary_cache, path, outputs);
        for (size_t at = 0; at < settings->plugins.count; at++)
            run->results[at].state_file = state_files[at];
        outcome = carry_out(&plan, run, binary_cache);
        outcome = worse_exit_code(outcome, run_close(run));
        binary_cache_free(binary_cache);
    }
    output_finish(plan.standard_output);
    outcome = worse_exit_code(outcome, error_report(output_take_error(plan.standard_output)));
    for (size_t at = 0; at < settings->plugins.count; at++) {
        if (outputs[at] != plan.standard_output)
            output_free(outputs[at]);
        output_free(state_files[at]);
    }
    output_free(plan.standard_output);
    free(plan.recordings.items);
    arena_free(&plan.arena);
    return outcome;
}
