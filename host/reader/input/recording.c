#include "input/recording.h"

struct recording *recording_new(const char *path)
{
    struct recording *recording = NEW(struct recording);
    recording->view = (ph_recording){
        .size = sizeof(ph_recording),
        .path = arena_string(&recording->arena, path),
        .hostname = "",
        .os_release = "",
        .perf_version = "",
        .arch = "",
        .cpu_description = "",
        .cpu_id = "",
        .command = ARENA_NEW(&recording->arena, const char *),
        .clock_id = -1,
    };
    recording->label = strcmp(path, "-") == 0 ? "standard input" : recording->view.path;
    recording->account = account_new();
    return recording;
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    free(recording->events.items);
    number_map_free(&recording->event_by_first_id);
    number_map_free(&recording->tracepoint_by_config);
    strings_free(&recording->listed_paths);
    free(recording->listed_files.items);
    account_free(recording->account);
    arena_free(&recording->arena);
    free(recording);
}

static uint32_t event_flags(const struct attr *attr)
{
    return (attr->flags & ATTR_FREQUENCY ? PH_EVENT_FREQUENCY : 0) |
           (attr->flags & ATTR_EXCLUDE_USER ? PH_EVENT_EXCLUDES_USER : 0) |
           (attr->flags & ATTR_EXCLUDE_KERNEL ? PH_EVENT_EXCLUDES_KERNEL : 0) |
           (attr->flags & ATTR_CONTEXT_SWITCH ? PH_EVENT_SWITCHES : 0);
}

struct error *recording_add_event(struct recording *recording, const struct attr *attr, struct cursor ids)
{
    const size_t id_count = ids.left / sizeof(uint64_t);
    if (recording->events.count == MAX_EVENTS || id_count > MAX_EVENT_IDS - recording->event_id_count)
        return error_failed("%s is past the limit of %d events with %d ids in all.\n"
                            "If it is not damaged, record fewer events at a time.",
                            recording->label, MAX_EVENTS, MAX_EVENT_IDS);
    uint64_t *kernel_ids = arena_allocate(&recording->arena, id_count * sizeof *kernel_ids);
    for (size_t at = 0; at < id_count; at++)
        kernel_ids[at] = cursor_u64(&ids);
    recording->event_id_count += id_count;

    AUTO_FREE char *name = attr_name(attr);
    struct event *event = ARENA_NEW(&recording->arena, struct event);
    event->attr = *attr;
    event->view = (ph_event){
        .size = sizeof(ph_event),
        .id = (ph_event_id)recording->events.count,
        .name = arena_string(&recording->arena, name),
        .pmu = "",
        .type = attr->type,
        .flags = event_flags(attr),
        .config = attr->config,
        .period = attr->period,
        .fields = attr->sample_type,
        .leader = (ph_event_id)recording->events.count,
        .aux_action = attr->aux_action & (PH_AUX_ACTION_START_PAUSED | PH_AUX_ACTION_PAUSE | PH_AUX_ACTION_RESUME),
        .attr = (const uint8_t *)&event->attr,
        .attr_size = MIN(attr->size, ATTR_CAPACITY),
        .kernel_id_count = (uint32_t)id_count,
        .kernel_ids = kernel_ids,
    };
    *ARRAY_PUSH(&recording->events) = event;
    if (id_count)
        number_map_set(&recording->event_by_first_id, kernel_ids[0], event->view.id);
    if (attr->type == PH_EVENT_TYPE_TRACEPOINT)
        number_map_set(&recording->tracepoint_by_config, attr->config, event->view.id);
    if (attr->flags & ATTR_USE_CLOCK_ID)
        recording->view.clock_id = attr->clock_id;
    return NULL;
}

void recording_name_event(struct recording *recording, struct event *event, const char *name)
{
    event->view.name = arena_string(&recording->arena, name);
    event->named = true;
    if (attr_is_bpf_output(&event->attr) && strcmp(name, "offcpu-time") == 0) {
        event->view.flags |= PH_EVENT_OFF_CPU;
        if (event->view.fields & PH_FIELD_RAW)
            event->view.fields = off_cpu_fields(event->view.fields);
    }
}

const struct listed_file *recording_listed_file(const struct recording *recording, const char *path)
{
    const uint32_t id = strings_find(&recording->listed_paths, path);
    return id == NO_ID ? NULL : &recording->listed_files.items[id];
}

int32_t recorded_clock(const struct recording *recording)
{
    for (size_t at = 0; at < recording->events.count; at++) {
        const struct attr *attr = &recording->events.items[at]->attr;
        if (attr->flags & ATTR_USE_CLOCK_ID)
            return attr->clock_id;
    }
    return -1;
}
