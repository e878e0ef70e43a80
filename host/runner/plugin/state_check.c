/* The host cannot see what a plugin keeps for itself, only whether that shows. So it has the plugin end twice, into
 * memory: as it is, and in a second life that has merged the state. */
#include "plugin/state_check.h"

#include "load/guard.h"
#include "plugin/toolkit_parts.h"
#include "toolkit/aggregate/aggregates.h"

struct ending {
    struct output *output;
    /* Its `end` did something to the result. */
    bool has_effect;
    bool has_failed;
};

/* One with its own `save` answers for itself. */
static bool may_keep_more(const struct instance *instance)
{
    const ph_script *script = &instance->choice->plugin->script;
    const bool sees_recording = instance->handlers || instance->toolkit.pairing || script->begin || script->finish ||
                                script->sample || script->comm || script->fork || script->exit || script->mmap ||
                                script->context_switch || script->lost || script->throttle || script->aux ||
                                script->decode_error || script->process_file_header || script->process_event_header ||
                                script->process_event_raw_data;
    return !script->save && script->end && sees_recording && instance->session->recording->events.count;
}

static void drop_note(ph_host *host, uint32_t flags, const char *message)
{
}

/* Leaves no trace but in the plugin and its results. */
static struct ending end_unseen(struct instance *instance, const struct settings *settings, bool always_prints)
{
    struct toolkit *toolkit = &instance->toolkit;
    const struct toolkit before = *toolkit;
    struct output *usual = instance->output;
    void (*const take_note)(ph_host *, uint32_t, const char *) = toolkit->host->note;
    struct ending ending = {output_to_memory()};
    instance_set_output(instance, ending.output);
    toolkit->host->note = drop_note;
    toolkit->settings = settings;
    toolkit->concluding = true;
    toolkit->interval = (struct interval){0};

    const uint64_t changes = aggregates_count_changes(toolkit);
    guard_enter(instance->name, "end");
    ending.has_failed = instance->script.end(instance->state, toolkit->host) < 0 || instance->fault;
    guard_leave();
    /* It takes in what the plugin wrote by name. */
    output_finish(ending.output);
    ending.has_effect =
        ending.has_failed || output_bytes(ending.output).size || aggregates_count_changes(toolkit) != changes;
    if (!ending.has_failed && (ending.has_effect || always_prints))
        toolkit_print(toolkit);

    error_free(instance->fault);
    error_free(toolkit->late_refusal);
    instance->fault = toolkit->late_refusal = NULL;
    toolkit->interval = before.interval;
    toolkit->concluding = before.concluding;
    toolkit->settings = before.settings;
    toolkit->host->note = take_note;
    instance_set_output(instance, usual);
    return ending;
}

static bool ends_alike_after_merging(const struct instance *instance, const struct settings *settings,
                                     struct ending expected)
{
    struct output *unused = output_to_memory();
    struct instance *twin = instance_new(settings, instance->session, instance->choice, unused);
    twin->services.host.note = drop_note;
    twin->toolkit.coverage = instance->toolkit.coverage;
    instance_configure(twin);
    instance_merge(twin, "its own state", output_bytes(instance->output),
                   instance->choice->plugin->descriptor.state_version);
    bool is_alike = twin->phase != INSTANCE_FAILED;
    if (is_alike) {
        const struct ending ending = end_unseen(twin, settings, true);
        const struct bytes ours = output_bytes(expected.output);
        const struct bytes theirs = output_bytes(ending.output);
        is_alike = ending.has_failed == expected.has_failed && ours.size == theirs.size &&
                   (!ours.size || memcmp(ours.data, theirs.data, ours.size) == 0);
        output_free(ending.output);
    }
    instance_free(twin);
    output_free(unused);
    return is_alike;
}

void instance_check_state(struct instance *instance)
{
    if (instance->phase == INSTANCE_FAILED || !may_keep_more(instance))
        return;
    struct settings as_one_run = *instance->settings;
    as_one_run.interval = 0;
    const struct ending ending = end_unseen(instance, &as_one_run, false);
    if (ending.has_effect && !ends_alike_after_merging(instance, &as_one_run, ending))
        instance_fail(instance, error_unsaved_result(&instance->toolkit));
    output_free(ending.output);
}
