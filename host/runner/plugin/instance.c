#include "plugin/instance.h"

#include <inttypes.h>

#include "counters/counters.h"
#include "load/descriptor.h"
#include "load/guard.h"
#include "output/output.h"
#include "output/pattern.h"
#include "plugin/handlers.h"
#include "plugin/services.h"
#include "plugin/toolkit_parts.h"
#include "system/messages.h"

enum { STATE_ALIGNMENT = 64 };

/* Where the plugin is, to follow its name and a verb. */
static char *describe_place(const struct instance *instance)
{
    char *place = must_format("in its callback %s", guard.callback ? guard.callback : "configure");
    if (guard.offset)
        append_format(&place, ", on the record at offset %" PRIu64 " of %s", *guard.offset,
                      instance->session->recording->label);
    return place;
}

static void blame(ph_host *host, enum misuse misuse, const char *deed)
{
    struct instance *instance = instance_of(host);
    if (instance->fault)
        return;
    AUTO_FREE char *place = describe_place(instance);
    instance->fault = misuse == MISUSE_UNKNOWN_VALUE
                          ? error_unknown_to_host("%s %s", instance->name, deed)
                          : error_failed("%s %s, %s.\nThis is a bug in the plugin.", instance->name, deed, place);
}

static void prepare_life(struct instance *instance)
{
    const ph_plugin *descriptor = &instance->choice->plugin->descriptor;
    instance->script = instance->choice->plugin->script;
    instance->requests = (struct requests){.needs = descriptor->needs, .wants = descriptor->wants};
    if (instance->settings->interval)
        instance->requests.wants |= PH_FIELD_TIME;
    const uintptr_t room = (uintptr_t)arena_allocate(&instance->arena, descriptor->state_size + STATE_ALIGNMENT);
    instance->state = (void *)((room + STATE_ALIGNMENT - 1) / STATE_ALIGNMENT * STATE_ALIGNMENT);
    instance->toolkit.state = instance->state;
}

struct instance *instance_new(const struct settings *settings, struct session *session,
                              const struct plugin_choice *choice, struct output *output)
{
    const ph_plugin *descriptor = &choice->plugin->descriptor;
    struct instance *instance = NEW(struct instance);
    services_init(&instance->services, session, blame);
    instance->services.host.trace = &trace_services;
    instance->services.host.counters = perfhost_counter_api();
    offer_output_services(&instance->services.host);
    offer_message_services(&instance->services.host);
    offer_option_services(&instance->services.host);
    offer_extensions(&instance->services.host);
    instance->toolkit = (struct toolkit){.host = &instance->services.host,
                                         .settings = settings,
                                         .session = session,
                                         .choice = choice,
                                         .output = &instance->output,
                                         .fault = &instance->fault};
    instance->settings = settings;
    instance->session = session;
    instance->choice = choice;
    instance->name = descriptor->name;
    if (settings->interval)
        instance->toolkit.interval =
            (struct interval){.end = settings->interval, .has_own_file = is_pattern(path_of_result(choice))};
    instance_set_output(instance, output);
    prepare_life(instance);
    return instance;
}

static void destroy(struct instance *instance)
{
    if (instance->phase != INSTANCE_NEW && instance->script.destroy) {
        guard_enter(instance->name, "destroy");
        instance->script.destroy(instance->state, &instance->services.host);
        guard_leave();
    }
    handlers_free(instance->handlers);
    instance->handlers = NULL;
    free(instance->message);
    instance->message = NULL;
}

static void requests_free(struct requests *requests)
{
    free(requests->events.items);
    free(requests->probes.items);
    free(requests->record_arguments.items);
}

void instance_free(struct instance *instance)
{
    destroy(instance);
    toolkit_free(&instance->toolkit);
    services_free(&instance->services);
    error_free(instance->fault);
    requests_free(&instance->requests);
    strings_free(&instance->durations);
    arena_free(&instance->arena);
    arena_free(&instance->first_arena);
    free(instance);
}

void instance_end_life(struct instance *instance)
{
    destroy(instance);
    instance->script = (ph_script){0};
    toolkit_renew(&instance->toolkit);
    allocations_free(&instance->services);
}

void instance_start_life(struct instance *instance)
{
    /* The recording was made for the requests of the first life, and those stand. */
    const struct requests granted = instance->requests;
    if (instance->first_arena.total)
        arena_free(&instance->arena);
    else
        instance->first_arena = instance->arena;
    instance->arena = (struct arena){0};
    prepare_life(instance);
    instance_configure(instance);
    requests_free(&instance->requests);
    instance->requests = granted;
}

void instance_set_output(struct instance *instance, struct output *output)
{
    instance->output = output;
    instance->services.host.output = output ? &output->room : NULL;
}

bool instance_check_configuring(struct instance *instance, const char *service)
{
    if (instance->phase != INSTANCE_CONFIGURING)
        host_misuse(&instance->services.host, "called %s, which only configure may", service);
    return instance->phase == INSTANCE_CONFIGURING;
}

void instance_fail(struct instance *instance, struct error *error)
{
    instance->outcome = worse_exit_code(instance->outcome, error_report(error));
    instance->phase = INSTANCE_FAILED;
}

static struct error *error_of_answer(const struct instance *instance, ph_status status)
{
    const enum error_kind kind = status == PH_USAGE_ERROR ? ERROR_USAGE : ERROR_FAILED;
    AUTO_FREE char *place = describe_place(instance);
    if (!instance->message)
        return error_new(kind, "%s failed %s, and gave no reason (it returned %" PRId32 ").", instance->name, place,
                         status);
    if (guard.offset)
        return error_new(kind, "%s: %s\nIt failed %s.", instance->name, instance->message, place);
    return error_new(kind, "%s: %s", instance->name, instance->message);
}

/* A failure on a record has named the recording already. */
static void fail_in_callback(struct instance *instance, struct error *error)
{
    const struct recording *recording = instance->session->recording;
    if (!guard.offset && (instance->reads_a_part || recording->view.flags & PH_RECORDING_ONE_OF_SEVERAL))
        append_format(&error->message, "\nIt was reading %s.", recording->label);
    instance_fail(instance, error);
}

static void fail_check(struct instance *instance)
{
    output_flush(instance->output);
    if (instance->message)
        error_report(error_failed("%s: %s", instance->name, instance->message));
    instance->outcome = EXIT_FAILED;
}

void instance_settle(struct instance *instance, ph_status status)
{
    struct error *fault = instance->fault;
    instance->fault = NULL;
    const bool fails_check = status == PH_CHECK_FAILED && instance->toolkit.concluding;
    if (instance->output_closed) {
        /* A verdict does not depend on how much of the result was read. */
        if (fails_check)
            fail_check(instance);
        error_free(fault);
        instance->phase = INSTANCE_FAILED;
    } else if (fault) {
        fail_in_callback(instance, fault);
    } else if (status == PH_STOP) {
        instance->phase = INSTANCE_STOPPED;
    } else if (fails_check) {
        fail_check(instance);
    } else if (status != PH_CONTINUE && status != PH_UNSUBSCRIBE) {
        fail_in_callback(instance, error_of_answer(instance, status));
    }
}
