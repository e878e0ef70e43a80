#include "run/fleet.h"

#include <errno.h>

#include "filter/filter.h"
#include "output/output.h"
#include "run/state_file.h"
#include "system/messages.h"
#include "system/progress.h"
#include "util/os/cpus.h"
#include "util/os/files.h"
#include "util/os/thread.h"

/* What one recording gave. Each array has an entry for each plugin. */
struct part {
    bool done;
    enum exit_code outcome;
    struct output **printed;
    /* NULL for a plugin that failed. */
    struct output **states;
    struct gaps *gaps;
};

struct fleet {
    const struct settings *settings;
    struct binary_cache *binary_cache;
    const string_list *recordings;
    struct part *parts;
    size_t jobs;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t started;
    size_t merged;
};

static void make_part(struct part *part, struct binary_cache *binary_cache, const struct fleet_member *member)
{
    const size_t plugin_count = member->settings->plugins.count;
    part->printed = must_allocate(plugin_count, sizeof(struct output *));
    part->gaps = must_allocate(plugin_count, sizeof *part->gaps);
    part->states = must_allocate(plugin_count, sizeof(struct output *));
    for (size_t at = 0; at < plugin_count; at++)
        part->printed[at] = output_to_memory();

    struct run *run = run_new(member->settings, binary_cache, member->path, part->printed);
    EACH_INSTANCE(instance, run)
        instance->reads_a_part = true;
    if (run_configure(run) && member->read(member->context, run)) {
        for (size_t at = 0; at < plugin_count && run_has_results(run); at++)
            part->states[at] = run_save(run->instances.items[at]);
        run_end_filter(run);
        for (size_t at = 0; at < plugin_count && run_has_results(run); at++)
            run_add_gaps(run, run->instances.items[at], &part->gaps[at]);
    }
    part->outcome = run_close(run);
}

static void free_part(struct part *part, size_t plugin_count)
{
    for (size_t at = 0; at < plugin_count; at++) {
        output_free(part->printed[at]);
        output_free(part->states[at]);
        gaps_free(&part->gaps[at]);
    }
    free(part->gaps);
    free(part->printed);
    free(part->states);
}

static bool read_file(void *context, struct run *run)
{
    run_read(run, (struct read_options){.descriptor = -1, .alone = false});
    return true;
}

static void read_part(const struct fleet *fleet, size_t index)
{
    make_part(&fleet->parts[index], fleet->binary_cache,
              &(struct fleet_member){fleet->settings, fleet->recordings->items[index], read_file});
}

static void *work(void *argument)
{
    struct fleet *fleet = argument;
    void *signal_stack = guard_start_thread();
    pthread_mutex_lock(&fleet->lock);
    while (fleet->started < fleet->recordings->count) {
        /* States are merged in order, so running far ahead would only pile them up. */
        if (fleet->started >= fleet->merged + 4 * fleet->jobs) {
            pthread_cond_wait(&fleet->changed, &fleet->lock);
            continue;
        }
        const size_t index = fleet->started++;
        pthread_mutex_unlock(&fleet->lock);
        read_part(fleet, index);
        pthread_mutex_lock(&fleet->lock);
        fleet->parts[index].done = true;
        pthread_cond_broadcast(&fleet->changed);
    }
    pthread_mutex_unlock(&fleet->lock);
    guard_end_thread(signal_stack);
    return NULL;
}

static void merge_state(struct instance *instance, const char *path, const struct saved_state *state)
{
    instance->toolkit.merging_options = state->options;
    instance_merge(instance, path, state->payload, state->version);
    instance->toolkit.merging_options = NULL;
}

static bool part_has_result(const struct part *part, size_t plugin)
{
    return part->states[plugin] && part->gaps[plugin].recordings;
}

static void merge_result(struct run *total, size_t plugin, const char *path, const struct part *part)
{
    struct instance *instance = total->instances.items[plugin];
    const struct bytes printed = output_bytes(part->printed[plugin]);
    output_write(instance->output, printed.data, printed.size);
    const uint32_t version = instance->choice->plugin->descriptor.state_version;
    merge_state(instance, path, &(struct saved_state){.payload = output_bytes(part->states[plugin]), version});
    gaps_merge(&total->results[plugin].from_recordings, &part->gaps[plugin], ALL_ASPECTS);
    run_add_coverage(instance, &part->gaps[plugin]);
}

/* `used` counts the recordings that each plugin has merged. */
static void merge_part(struct run *total, const char *path, struct part *part, size_t *used)
{
    for (size_t at = 0; at < total->instances.count; at++) {
        if (part_has_result(part, at)) {
            merge_result(total, at, path, part);
            used[at]++;
        } else {
            gaps_add_left_out(&total->results[at].from_recordings, path, 1);
        }
    }
    free_part(part, total->instances.count);
}

static void set_merging_base(struct run *total, bool is_base)
{
    EACH_INSTANCE(instance, total)
        instance->toolkit.is_merging_base = is_base;
}

enum exit_code fleet_merge_one(struct run *total, struct binary_cache *binary_cache, const struct fleet_member *member,
                               bool as_base, bool *is_merged)
{
    struct part part = {0};
    make_part(&part, binary_cache, member);
    *is_merged = true;
    for (size_t at = 0; at < total->instances.count; at++)
        *is_merged &= part_has_result(&part, at);
    set_merging_base(total, as_base);
    for (size_t at = 0; *is_merged && at < total->instances.count; at++)
        if (!as_base || has_base(member->settings, total->instances.items[at]->choice))
            merge_result(total, at, member->path, &part);
    set_merging_base(total, false);
    free_part(&part, total->instances.count);
    return part.outcome;
}

static void wait_for_part(struct fleet *fleet, size_t index)
{
    pthread_mutex_lock(&fleet->lock);
    fleet->merged = index;
    pthread_cond_broadcast(&fleet->changed);
    while (!fleet->parts[index].done)
        pthread_cond_wait(&fleet->changed, &fleet->lock);
    pthread_mutex_unlock(&fleet->lock);
}

static enum exit_code merge_recordings(struct fleet *fleet, struct run *total, size_t *used)
{
    AUTO_FREE pthread_t *threads = must_allocate(fleet->jobs, sizeof *threads);
    size_t thread_count = 0;
    while (fleet->jobs > 1 && thread_count < fleet->jobs &&
           thread_start_for_plugins(&threads[thread_count], work, fleet))
        thread_count++;

    enum exit_code outcome = EXIT_DONE;
    struct progress progress = progress_start(true);
    for (size_t index = 0; index < fleet->recordings->count; index++) {
        if (thread_count)
            wait_for_part(fleet, index);
        else
            read_part(fleet, index);
        outcome = worse_exit_code(outcome, fleet->parts[index].outcome);
        merge_part(total, fleet->recordings->items[index], &fleet->parts[index], used);
        progress_show(&progress, index + 1, fleet->recordings->count, "recordings read");
    }
    progress_end(&progress);
    while (thread_count)
        pthread_join(threads[--thread_count], NULL);
    return outcome;
}

/* A state stands for any number of recordings, so a bad one fails the plugin rather than be left out. */
static void merge_saved_state(struct instance *instance, const char *path, struct result *result)
{
    const struct settings *settings = instance->settings;
    struct bytes file;
    struct saved_state state = {0};
    struct error *error = map_regular_file(path, &file)
                              ? state_file_parse(instance->choice, path, file, &state)
                              : error_failed("cannot read %s: %s.\nGive --merge-state a file that --save-state wrote.",
                                             path, errno == EINVAL ? "it is not a regular file" : strerror(errno));
    if (!error)
        error = merged_filters_add_state(&result->filters, settings, has_base(settings, instance->choice), path,
                                         state.filters);
    if (error)
        instance_fail(instance, error);
    else
        merge_state(instance, path, &state);
    instance->toolkit.compares_other_modules = result->filters.has_other_modules;
    run_add_coverage(instance, &state.gaps);
    gaps_merge(&result->from_states, &state.gaps, ALL_ASPECTS);
    gaps_free(&state.gaps);
    if (!unmap_file(&file))
        instance_fail(instance, error_failed("%s changed while it was being read.\n" CHANGED_FILE_CURE, path));
}

static void report_left_out(struct instance *instance, size_t used, size_t recordings, size_t states)
{
    if (used == recordings || instance->phase == INSTANCE_FAILED)
        return;
    if (used || states)
        note("%s: %zu of %zu recordings could not be used; the result has the rest.", instance->name, recordings - used,
             recordings);
    else
        instance_fail(instance,
                      error_failed("%s: none of the recordings could be used, so there is no result.", instance->name));
}

static enum exit_code merge_all(struct run *total, const struct settings *settings, struct binary_cache *binary_cache,
                                const string_list *recordings)
{
    bool any_running = false;

    for (size_t at = 0; at < total->instances.count; at++) {
        struct instance *instance = total->instances.items[at];
        struct gaps *gaps = &total->results[at].from_states;
        const string_list *states = &settings->plugins.items[at].merge_states;
        const struct settings *as_given = total->settings;
        if (recordings->count || as_given->inputs.count || !instance->choice->merge_states.count)
            merged_filters_add_own(&total->results[at].filters, as_given);
        for (size_t state = 0; state < states->count; state++)
            merge_saved_state(instance, states->items[state], &total->results[at]);
        if (settings->left_out)
            gaps_add_left_out(gaps, "", settings->left_out);
        any_running |= instance->phase != INSTANCE_FAILED;
    }
    if (!any_running)
        return EXIT_FAILED;

    /* A dlfilter keeps its state in globals. */
    const size_t jobs = settings->dlfilter ? 1 : settings->jobs ? settings->jobs : usable_cpu_count();
    AUTO_FREE struct part *parts = must_allocate(recordings->count, sizeof *parts);
    struct fleet fleet = {settings,
                          binary_cache,
                          recordings,
                          parts,
                          MIN(jobs, recordings->count),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    AUTO_FREE size_t *used = must_allocate(total->instances.count, sizeof *used);
    const enum exit_code outcome = merge_recordings(&fleet, total, used);
    for (size_t at = 0; at < total->instances.count; at++)
        report_left_out(total->instances.items[at], used[at], recordings->count,
                        settings->plugins.items[at].merge_states.count);
    return outcome;
}

enum exit_code fleet_merge(struct run *total, struct binary_cache *binary_cache, const string_list *recordings)
{
    return merge_all(total, total->settings, binary_cache, recordings);
}

enum exit_code fleet_merge_base(struct run *total, size_t plugin, struct binary_cache *binary_cache,
                                const string_list *files)
{
    static const char *const no_command[] = {NULL};
    struct settings settings = *total->settings;
    struct plugin_choice choice = settings.plugins.items[plugin];
    string_list recordings = {0};
    choice.merge_states = (string_list){0};
    for (size_t at = 0; at < files->count; at++) {
        string_list *list = is_state_file(files->items[at]) ? &choice.merge_states : &recordings;
        *ARRAY_PUSH(list) = files->items[at];
    }
    settings.plugins.items = &choice;
    settings.plugins.count = 1;
    settings.left_out = 0;
    /* In a live run they name what to record, which the base has not seen. */
    if (is_live(&settings))
        settings.reading.filters.pids = settings.reading.filters.tids = NULL;
    settings.command = no_command;
    settings.live = false;

    struct run alone = {.settings = total->settings,
                        .session = total->session,
                        .instances = {total->instances.items + plugin, 1},
                        .results = total->results + plugin};
    set_merging_base(&alone, true);
    const enum exit_code outcome = merge_all(&alone, &settings, binary_cache, &recordings);
    set_merging_base(&alone, false);
    free(choice.merge_states.items);
    free(recordings.items);
    return outcome;
}
