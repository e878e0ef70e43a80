/* Who listens to each kind of record, and calling them. A slot that nobody has costs one comparison. */
#ifndef PERFHOST_PLUGIN_SUBSCRIBERS_H
#define PERFHOST_PLUGIN_SUBSCRIBERS_H

#include <perfhost/abi/reader.h>

#include "load/guard.h"
#include "plugin/instance.h"

enum slot {
    SLOT_SAMPLE = PH_RECORD_SAMPLE,
    SLOT_COMM = PH_RECORD_COMM,
    SLOT_FORK = PH_RECORD_FORK,
    SLOT_EXIT = PH_RECORD_EXIT,
    SLOT_MMAP = PH_RECORD_MMAP,
    SLOT_SWITCH = PH_RECORD_CONTEXT_SWITCH,
    SLOT_LOST = PH_RECORD_LOST,
    SLOT_THROTTLE = PH_RECORD_THROTTLE,
    SLOT_AUX = PH_RECORD_AUX,
    SLOT_DECODE_ERROR = PH_RECORD_DECODE_ERROR,
    SLOT_FILE_HEADER,
    SLOT_EVENT_HEADER,
    SLOT_RAW_DATA,
    SLOT_HANDLERS,
    /* These two are for the toolkit: a sample that the filters drop, and any other ph_record whatever they say. */
    SLOT_DROPPED_SAMPLE,
    SLOT_ANY_RECORD,
    SLOT_COUNT,
};

struct listener {
    record_callback call;
    void *state;
    struct instance *instance;
    const char *slot_name;
};

/* Zero is nobody. */
struct subscribers {
    ARRAY(struct listener) slots[SLOT_COUNT];
    /* The plugins that have neither stopped nor failed. Reading can end when none is left. */
    size_t size;
};

/* `has_handlers` tells whether it has typed handlers to call. */
void subscribers_add(struct subscribers *subscribers, struct instance *instance, bool has_handlers);
void subscribers_remove(struct subscribers *subscribers, const struct instance *instance);
void subscribers_free(struct subscribers *subscribers);

/* Acts on an answer other than PH_CONTINUE. Returns whether that listener is gone. */
bool subscribers_settle(struct subscribers *subscribers, enum slot slot, size_t index, ph_status status);

static inline ph_status listener_call(const struct listener *listener, const void *record)
{
    guard_enter(listener->instance->name, listener->slot_name);
    const ph_status status = listener->call(listener->state, record, &listener->instance->services.host);
    guard_leave();
    return status;
}

static inline void subscribers_tell(struct subscribers *subscribers, enum slot slot, const void *record)
{
    for (size_t at = 0; at < subscribers->slots[slot].count;) {
        const struct listener *listener = &subscribers->slots[slot].items[at];
        struct instance *instance = listener->instance;
        const ph_status status = listener_call(listener, record);
        if (LIKELY(status == PH_CONTINUE && !instance->fault) || !subscribers_settle(subscribers, slot, at, status))
            at++;
    }
}

#endif
