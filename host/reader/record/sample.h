/* Parsing a sample, and the origin at the end of any other record of the kernel's. */
#ifndef PERFHOST_RECORD_SAMPLE_H
#define PERFHOST_RECORD_SAMPLE_H

#include "record/layout.h"

/* The counters that were read with a sample, which `ph_sample.reads` points into. Zero is ready for use. */
struct read_values {
    ARRAY(ph_read_value) values;
    /* The kernel id of each, or 0. */
    ARRAY(uint64_t) ids;
};

void read_values_free(struct read_values *reads);

/* The kernel pads bytes to whole words. */
static inline const uint8_t *padded_bytes(struct cursor *in, uint64_t size)
{
    const uint8_t *bytes = cursor_bytes(in, size);
    const size_t padding = -(uintptr_t)in->at % sizeof(uint64_t);
    cursor_bytes(in, MIN(padding, in->left));
    return bytes;
}

static inline void parse_chain_and_raw(struct cursor *in, uint64_t fields, ph_sample *sample)
{
    if (fields & PH_FIELD_CALLCHAIN) {
        const uint64_t count = cursor_u64(in);
        sample->callchain_count = (uint32_t)count;
        sample->callchain = cursor_array(in, count, sizeof(uint64_t));
    }
    if (fields & PH_FIELD_RAW) {
        sample->raw_size = cursor_u32(in);
        sample->raw = padded_bytes(in, sample->raw_size);
    }
}

/* It takes no cursor, since passing one by value stalls the CPU for longer than the parsing takes. */
bool sample_parse_tail(const struct layouts *layouts, struct layout *layout, const void *tail, size_t size,
                       struct read_values *reads);

/* Fills in `layout->sample`, except for its thread and comm. False when the record is shorter than its fields. */
static inline __attribute__((always_inline)) bool sample_parse(const struct layouts *layouts, struct layout *layout,
                                                               const record_header *record, struct read_values *reads)
{
    if (UNLIKELY(record->size < layout->head_size))
        return false;
    ph_sample *sample = &layout->sample;
    const uint64_t fields = layout->attr.sample_type;
    const uint64_t *word = (const uint64_t *)(record + 1);
    sample->misc = record->misc;
    sample->mode = record->misc & MISC_MODE_MASK;
    if (fields & PH_FIELD_IDENTIFIER)
        sample->id = *word++;
    if (fields & PH_FIELD_IP)
        sample->ip = *word++;
    if (fields & PH_FIELD_TID) {
        const int32_t *pair = (const int32_t *)word++;
        sample->pid = pair[0];
        sample->tid = pair[1];
    }
    if (fields & PH_FIELD_TIME)
        sample->time = *word++;
    if (fields & PH_FIELD_ADDR)
        sample->addr = *word++;
    if (fields & PH_FIELD_ID)
        sample->id = *word++;
    if (fields & PH_FIELD_STREAM_ID)
        sample->stream_id = *word++;
    if (fields & PH_FIELD_CPU)
        sample->cpu = *(const int32_t *)word++;
    if (fields & PH_FIELD_PERIOD)
        sample->period = *word++;
    const size_t tail_size = record->size - layout->head_size;
    if (fields & ~(HEAD_FIELDS | PH_FIELD_CALLCHAIN | PH_FIELD_RAW))
        return sample_parse_tail(layouts, layout, word, tail_size, reads);
    struct cursor in = cursor_over(word, tail_size, false);
    parse_chain_and_raw(&in, fields, sample);
    return !in.overran;
}

/* For a sample that has PH_FIELD_TID, and is as long as its fixed fields. */
static inline int32_t sample_pid(const struct layout *layout, const record_header *record)
{
    const uint64_t fields = layout->attr.sample_type;
    return *(const int32_t *)(record + 1 + !!(fields & PH_FIELD_IDENTIFIER) + !!(fields & PH_FIELD_IP));
}

/* Fills in `origin`, except for its thread and comm, and returns a cursor over the rest of the record's body.
 * `layout` may be NULL. */
struct cursor origin_parse(const struct layout *layout, const record_header *record, ph_sample *origin);

#endif
