/* Where each event's records keep their fields, and which event a record belongs to. */
#ifndef PERFHOST_RECORD_LAYOUT_H
#define PERFHOST_RECORD_LAYOUT_H

#include "input/attr.h"
#include "util/arena.h"
#include "util/number_map.h"

/* The fields of fixed size at the start of a sample, and those that other records repeat at their end. */
#define HEAD_FIELDS (PH_FIELD_IP | PH_FIELD_ADDR | PH_FIELD_PERIOD | ORIGIN_FIELDS)
#define ORIGIN_FIELDS \
    (PH_FIELD_TID | PH_FIELD_TIME | PH_FIELD_ID | PH_FIELD_STREAM_ID | PH_FIELD_CPU | PH_FIELD_IDENTIFIER)

/* Positions count 8-byte words; 0 means that the field is absent. */
struct layout {
    struct attr attr;
    ph_event_id event;
    /* Whether a BPF program writes its samples, which may then be those of --off-cpu. */
    bool from_bpf;
    /* The size of a sample's header and fixed fields, in bytes. */
    uint16_t head_size;
    /* From the start of a sample. */
    uint16_t sample_time_at;
    uint16_t sample_id_at;
    /* The fields at the end of other records, and their size in bytes. */
    uint64_t origin_fields;
    uint16_t origin_size;
    /* Back from the end of those records. */
    uint16_t origin_time_at;
    uint16_t origin_id_at;
    /* Where its samples are parsed to. The fields that it lacks are set once, and then left alone. */
    ph_sample sample;
};

enum { QUICK_IDS = 64 };

/* Zero is the empty table. */
struct layouts {
    ARRAY(struct layout *) all;
    /* With one event, its layout. With several, where a sample has its id, in bytes. Otherwise each is 0. */
    struct layout *only;
    size_t sample_id_offset;
    struct number_map by_kernel_id;
    /* The kernel numbers its events in a row, so on most machines every id has a place of its own here. */
    struct {
        uint64_t kernel_id;
        struct layout *layout;
    } quick[QUICK_IDS];
    /* The `sample_time_at` that all events have, or else 0. */
    uint16_t common_time_at;
    struct arena arena;
};

void layouts_add(struct layouts *layouts, const struct attr *attr, ph_event_id event, struct cursor kernel_ids);
void layouts_free(struct layouts *layouts);

/* NULL for an unknown id. */
static inline struct layout *layouts_by_id(const struct layouts *layouts, uint64_t kernel_id)
{
    if (LIKELY(layouts->quick[kernel_id % QUICK_IDS].kernel_id == kernel_id))
        return layouts->quick[kernel_id % QUICK_IDS].layout;
    const uint32_t index = number_map_get(&layouts->by_kernel_id, kernel_id);
    return index == NO_ID ? NULL : layouts->all.items[index];
}

/* For a sample. NULL also where the next function would have to search. */
static inline struct layout *layouts_quickly(const struct layouts *layouts, const record_header *sample)
{
    if (!layouts->sample_id_offset)
        return layouts->only;
    if (UNLIKELY(layouts->sample_id_offset + sizeof(uint64_t) > sample->size))
        return NULL;
    const uint64_t id = *(const uint64_t *)((const uint8_t *)sample + layouts->sample_id_offset);
    return LIKELY(id && layouts->quick[id % QUICK_IDS].kernel_id == id) ? layouts->quick[id % QUICK_IDS].layout : NULL;
}

/* For one of the kernel's records. NULL when it belongs to no known event. */
static inline struct layout *layouts_of_record(const struct layouts *layouts, const record_header *record)
{
    if (layouts->all.count <= 1)
        return layouts->all.count ? layouts->all.items[0] : NULL;
    /* perf arranges for all events to have their id where the first one has it. */
    struct layout *first = layouts->all.items[0];
    const size_t words = record->size / sizeof(uint64_t);
    const bool is_sample = record->type == RECORD_SAMPLE;
    const size_t position = is_sample ? first->sample_id_at : first->origin_id_at;
    if (!position)
        return is_sample ? NULL : first;
    if (position >= words)
        return NULL;
    const uint64_t id = ((const uint64_t *)record)[is_sample ? position : words - position];
    /* The records that perf makes up have the id 0. */
    return id ? layouts_by_id(layouts, id) : first;
}

/* For one of the kernel's records; 0 when it has none. */
static inline __attribute__((always_inline)) uint64_t record_time(const struct layouts *layouts,
                                                                  const record_header *record)
{
    const size_t words = record->size / sizeof(uint64_t);
    const bool is_sample = record->type == RECORD_SAMPLE;
    size_t position = layouts->common_time_at;
    if (UNLIKELY(!is_sample || !position)) {
        const struct layout *layout = layouts_of_record(layouts, record);
        position = !layout ? 0 : is_sample ? layout->sample_time_at : layout->origin_time_at;
    }
    if (UNLIKELY(!position || position >= words))
        return 0;
    const uint64_t time = ((const uint64_t *)record)[is_sample ? position : words - position];
    return time == UINT64_MAX ? 0 : time;
}

/* Each record's place depends on the one before, so without this every step waits for memory. It is harmless past the
 * end. */
static inline void prefetch_ahead(const void *record, size_t size)
{
    enum { LINE = 64, DISTANCE = 16 * LINE, LARGE_RECORD = 8 * LINE };
    /* Of large records only the start is read, and the next is likely to be as large. */
    const uintptr_t ahead = (uintptr_t)record + (size > LARGE_RECORD ? 2 * size : DISTANCE);
    /* Most records need no more than this, and a loop over their sizes would be mispredicted. */
    __builtin_prefetch((const void *)ahead);
    __builtin_prefetch((const void *)(ahead + LINE));
    __builtin_prefetch((const void *)(ahead + 2 * LINE));
    for (size_t at = 3 * LINE; at < MIN(size, LARGE_RECORD); at += LINE)
        __builtin_prefetch((const void *)(ahead + at));
}

/* Records in memory lie at multiples of 8 bytes. */
static inline const record_header *record_after(const record_header *record)
{
    /* A size turns 0 only when the file changes. It then wraps around, so that no loop stands still. */
    const size_t rest = ((size_t)record->size - 1) & (UINT16_MAX + 1 - sizeof *record);
    return (const record_header *)((const uint8_t *)(record + 1) + rest);
}

#endif
