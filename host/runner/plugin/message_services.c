/* A plugin's errors and notes. */
#include "plugin/services.h"
#include "system/messages.h"

static ph_status fail(ph_host *host, ph_status status, const char *message)
{
    struct instance *instance = instance_of(host);
    if (instance_check_pointer(instance, message, "fail")) {
        free(instance->message);
        instance->message = must_copy(message);
    }
    return status;
}

static void take_note(ph_host *host, uint32_t flags, const char *message)
{
    struct instance *instance = instance_of(host);
    if (!instance_check_flags(instance, flags, PH_NOTE_INCOMPLETE, "note") ||
        !instance_check_pointer(instance, message, "note"))
        return;
    if (flags & PH_NOTE_INCOMPLETE)
        account_note(instance->session->recording->account, "%s: %s", instance->name, message);
    note("%s: %s", instance->name, message);
}

void offer_message_services(ph_host *host)
{
    host->fail = fail;
    host->note = take_note;
}
