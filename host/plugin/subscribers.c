#include "plugin/subscribers.h"

#include "plugin/handlers.h"

static ph_status call_raw_data(void *state, const void *record, ph_host *host)
{
    const record_header *header = record;
    return instance_of(host)->script.process_event_raw_data(state, record, header->size, host);
}

static ph_status call_handlers(void *state, const void *sample, ph_host *host)
{
    return handlers_call(instance_of(host), sample);
}

void subscribers_add(struct subscribers *subscribers, struct instance *instance, bool has_handlers)
{
    const ph_script *script = &instance->script;
#define PLAIN(member)                             \
    {                                             \
        (record_callback) script->member, #member \
    }
    const struct {
        record_callback call;
        const char *name;
    } slots[SLOT_COUNT] = {
        [SLOT_FILE_HEADER] = PLAIN(process_file_header),
        [SLOT_EVENT_HEADER] = PLAIN(process_event_header),
        [SLOT_RAW_DATA] = {script->process_event_raw_data ? call_raw_data : NULL, "process_event_raw_data"},
        [SLOT_SAMPLE] = PLAIN(sample),
        [SLOT_HANDLERS] = {has_handlers ? call_handlers : NULL, "for a tracepoint"},
        [SLOT_COMM] = PLAIN(comm),
        [SLOT_FORK] = PLAIN(fork),
        [SLOT_EXIT] = PLAIN(exit),
        [SLOT_MMAP] = PLAIN(mmap),
        [SLOT_SWITCH] = PLAIN(context_switch),
        [SLOT_LOST] = PLAIN(lost),
        [SLOT_THROTTLE] = PLAIN(throttle),
        [SLOT_AUX] = PLAIN(aux),
        [SLOT_DECODE_ERROR] = PLAIN(decode_error),
    };
#undef PLAIN
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        if (slots[slot].call)
            *ARRAY_PUSH(&subscribers->slots[slot]) =
                (struct listener){slots[slot].call, instance->state, instance, slots[slot].name};
    subscribers->size++;
}

void subscribers_free(struct subscribers *subscribers)
{
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        free(subscribers->slots[slot].items);
}

static void remove_listener(struct subscribers *subscribers, size_t slot, const struct instance *instance)
{
    struct listener *listeners = subscribers->slots[slot].items;
    size_t kept = 0;
    for (size_t at = 0; at < subscribers->slots[slot].count; at++)
        if (listeners[at].instance != instance)
            listeners[kept++] = listeners[at];
    subscribers->slots[slot].count = kept;
}

void subscribers_remove(struct subscribers *subscribers, const struct instance *instance)
{
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        remove_listener(subscribers, slot, instance);
    subscribers->size--;
}

bool subscribers_settle(struct subscribers *subscribers, enum slot slot, size_t index, ph_status status)
{
    struct instance *instance = subscribers->slots[slot].items[index].instance;
    instance_settle(instance, status);
    if (instance->phase == INSTANCE_RUNNING) {
        if (status == PH_UNSUBSCRIBE)
            remove_listener(subscribers, slot, instance);
        return status == PH_UNSUBSCRIBE;
    }
    subscribers_remove(subscribers, instance);
    return true;
}
