#include "record/layout.h"

static uint16_t count_fields(uint64_t fields)
{
    return (uint16_t)__builtin_popcountll(fields);
}

/* The position of `field`, counting from 1, when the fields in `before` come first. */
static uint16_t position_of(uint64_t fields, uint64_t field, uint64_t before)
{
    return fields & field ? (uint16_t)(1 + count_fields(fields & before)) : 0;
}

static void work_out_positions(struct layout *layout)
{
    const uint64_t fields = layout->attr.sample_type;
    const uint64_t before_time = PH_FIELD_IDENTIFIER | PH_FIELD_IP | PH_FIELD_TID;
    layout->head_size = (uint16_t)(sizeof(uint64_t) * (1 + count_fields(fields & HEAD_FIELDS)));
    layout->sample_time_at = position_of(fields, PH_FIELD_TIME, before_time);
    layout->sample_id_at = position_of(fields, PH_FIELD_IDENTIFIER, 0)
                               ?: position_of(fields, PH_FIELD_ID, before_time | PH_FIELD_TIME | PH_FIELD_ADDR);

    const uint64_t origin = layout->attr.flags & ATTR_SAMPLE_ID_ALL ? fields & ORIGIN_FIELDS : 0;
    const uint64_t after_id = PH_FIELD_STREAM_ID | PH_FIELD_CPU | PH_FIELD_IDENTIFIER;
    layout->origin_fields = origin;
    layout->origin_size = (uint16_t)(sizeof(uint64_t) * count_fields(origin));
    layout->origin_time_at = position_of(origin, PH_FIELD_TIME, after_id | PH_FIELD_ID);
    layout->origin_id_at = position_of(origin, PH_FIELD_IDENTIFIER, 0) ?: position_of(origin, PH_FIELD_ID, after_id);
}

void layouts_add(struct layouts *layouts, const struct attr *attr, ph_event_id event, struct cursor kernel_ids)
{
    struct layout *layout = ARENA_NEW(&layouts->arena, struct layout);
    layout->attr = *attr;
    layout->event = event;
    layout->from_bpf = attr_is_bpf_output(attr);
    layout->sample = (ph_sample){
        .size = sizeof(ph_sample),
        .event = event,
        .fields = attr->sample_type,
        .period = attr->period,
        .pid = -1,
        .tid = -1,
        .cpu = -1,
    };
    work_out_positions(layout);

    const bool agrees = !layouts->all.count || layouts->common_time_at == layout->sample_time_at;
    layouts->common_time_at = agrees ? layout->sample_time_at : 0;
    while (kernel_ids.left >= sizeof(uint64_t)) {
        const uint64_t id = cursor_u64(&kernel_ids);
        number_map_set(&layouts->by_kernel_id, id, (uint32_t)layouts->all.count);
        layouts->quick[id % QUICK_IDS].kernel_id = id;
        layouts->quick[id % QUICK_IDS].layout = layout;
    }
    *ARRAY_PUSH(&layouts->all) = layout;
    layouts->only = layouts->all.count == 1 ? layout : NULL;
    layouts->sample_id_offset = layouts->only ? 0 : layouts->all.items[0]->sample_id_at * sizeof(uint64_t);
}

void layouts_free(struct layouts *layouts)
{
    free(layouts->all.items);
    number_map_free(&layouts->by_kernel_id);
    arena_free(&layouts->arena);
    *layouts = (struct layouts){0};
}
