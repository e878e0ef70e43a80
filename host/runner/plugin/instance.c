#include "plugin/instance.h"

#include <inttypes.h>

#include "counters/counters.h"
#include "load/descriptor.h"
#include "load/guard.h"
#include "output/output.h"
#include "plugin/handlers.h"
#include "plugin/services.h"
#include "plugin/toolkit_parts.h"
#include "system/messages.h"

enum { STATE_ALIGNMENT = 64 };

struct instance *instance_new(const struct settings *settings, struct session *session,
                              const struct plugin_choice *choice, struct output *output)
{
    const ph_plugin *descriptor = &choice->plugin->descriptor;
    struct instance *instance = NEW(struct instance);
    instance->host = (ph_host){
        .size = sizeof(ph_host),
        .abi_major = PH_ABI_MAJOR,
        .abi_minor = PH_ABI_MINOR,
        .version = PERFHOST_VERSION,
        .trace = &trace_services,
        .counters = perfhost_counter_api(),
    };
    offer_output_services(&instance->host);
    offer_message_services(&instance->host);
    offer_memory_services(&instance->host);
    offer_option_services(&instance->host);
    offer_lookup_services(&instance->host);
    offer_extensions(&instance->host);
    instance->toolkit = (struct toolkit){.host = &instance->host,
                                         .settings = settings,
                                         .session = session,
                                         .choice = choice,
                                         .output = &instance->output,
                                         .fault = &instance->fault};
    instance->settings = settings;
    instance->session = session;
    instance->choice = choice;
    instance->name = descriptor->name;
    instance->script = choice->plugin->script;
    instance->requests.needs = descriptor->needs;
    instance->requests.wants = descriptor->wants;
    instance_set_output(instance, output);
    const uintptr_t room = (uintptr_t)arena_allocate(&instance->arena, descriptor->state_size + STATE_ALIGNMENT);
    instance->state = (void *)((room + STATE_ALIGNMENT - 1) / STATE_ALIGNMENT * STATE_ALIGNMENT);
    return instance;
}

void instance_free(struct instance *instance)
{
    if (instance->phase != INSTANCE_NEW && instance->script.destroy) {
        guard_enter(instance->name, "destroy");
        instance->script.destroy(instance->state, &instance->host);
        guard_leave();
    }
    handlers_free(instance->handlers);
    toolkit_free(&instance->toolkit);
    instance_free_allocations(instance);
    error_free(instance->fault);
    free(instance->message);
    free(instance->requests.events.items);
    free(instance->requests.probes.items);
    free(instance->requests.record_arguments.items);
    arena_free(&instance->arena);
    free(instance);
}

void instance_set_output(struct instance *instance, struct output *output)
{
    instance->output = output;
    instance->host.output = output ? &output->room : NULL;
}

/* Where the plugin is, to follow its name and a verb. */
static char *describe_place(const struct instance *instance)
{
    char *place = must_format("in its callback %s", guard.callback ? guard.callback : "configure");
    if (guard.offset)
        append_format(&place, ", on the record at offset %" PRIu64 " of %s", *guard.offset,
                      instance->session->recording->label);
    return place;
}

void instance_misuse(struct instance *instance, const char *format, ...)
{
    if (instance->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *deed = must_vformat(format, arguments);
    va_end(arguments);
    AUTO_FREE char *place = describe_place(instance);
    instance->fault = error_failed("%s %s, %s.\nThis is a bug in the plugin.", instance->name, deed, place);
}

bool instance_check_sample(struct instance *instance, const ph_sample *sample, const char *service)
{
    const bool is_current = sample && sample == instance->session->current;
    if (!is_current)
        instance_misuse(instance, "passed %s to %s", sample ? "a sample that is not the current one" : "NULL", service);
    return is_current;
}

bool instance_check_id(struct instance *instance, uint32_t id, size_t count, const char *service)
{
    if (id >= count)
        instance_misuse(instance, "passed the unknown id %" PRIu32 " to %s", id, service);
    return id < count;
}

bool instance_check_pointer(struct instance *instance, const void *pointer, const char *service)
{
    if (!pointer)
        instance_misuse(instance, "passed NULL to %s", service);
    return pointer;
}

bool instance_check_configuring(struct instance *instance, const char *service)
{
    if (instance->phase != INSTANCE_CONFIGURING)
        instance_misuse(instance, "called %s, which only configure may", service);
    return instance->phase == INSTANCE_CONFIGURING;
}

void instance_refuse_unknown(struct instance *instance, const char *format, ...)
{
    if (instance->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *deed = must_vformat(format, arguments);
    va_end(arguments);
    instance->fault = error_unknown_to_host("%s %s", instance->name, deed);
}

bool instance_check_flags(struct instance *instance, uint64_t flags, uint64_t known, const char *service)
{
    if (flags & ~known)
        instance_refuse_unknown(instance, "passed %s the flag 0x%" PRIx64, service, flags & ~known);
    return !(flags & ~known);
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

static void fail_check(struct instance *instance)
{
    output_flush(instance->output);
    if (instance->message)
        note("%s: %s", instance->name, instance->message);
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
        instance_fail(instance, fault);
    } else if (status == PH_STOP) {
        instance->phase = INSTANCE_STOPPED;
    } else if (fails_check) {
        fail_check(instance);
    } else if (status != PH_CONTINUE && status != PH_UNSUBSCRIBE) {
        instance_fail(instance, error_of_answer(instance, status));
    }
}
