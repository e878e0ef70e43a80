/* The steps in the life of a running plugin, other than its records. */
#include "load/guard.h"
#include "plugin/instance.h"
#include "plugin/state_check.h"
#include "plugin/toolkit_parts.h"
#include "system/messages.h"
#include "toolkit/profile/profiles.h"
#include "toolkit/span/pairing.h"

static void call(struct instance *instance, ph_status (*slot)(void *, ph_host *), const char *slot_name)
{
    if (!slot || instance->phase == INSTANCE_FAILED)
        return;
    guard_enter(instance->name, slot_name);
    const ph_status status = slot(instance->state, &instance->services.host);
    guard_leave();
    instance_settle(instance, status);
}

static void call_toolkit(struct instance *instance, void (*step)(struct toolkit *toolkit))
{
    if (instance->phase == INSTANCE_FAILED)
        return;
    step(&instance->toolkit);
    instance_settle(instance, PH_CONTINUE);
}

void instance_configure(struct instance *instance)
{
    instance->phase = INSTANCE_CONFIGURING;
    call(instance, instance->script.configure, "configure");
    call_toolkit(instance, toolkit_configure);
    if (instance->phase == INSTANCE_CONFIGURING)
        instance->phase = INSTANCE_RUNNING;
}

void instance_begin(struct instance *instance)
{
    call(instance, instance->script.begin, "begin");
    call_toolkit(instance, toolkit_begin);
}

static ph_status finish_pairing(void *state, ph_host *host)
{
    const struct toolkit *toolkit = toolkit_of(host);
    return toolkit->pairing ? pairing_finish(toolkit->pairing, !toolkit->interval.has_next) : PH_CONTINUE;
}

void instance_finish(struct instance *instance)
{
    call(instance, finish_pairing, "finish");
    call_toolkit(instance, toolkit_finish);
    call(instance, instance->script.finish, "finish");
    call_toolkit(instance, toolkit_finished);
}

void instance_save(struct instance *instance)
{
    if (instance->choice->plugin->descriptor.flags & TOOLKIT_FLAGS)
        call_toolkit(instance, toolkit_save);
    call(instance, instance->script.save, "save");
    instance_check_state(instance);
}

static ph_status merge_payload(struct instance *instance, struct bytes payload, uint32_t version)
{
    ph_reader own = ph_reader_of(payload.data, payload.size);
    const uint32_t flags = instance->choice->plugin->descriptor.flags;
    instance->toolkit.merges_earlier_version = version < instance->choice->plugin->descriptor.state_version;
    const bool has_parts = flags & TOOLKIT_FLAGS && toolkit_merge(&instance->toolkit, &own);
    const bool takes_rest = has_parts ? instance->script.save != NULL : instance->script.merge != NULL;
    if (!has_parts && !takes_rest && flags & PH_PLUGIN_SAMPLE_PROFILE)
        profiles_merge_first_version(&instance->toolkit, &own);
    else if (!has_parts && !takes_rest)
        own.failed = true;
    if (own.failed && instance->message)
        return PH_ERROR;
    if (!own.failed && has_parts && instance->toolkit.is_merging_base)
        return PH_CONTINUE;
    if (own.failed || !takes_rest)
        return ph_reader_finish(&instance->services.host, &own);
    guard_enter(instance->name, "merge");
    const ph_status status =
        instance->script.merge(instance->state, own.at, own.left, version, &instance->services.host);
    guard_leave();
    return status;
}

void instance_merge(struct instance *instance, const char *path, struct bytes payload, uint32_t version)
{
    if (instance->phase == INSTANCE_FAILED)
        return;
    guard.recording = path;
    const ph_status status = merge_payload(instance, payload, version);
    guard.recording = NULL;
    if (instance->fault)
        append_format(&instance->fault->message, "\nIt was merging %s.", path);
    else if (status < 0)
        append_format(&instance->message, "%s\nIt was merging %s.",
                      instance->message ? "" : "its callback merge failed, and gave no reason.", path);
    instance_settle(instance, status);
}

static void conclude(struct instance *instance, ph_status (*slot)(void *, ph_host *), const char *slot_name)
{
    instance->toolkit.concluding = true;
    call(instance, slot, slot_name);
    call_toolkit(instance, toolkit_print);
    instance->outcome = worse_exit_code(instance->outcome, error_report(instance->toolkit.late_refusal));
    instance->toolkit.late_refusal = NULL;
}

static void tell_of_interval(struct instance *instance)
{
    const struct interval *own = &instance->toolkit.interval;
    if (instance->phase == INSTANCE_FAILED || !instance->script.interval)
        return;
    const uint32_t flags = (own->has_next ? 0 : PH_INTERVAL_LAST) |
                           (own->follows_in_output ? PH_INTERVAL_FOLLOWS_IN_OUTPUT : 0) |
                           (own->is_followed_in_output ? PH_INTERVAL_FOLLOWED_IN_OUTPUT : 0);
    const ph_interval interval = {sizeof interval, flags, own->number, own->start, own->end, own->origin};
    instance->toolkit.concluding = true;
    guard_enter(instance->name, "interval");
    const ph_status status = instance->script.interval(instance->state, &interval, &instance->services.host);
    guard_leave();
    if (status == PH_UNSUBSCRIBE)
        instance->script.interval = NULL;
    instance_settle(instance, status);
    instance->toolkit.concluding = false;
}

void instance_end_interval(struct instance *instance)
{
    call(instance, finish_pairing, "interval");
    tell_of_interval(instance);
    call_toolkit(instance, toolkit_finished);
}

void instance_end(struct instance *instance)
{
    if (lives_through_intervals(instance->settings, instance->choice))
        tell_of_interval(instance);
    conclude(instance, instance->script.end, "end");
}

void instance_run(struct instance *instance)
{
    conclude(instance, instance->script.run, "run");
}
