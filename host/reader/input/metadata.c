#include "input/metadata.h"

#include "input/sections.h"

enum { UPDATE_NAME = 2 };

bool metadata_read_attr(const record_header *record, bool swapped, struct attr *attr, struct cursor *ids)
{
    struct cursor sizing = record_body(record, swapped);
    cursor_u32(&sizing);
    const uint32_t size = cursor_u32(&sizing) ?: ATTR_OLDEST_SIZE;
    *ids = record_body(record, swapped);
    attr_read(cursor_part(ids, size), attr);
    return !ids->overran && size >= ATTR_OLDEST_SIZE;
}

static struct error *add_event(struct recording *recording, const record_header *record)
{
    struct attr attr;
    struct cursor ids;
    if (!metadata_read_attr(record, recording->swapped, &attr, &ids))
        return error_failed("%s cannot be read past the description of an event, which is damaged.\nRecord it again.",
                            recording->label);
    return recording_add_event(recording, &attr, ids);
}

static void keep_feature(struct recording *recording, uint64_t feature, const uint8_t *data, size_t size)
{
    if (feature < FEATURE_COUNT && !recording->features[feature].data)
        sections_add(recording, (unsigned)feature, (struct bytes){arena_copy(&recording->arena, data, size), size});
}

/* Before the event descriptions existed, a pipe named its tracepoints by their config. */
static void name_by_config(struct recording *recording, struct cursor in)
{
    const uint32_t event = number_map_get(&recording->tracepoint_by_config, cursor_u64(&in));
    AUTO_FREE char *name = must_format("%.*s", (int)in.left, in.left ? (const char *)in.at : "");
    if (event != NO_ID && *name && !recording->events.items[event]->named)
        recording_name_event(recording, recording->events.items[event], name);
}

static void update_event(struct recording *recording, struct cursor in)
{
    const uint64_t kind = cursor_u64(&in);
    const uint32_t event = number_map_get(&recording->event_by_first_id, cursor_u64(&in));
    const char *name = cursor_string(&in);
    if (kind == UPDATE_NAME && event != NO_ID && *name)
        recording_name_event(recording, recording->events.items[event], name);
}

struct error *metadata_apply(struct recording *recording, const record_header *record, struct bytes payload)
{
    struct cursor in = record_body(record, recording->swapped);
    switch (record->type) {
    case RECORD_ATTR:
        return add_event(recording, record);
    case RECORD_EVENT_TYPE:
        name_by_config(recording, in);
        break;
    case RECORD_TRACING_DATA:
        keep_feature(recording, FEATURE_TRACING_DATA, payload.data, payload.size);
        break;
    case RECORD_BUILD_ID:
        sections_add_build_id(recording, record->misc, in);
        break;
    case RECORD_EVENT_UPDATE:
        update_event(recording, in);
        break;
    case RECORD_TIME_CONV:
        recording->cycle_clock = cycle_clock_read(in);
        break;
    case RECORD_FEATURE: {
        const uint64_t feature = cursor_u64(&in);
        /* perf closes the list with an empty feature that is one past the last it knows. */
        if (!in.overran && (in.left || feature <= FEATURE_STAT))
            keep_feature(recording, feature, in.at, in.left);
        break;
    }
    default:
        break;
    }
    return NULL;
}
