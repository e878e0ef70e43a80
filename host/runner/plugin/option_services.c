/* What the user asks of a plugin, and what the plugin asks of the run. */
#include "load/descriptor.h"
#include "plugin/services.h"

/* The host alone reads times, so that every plugin takes the same spellings. */
static const char *as_given_to_plugin(struct instance *instance, const ph_option *option, const char *value)
{
    ph_time time;
    if (!value || option->kind != PH_OPTION_DURATION || !ph_parse_time(value, &time))
        return value;
    AUTO_FREE char *nanoseconds = must_format("%" PRIu64, time.nanoseconds);
    const uint32_t id = strings_intern(&instance->durations, nanoseconds);
    return instance->durations.by_id.items[id];
}

static const char *option(ph_host *host, const char *name, uint32_t index)
{
    struct instance *instance = instance_of(host);
    if (!host_check_pointer(host, name, "option"))
        return NULL;
    const ph_option *declared = find_option(instance->choice->plugin->options.items, name);
    if (declared)
        return as_given_to_plugin(instance, declared, option_value(instance->choice, declared, index));
    host_misuse(host, "asked for the option \"%s\", which it does not declare", name);
    return NULL;
}

static const char *const *command(ph_host *host)
{
    return instance_of(host)->settings->command;
}

static void declare_fields(ph_host *host, uint64_t needs, uint64_t wants)
{
    struct instance *instance = instance_of(host);
    if (instance_check_configuring(instance, "declare_fields") &&
        host_check_flags(host, needs | wants, KNOWN_SAMPLE_FIELDS, "declare_fields")) {
        instance->requests.needs |= needs;
        instance->requests.wants |= wants;
    }
}

static uint32_t request(ph_host *host, uint32_t kind, const char *text)
{
    struct instance *instance = instance_of(host);
    struct requests *requests = &instance->requests;
    if (!instance_check_configuring(instance, "request") || !host_check_pointer(host, text, "request"))
        return false;
    text = arena_string(&instance->arena, text);
    switch (kind) {
    case PH_REQUEST_EVENT:
        *ARRAY_PUSH(&requests->events) = text;
        return true;
    case PH_REQUEST_PROBE:
    case PH_REQUEST_PROBE_UNTIL_JUMP:
        *ARRAY_PUSH(&requests->probes) = (struct probe_request){text, kind == PH_REQUEST_PROBE};
        return true;
    case PH_REQUEST_RECORD_ARGUMENT:
        *ARRAY_PUSH(&requests->record_arguments) = text;
        return true;
    case PH_REQUEST_ITRACE:
        requests->itrace = text;
        return true;
    case PH_REQUEST_FILE_ORDER:
        requests->file_order = true;
        return true;
    default:
        return false;
    }
}

void offer_option_services(ph_host *host)
{
    host->option = option;
    host->command = command;
    host->declare_fields = declare_fields;
    host->request = request;
}
