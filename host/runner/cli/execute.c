#include "cli/execute.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/interval_rules.h"
#include "cli/paths.h"
#include "filter/filter.h"
#include "live/base_command.h"
#include "live/live.h"
#include "live/recorder/interrupts.h"
#include "live/series.h"
#include "output/output.h"
#include "run/fleet.h"
#include "run/sequence.h"
#include "system/messages.h"
#include "util/os/mapping.h"

enum mode {
    /* The plugin has a `run` slot. */
    MODE_NO_RECORDING,
    MODE_LIVE,
    MODE_ONE_RECORDING,
    MODE_MERGE,
    /* The plugins have PH_PLUGIN_APPENDS. */
    MODE_SEQUENCE,
};

struct plan {
    const struct settings *settings;
    enum mode mode;
    string_list recordings;
    /* One for each plugin: the files of its --base. */
    string_list *bases;
    /* All of those, and the saved states. */
    string_list inputs;
    struct arena arena;
    struct output *standard_output;
    /* One for each plugin; in `state_files`, NULL without --save-state. */
    struct output **outputs;
    struct output **state_files;
    struct verdict *verdicts;
    /* NULL without --gaps. */
    struct output *gaps_file;
};

/* NULL when none was given. */
static const char *first_live_option(const struct settings *settings)
{
    return settings->record_arguments ? "--record-args"
           : settings->all_cpus       ? "--all-cpus"
           : settings->duration       ? "--duration"
           : settings->frequency      ? "--freq"
           : settings->call_graph     ? "--call-graph"
           : settings->keep           ? "--keep"
           : settings->runs           ? "--runs"
           : settings->base_command   ? "--base-command"
                                      : NULL;
}

static struct error *choose_mode(struct plan *plan)
{
    const struct settings *settings = plan->settings;
    bool merges = false;
    bool all_append = true;
    for (size_t at = 0; at < settings->plugins.count; at++) {
        const struct plugin_choice *choice = &settings->plugins.items[at];
        merges |= choice->merge_states.count > 0;
        all_append &= (choice->plugin->descriptor.flags & PH_PLUGIN_APPENDS) != 0;
        if (!choice->plugin->script.run)
            continue;
        plan->mode = MODE_NO_RECORDING;
        if (records_series(settings))
            return error_usage("%s reads no recording, so it takes neither --runs nor --base-command.",
                               choice->plugin->descriptor.name);
        if (settings->plugins.count == 1 && !settings->inputs.count && !merges)
            return NULL;
        return error_usage("%s reads no recording, and runs alone.\nLeave out -i and the other plugins.",
                           choice->plugin->descriptor.name);
    }
    if (settings->left_out && !merges)
        return error_usage("--left-out adds to the account of saved states.\nName them with --merge-state.");
    if (is_live(settings)) {
        plan->mode = MODE_LIVE;
        return merges || settings->inputs.count
                   ? error_usage("a live run records in place of reading an input.\nLeave out -i and --merge-state.")
                   : NULL;
    }
    const char *live_option = first_live_option(settings);
    if (live_option)
        return error_usage("%s is for a live run.\nName the command to record after --, or pass --live.", live_option);
    TRY(list_recordings(&settings->inputs, &plan->arena, &plan->recordings));
    if (!plan->recordings.count && !merges)
        *ARRAY_PUSH(&plan->recordings) = "perf.data";
    if (!plan->recordings.count &&
        (settings->dlfilter ||
         memcmp(&settings->reading.filters, &(struct filter_options){0}, sizeof settings->reading.filters) != 0))
        return error_usage("filters choose among the samples of a recording, and a saved state has none left.\n"
                           "Give the filter to the runs that save the states.");
    plan->mode = merges                        ? MODE_MERGE
                 : plan->recordings.count == 1 ? MODE_ONE_RECORDING
                 : all_append                  ? MODE_SEQUENCE
                                               : MODE_MERGE;
    return NULL;
}

static struct error *check_base(const struct settings *settings, const struct plugin_choice *choice)
{
    const char *name = choice->plugin->descriptor.name;
    const uint32_t flags = choice->plugin->descriptor.flags;
    if (choice->bases.count && !(flags & PH_PLUGIN_BASE_PROFILE))
        return error_usage("%s takes no --base.\nCompare recordings with diff or flamegraph.", name);
    if (choice->bases.count && settings->base_command)
        return error_usage("--base and --base-command both say what to compare with.\nLeave one out.");
    if (has_base(settings, choice) && choice->save_state)
        return error_usage(
            "a state holds one side of a comparison.\nLeave out the base, and give --base when the states are merged.");
    if (flags & PH_PLUGIN_NEEDS_BASE && !has_base(settings, choice) && !choice->save_state)
        return error_usage("%s: there is nothing to compare with.\n"
                           "Name the earlier recording, as in --base before.data, or a --base-command to record.",
                           name);
    return NULL;
}

static struct error *check_base_command(const struct settings *settings)
{
    for (size_t at = 0; at < settings->plugins.count; at++)
        if (has_base(settings, &settings->plugins.items[at]))
            return NULL;
    return error_usage("%s takes no --base-command.\nCompare commands with diff or flamegraph.",
                       settings->plugins.items[0].plugin->descriptor.name);
}

static struct error *check_choice(const struct plan *plan, const struct plugin_choice *choice)
{
    const char *name = choice->plugin->descriptor.name;
    const uint32_t flags = choice->plugin->descriptor.flags;
    TRY(check_base(plan->settings, choice));
    if (records_series(plan->settings) && !plugin_can_merge(choice->plugin))
        return error_usage("%s has no save and merge, so it takes one run.\n"
                           "Save the runs with another plugin and --keep FOLDER, and read them with -i.",
                           name);
    if (plan->mode == MODE_MERGE && flags & PH_PLUGIN_APPENDS && !plugin_can_merge(choice->plugin) &&
        !choice->merge_states.count)
        return error_usage(
            "%s reads recordings one after another, and the other plugins merge them.\nRun it by itself.", name);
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

static struct error *open_output(struct plan *plan, size_t at)
{
    const struct plugin_choice *choice = &plan->settings->plugins.items[at];
    struct output **output = &plan->outputs[at];
    const ph_plugin *descriptor = &choice->plugin->descriptor;
    const string_list *inputs = plan->mode == MODE_LIVE ? NULL : &plan->inputs;
    AUTO_FREE char *path = first_path_of_result(plan->settings, choice);
    *output = plan->standard_output;
    if (path)
        TRY(output_to_path(arena_string(&plan->arena, path), inputs,
                           choice->save_state ? &plan->state_files[at] : output));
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
    if (users && plan->mode == MODE_LIVE && (fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return error_failed("cannot write standard output, which is closed.\nName a file with -o.");
    if (binary && users > 1)
        return error_usage("%s does not write text, so it cannot share standard output.\nGive it an -o of its own.",
                           binary);
    return NULL;
}

static void add_inputs(struct plan *plan, const string_list *files)
{
    for (size_t at = 0; at < files->count; at++)
        *ARRAY_PUSH(&plan->inputs) = files->items[at];
}

static struct error *list_inputs(struct plan *plan)
{
    add_inputs(plan, &plan->recordings);
    for (size_t at = 0; at < plan->settings->plugins.count; at++) {
        const struct plugin_choice *choice = &plan->settings->plugins.items[at];
        TRY(list_recordings(&choice->bases, &plan->arena, &plan->bases[at]));
        add_inputs(plan, &plan->bases[at]);
        add_inputs(plan, &choice->merge_states);
    }
    return NULL;
}

/* The outputs must spare the files of this command as they do those of the other. */
static struct error *check_outputs_for_base_command(const struct plan *plan)
{
    AUTO_WORDS word_list words = {0};
    TRY(base_command_split(plan->settings->base_command, &words));
    struct settings of_base = *plan->settings;
    of_base.command = (const char *const *)words.items;
    return check_outputs(&of_base, &plan->inputs);
}

static struct error *prepare(struct plan *plan)
{
    const struct settings *settings = plan->settings;
    TRY(choose_mode(plan));
    if (settings->interval)
        TRY(check_intervals(settings, plan->recordings.count));
    if (settings->base_command)
        TRY(check_base_command(settings));
    for (size_t at = 0; at < settings->plugins.count; at++)
        TRY(check_choice(plan, &settings->plugins.items[at]));
    TRY(read_settings_check_paths(&settings->reading));
    TRY(list_inputs(plan));
    TRY(check_outputs(settings, &plan->inputs));
    if (settings->base_command)
        TRY(check_outputs_for_base_command(plan));
    for (size_t at = 0; at < settings->plugins.count; at++)
        TRY(open_output(plan, at));
    if (settings->gaps_file)
        TRY(output_to_path(settings->gaps_file, plan->mode == MODE_LIVE ? NULL : &plan->inputs, &plan->gaps_file));
    return check_standard_output(plan);
}

/* A state outlives the exit code, and would be compared later. */
static void withhold_states(struct run *run)
{
    EACH_INSTANCE(instance, run) {
        if (instance->choice->save_state)
            instance->phase = INSTANCE_FAILED;
    }
}

/* Returns what fails the run once its results are written, or NULL. */
static struct error *record_once(struct run *run, struct binary_cache *binary_cache)
{
    const struct settings *settings = run->settings;
    const enum live_ending ending = live_read(run, binary_cache, (struct live_options){0});
    if (live_compares(settings) && (ending == LIVE_COMMAND_FAILED || ending == LIVE_INTERRUPTED))
        return error_failed("the command %s, so the comparison does not pass.",
                            ending == LIVE_INTERRUPTED ? "was interrupted" : "failed");
    return settings->strict && ending == LIVE_COMMAND_FAILED
               ? error_failed("--strict makes a command that failed a failure.")
               : NULL;
}

static enum exit_code drive_live(struct run *run, struct binary_cache *binary_cache)
{
    const struct settings *settings = run->settings;
    enum exit_code outcome = EXIT_DONE;
    struct error *shortfall = NULL;
    interrupts_catch();
    if (records_series(settings))
        outcome = series_merge(run, binary_cache, &shortfall);
    else
        shortfall = record_once(run, binary_cache);
    interrupts_release();
    if (shortfall && live_compares(settings))
        withhold_states(run);
    if (run->reader->read_to_end || records_series(settings))
        filter_account(run->session);
    run_end(run);
    run_flush_outputs(run);
    return worse_exit_code(outcome, error_report(shortfall));
}

static enum exit_code drive(const struct plan *plan, struct run *run, struct binary_cache *binary_cache)
{
    enum exit_code outcome = EXIT_DONE;
    bool any_running = false;
    bool is_base_missing = false;
    for (size_t at = 0; at < run->instances.count; at++) {
        if (plan->bases[at].count) {
            outcome = worse_exit_code(outcome, fleet_merge_base(run, at, binary_cache, &plan->bases[at]));
            is_base_missing |= run->instances.items[at]->phase == INSTANCE_FAILED ||
                               gaps_exit_code(&run->results[at].from_recordings) == EXIT_FAILED;
        }
        any_running |= run->instances.items[at]->phase != INSTANCE_FAILED;
    }
    if (!any_running)
        return outcome;
    /* A base that cannot be read is better told before the command than after it. */
    if (plan->mode == MODE_LIVE && is_base_missing) {
        run_give_up(run);
        return worse_exit_code(outcome, error_report(error_failed("the command was not started.")));
    }
    if (plan->mode == MODE_LIVE)
        return worse_exit_code(outcome, drive_live(run, binary_cache));
    if (plan->mode == MODE_NO_RECORDING)
        instance_run(run->instances.items[0]);
    else if (plan->mode == MODE_ONE_RECORDING)
        run_read(run, (struct read_options){.descriptor = -1, .alone = true});
    else
        outcome = worse_exit_code(outcome, fleet_merge(run, binary_cache, &plan->recordings));
    if (plan->mode == MODE_MERGE || run->reader->read_to_end)
        filter_account(run->session);
    run_end(run);
    return outcome;
}

static enum exit_code carry_out(const struct plan *plan, struct binary_cache *binary_cache)
{
    if (plan->mode == MODE_SEQUENCE)
        return run_in_sequence(plan->settings, binary_cache, &plan->recordings, plan->outputs, plan->verdicts);
    const char *path = plan->mode == MODE_ONE_RECORDING ? plan->recordings.items[0]
                       : plan->mode == MODE_LIVE        ? "-"
                                                        : "";
    struct run *run = run_new(plan->settings, binary_cache, path, plan->outputs);
    run->verdicts = plan->verdicts;
    for (size_t at = 0; at < plan->settings->plugins.count; at++)
        run->results[at].state_file = plan->state_files[at];
    const enum exit_code outcome = run_configure(run) ? drive(plan, run, binary_cache) : EXIT_DONE;
    return worse_exit_code(outcome, run_close(run));
}

enum exit_code execute(const struct settings *settings)
{
    AUTO_FREE struct output **outputs = must_allocate(settings->plugins.count, sizeof(struct output *));
    AUTO_FREE struct output **state_files = must_allocate(settings->plugins.count, sizeof(struct output *));
    AUTO_FREE string_list *bases = must_allocate(settings->plugins.count, sizeof *bases);
    AUTO_FREE struct verdict *verdicts = must_allocate(settings->plugins.count, sizeof *verdicts);
    struct plan plan = {.settings = settings,
                        .verdicts = verdicts,
                        .bases = bases,
                        .standard_output = output_to_stdout(),
                        .outputs = outputs,
                        .state_files = state_files};
    enum exit_code outcome = error_report(prepare(&plan));
    if (outcome == EXIT_DONE) {
        if (plan.mode != MODE_NO_RECORDING)
            check_mappings_regularly();
        struct binary_cache *binary_cache = binary_cache_new(&settings->reading.symbols);
        outcome = carry_out(&plan, binary_cache);
        /* The exit unmaps all files at once, which is quicker. A sanitizer's build looks for leaks instead. */
#ifdef PERFHOST_SEEKS_LEAKS
        binary_cache_free(binary_cache);
#else
        /* It stays reachable, or a user who checks a plugin for leaks would be told of it. */
        static struct binary_cache *volatile left_open;
        left_open = binary_cache;
        binary_cache_close(left_open);
#endif
    }

    output_finish(plan.standard_output);
    outcome = worse_exit_code(outcome, error_report(output_take_error(plan.standard_output)));
    if (plan.gaps_file)
        outcome = worse_exit_code(outcome, error_report(gap_file_write(plan.gaps_file, settings, verdicts)));
    output_free(plan.gaps_file);
    for (size_t at = 0; at < settings->plugins.count; at++) {
        if (outputs[at] != plan.standard_output)
            output_free(outputs[at]);
        output_free(state_files[at]);
        free(bases[at].items);
        gaps_free(&verdicts[at].gaps);
    }
    output_free(plan.standard_output);
    free(plan.recordings.items);
    free(plan.inputs.items);
    arena_free(&plan.arena);
    return outcome;
}
