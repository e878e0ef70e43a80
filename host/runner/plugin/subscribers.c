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

/* Around a sample's callbacks, in a plugin that has a pairing. */
static inline ph_status enter_sample(struct toolkit *toolkit, const ph_sample *sample)
{
    pairing_see_time(toolkit->pairing, sample->time);
    toolkit->in_sample = true;
    toolkit->thread_of_unfinished = NO_ID;
    if (LIKELY(pairing_is_usual(toolkit->pairing, sample)))
        toolkit->usual_sample = sample;
    return pairing_see_sample(toolkit->pairing, sample);
}

static inline ph_status leave_sample(struct toolkit *toolkit, ph_status status)
{
    toolkit->in_sample = false;
    toolkit->usual_sample = NULL;
    pairing_set_kept(toolkit->pairing, true);
    return toolkit->pairing->unfinished_handlers.count && status == PH_CONTINUE
               ? pairing_hand_over_unfinished(toolkit->pairing)
               : status;
}

static inline ph_status call_sample_and_handlers(struct instance *instance, const ph_sample *sample)
{
    guard.callback = "sample";
    ph_status status = instance->script.sample
                           ? instance->script.sample(instance->state, sample, &instance->services.host)
                           : PH_CONTINUE;
    if (status == PH_UNSUBSCRIBE) {
        instance->script.sample = NULL;
        status = PH_CONTINUE;
    }
    return status == PH_CONTINUE && instance->handlers ? handlers_call(instance, sample) : status;
}

/* For a plugin whose toolkit looks at the samples. One with spans or locals also gets those that the filters drop. */
static inline ph_status call_with_toolkit(struct instance *instance, const ph_sample *sample, bool kept)
{
    struct toolkit *toolkit = &instance->toolkit;
    if (UNLIKELY(toolkit->times_records))
        toolkit_see_time(toolkit, sample->time);
    if (toolkit->profiles)
        profiles_see_sample(toolkit, sample, kept);
    if (!toolkit->pairing)
        return kept ? call_sample_and_handlers(instance, sample) : PH_CONTINUE;
    pairing_set_kept(toolkit->pairing, kept);
    ph_status status = enter_sample(toolkit, sample);
    if (status == PH_CONTINUE && (kept || toolkit->pairs))
        status = call_sample_and_handlers(instance, sample);
    return leave_sample(toolkit, status);
}

static ph_status call_kept(void *state, const void *sample, ph_host *host)
{
    return call_with_toolkit(instance_of(host), sample, true);
}

/* The same for a plugin that only pairs tracepoints. Between callbacks, its spans are set for a sample that is kept. */
static ph_status call_pairing_handlers(void *state, const void *sample, ph_host *host)
{
    struct instance *instance = instance_of(host);
    const ph_status status = enter_sample(&instance->toolkit, sample);
    return leave_sample(&instance->toolkit, LIKELY(status == PH_CONTINUE) ? handlers_call(instance, sample) : status);
}

/* The same for a plugin that only has handlers of calls. */
static ph_status call_followers(void *state, const void *record, ph_host *host)
{
    struct pairing *pairing = toolkit_of(host)->pairing;
    const ph_sample *sample = record;
    pairing_see_time(pairing, sample->time);
    return pairing_see_sample(pairing, sample);
}

static ph_status call_dropped(void *state, const void *sample, ph_host *host)
{
    return call_with_toolkit(instance_of(host), sample, false);
}

/* The plugin's own slot for a kind of record other than a sample. */
static struct named_callback typed_slot(const ph_script *script, enum slot slot)
{
#define PLAIN(member)                             \
    {                                             \
        (record_callback) script->member, #member \
    }
    const struct named_callback slots[SLOT_COUNT] = {
        [SLOT_FILE_HEADER] = PLAIN(process_file_header),
        [SLOT_EVENT_HEADER] = PLAIN(process_event_header),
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
    return slots[slot];
}

/* A plugin with spans or locals gets these through its toolkit, whatever the filters say. */
static bool is_paired_slot(enum slot slot)
{
    return slot == SLOT_COMM || slot == SLOT_FORK || slot == SLOT_EXIT || slot == SLOT_MMAP || slot == SLOT_SWITCH;
}

static ph_status call_paired_slot(struct instance *instance, const ph_record *record)
{
    struct pairing *pairing = instance->toolkit.pairing;
    struct named_callback *slot = &instance->paired_slots[record->kind];
    if (!slot->call)
        return PH_CONTINUE;
    guard.callback = slot->name;
    pairing_set_kept(pairing, !(record->flags & PH_DROPPED_BY_FILTER));
    const ph_status status = slot->call(instance->state, record->as.comm, &instance->services.host);
    pairing_set_kept(pairing, true);
    if (status == PH_UNSUBSCRIBE)
        slot->call = NULL;
    return status == PH_UNSUBSCRIBE ? PH_CONTINUE : status;
}

static ph_status call_any_record(void *state, const void *any, ph_host *host)
{
    struct instance *instance = instance_of(host);
    struct toolkit *toolkit = &instance->toolkit;
    const ph_record *record = any;
    const bool is_paired = toolkit->pairing && is_paired_slot((enum slot)record->kind);
    if (toolkit->times_records && instance->session->origin)
        toolkit_see_time(toolkit, instance->session->origin->time);
    /* The plugin sees an exit while the thread still has its spans and locals. */
    if (is_paired && record->kind == PH_RECORD_EXIT)
        PH_TRY(call_paired_slot(instance, record));
    if (toolkit->pairing)
        PH_TRY(pairing_see_record(toolkit->pairing, record));
    if (toolkit->profiles)
        profiles_see_record(toolkit, record);
    if (is_paired && record->kind != PH_RECORD_EXIT)
        PH_TRY(call_paired_slot(instance, record));
    return toolkit->pairing ? pairing_hand_over_unfinished(toolkit->pairing) : PH_CONTINUE;
}

static record_callback sample_callback(const struct instance *instance)
{
    const struct toolkit *toolkit = &instance->toolkit;
    if (!toolkit->observes_samples)
        return (record_callback)instance->script.sample;
    if (!toolkit->pairing || toolkit->profiles || toolkit->times_records || instance->script.sample)
        return call_kept;
    return instance->handlers ? call_pairing_handlers : toolkit->pairs ? call_kept : call_followers;
}

void subscribers_add(struct subscribers *subscribers, struct instance *instance, bool has_handlers)
{
    const struct toolkit *toolkit = &instance->toolkit;
    const struct named_callback routes[SLOT_COUNT] = {
        [SLOT_RAW_DATA] = {instance->script.process_event_raw_data ? call_raw_data : NULL, "process_event_raw_data"},
        [SLOT_SAMPLE] = {sample_callback(instance), "sample"},
        [SLOT_DROPPED_SAMPLE] = {toolkit->observes_samples ? call_dropped : NULL, "sample"},
        [SLOT_ANY_RECORD] = {toolkit->observes_records ? call_any_record : NULL, "for a record"},
        [SLOT_HANDLERS] = {has_handlers && !toolkit->observes_samples ? call_handlers : NULL, "for a tracepoint"},
    };
    for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
        const struct named_callback route = routes[slot].name ? routes[slot] : typed_slot(&instance->script, slot);
        if (toolkit->pairs && is_paired_slot(slot))
            instance->paired_slots[slot] = route;
        else if (route.call)
            *ARRAY_PUSH(&subscribers->slots[slot]) =
                (struct listener){route.call, instance->state, instance, route.name};
    }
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
