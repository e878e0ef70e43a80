#include "plugin/subscribers.h"

#include "plugin/handlers.h"
#include "plugin/toolkit_parts.h"
#include "toolkit/profile/profiles.h"
#include "toolkit/span/pairing.h"

static ph_status call_raw_data(void *state, const void *record, ph_host *host)
{
    const record_header *header = record;
    return instance_of(host)->script.process_event_raw_data(state, record, header->size, host);
}

static ph_status call_handlers(void *state, const void *sample, ph_host *host)
{
    return handlers_call(instance_of(host), sample);
}

/* Around a sample's callbacks, in a plugin that has spans. */
static inline void enter_sample(struct toolkit *toolkit, const ph_sample *sample)
{
    toolkit->in_sample = true;
    toolkit->thread_of_unfinished = NO_ID;
    if (LIKELY(pairing_is_usual(toolkit->pairing, sample)))
        toolkit->usual_sample = sample;
}

static inline void leave_sample(struct toolkit *toolkit)
{
    toolkit->in_sample = false;
    toolkit->usual_sample = NULL;
    pairing_set_kept(toolkit->pairing, true);
}

/* For a plugin whose toolkit looks at the samples. One with spans also gets those that the filters drop. */
static inline ph_status call_with_toolkit(struct instance *instance, const ph_sample *sample, bool kept)
{
    struct toolkit *toolkit = &instance->toolkit;
    const bool pairs = toolkit->pairing && toolkit->pairs;
    if (toolkit->pairing)
        pairing_see_time(toolkit->pairing, sample->time);
    if (toolkit->profiles)
        profiles_see_sample(toolkit, sample, kept);
    if (!kept && !pairs)
        return PH_CONTINUE;
    if (pairs) {
        pairing_set_kept(toolkit->pairing, kept);
        enter_sample(toolkit, sample);
    }
    ph_status status = instance->script.sample
                           ? instance->script.sample(instance->state, sample, &instance->services.host)
                           : PH_CONTINUE;
    if (status == PH_UNSUBSCRIBE) {
        instance->script.sample = NULL;
        status = PH_CONTINUE;
    }
    if (status == PH_CONTINUE && instance->handlers)
        status = handlers_call(instance, sample);
    if (pairs)
        leave_sample(toolkit);
    return status;
}

static ph_status call_kept(void *state, const void *sample, ph_host *host)
{
    return call_with_toolkit(instance_of(host), sample, true);
}

/* The same for a plugin that only pairs tracepoints. Between callbacks, its spans are set for a sample that is kept. */
static ph_status call_pairing_handlers(void *state, const void *record, ph_host *host)
{
    struct instance *instance = instance_of(host);
    struct toolkit *toolkit = &instance->toolkit;
    const ph_sample *sample = record;
    pairing_see_time(toolkit->pairing, sample->time);
    enter_sample(toolkit, sample);
    const ph_status status = handlers_call(instance, sample);
    leave_sample(toolkit);
    return status;
}

static ph_status call_dropped(void *state, const void *sample, ph_host *host)
{
    return call_with_toolkit(instance_of(host), sample, false);
}

static ph_status call_any_record(void *state, const void *record, ph_host *host)
{
    struct instance *instance = instance_of(host);
    const ph_record *any = record;
    toolkit_record(&instance->toolkit, any);
    if (!(any->flags & PH_DROPPED_BY_FILTER) || !instance->toolkit.pairs || !instance->script.context_switch ||
        any->kind != PH_RECORD_CONTEXT_SWITCH)
        return PH_CONTINUE;
    pairing_set_kept(instance->toolkit.pairing, false);
    const ph_status status = instance->script.context_switch(state, any->as.context_switch, host);
    pairing_set_kept(instance->toolkit.pairing, true);
    if (status != PH_UNSUBSCRIBE)
        return status;
    instance->script.context_switch = NULL;
    return PH_CONTINUE;
}

void subscribers_add(struct subscribers *subscribers, struct instance *instance, bool has_handlers)
{
    const ph_script *script = &instance->script;
    const struct toolkit *toolkit = &instance->toolkit;
    const bool only_pairs = toolkit->pairs && !toolkit->profiles && !script->sample && instance->handlers;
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
        [SLOT_SAMPLE] = {only_pairs                  ? call_pairing_handlers
                         : toolkit->observes_samples ? call_kept
                                                     : (record_callback)script->sample,
                         "sample"},
        [SLOT_DROPPED_SAMPLE] = {toolkit->observes_samples ? call_dropped : NULL, "sample"},
        [SLOT_ANY_RECORD] = {toolkit->observes_records ? call_any_record : NULL, "context_switch"},
        [SLOT_HANDLERS] = {has_handlers && !toolkit->observes_samples ? call_handlers : NULL, "for a tracepoint"},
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
