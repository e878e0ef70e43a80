/* A plugin's errors and notes. */
#include "plugin/services.h"
#include "system/messages.h"

static ph_status fail(ph_host *host, ph_status status, const char *message)
{
    struct instance *instance = instance_of(host);
    if (host_check_pointer(host, message, "fail")) {
        free(instance->message);
        instance->message = must_copy(message);
    }
    return status;
}

static void take_note(ph_host *host, uint32_t flags, const char *message)
{
    struct instance *instance = instance_of(host);
    if (!host_check_flags(host, flags, PH_NOTE_INCOMPLETE | PH_NOTE_MISUSE, "note") ||
        !host_check_pointer(host, message, "note"))
        return;
    if (flags & PH_NOTE_MISUSE) {
        host_misuse(host, "%s", message);
        return;
    }
    if (flags & PH_NOTE_INCOMPLETE)
        gaps_add_once(&instance->toolkit.gaps, &(struct gap){GAP_PLUGIN_NOTE, instance->name, .detail = message});
    note("%s: %s", instance->name, message);
}

void offer_message_services(ph_host *host)
{
    host->fail = fail;
    host->note = take_note;
}
