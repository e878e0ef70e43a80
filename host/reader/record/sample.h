/* Parsing a sample, and the origin at the end of any other record of the kernel's. */
#ifndef PERFHOST_RECORD_SAMPLE_H
#define PERFHOST_RECORD_SAMPLE_H

#include "record/layout.h"

#define PLAIN_FIELDS (HEAD_FIELDS | PH_FIELD_CALLCHAIN | PH_FIELD_RAW)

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

static inline __attribute__((always_inline)) void parse_chain_and_raw(struct cursor *in, uint64_t fields,
                                                                      ph_sample *sample)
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

/* Returns the word after the fixed fields. */
static inline __attribute__((always_inline)) const uint64_t *parse_head(const record_header *record, uint64_t fields,
                                                                        ph_sample *sample)
{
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
    return word;
}

static inline __attribute__((always_inline)) bool parse_plain_fields(struct layout *layout, const record_header *record,
                                                                     uint64_t fields)
{
    if (UNLIKELY(record->size < layout->head_size))
        return false;
    struct cursor in =
        cursor_over(parse_head(record, fields, &layout->sample), record->size - layout->head_size, false);
    parse_chain_and_raw(&in, fields, &layout->sample);
    return !in.overran;
}

/* Fills in `layout->sample`, except for its thread and comm. False when the record is shorter than its fields. */
static inline __attribute__((always_inline)) bool sample_parse(const struct layouts *layouts, struct layout *layout,
                                                               const record_header *record, struct read_values *reads)
{
    const uint64_t fields = layout->attr.sample_type;
    if (!(fields & ~PLAIN_FIELDS))
        return parse_plain_fields(layout, record, fields);
    return record->size >= layout->head_size &&
           sample_parse_tail(layouts, layout, parse_head(record, fields, &layout->sample),
                             record->size - layout->head_size, reads);
}

/* The same, but false too unless the event is a plain one. What perf records by default has code of its own, which
 * tests no field. */
static inline __attribute__((always_inline)) bool sample_parse_plain(struct layout *layout, const record_header *record)
{
    enum {
        USUAL = PH_FIELD_IP | PH_FIELD_TID | PH_FIELD_TIME,
        TRACEPOINT = USUAL | PH_FIELD_CPU | PH_FIELD_PERIOD | PH_FIELD_RAW,
        PROFILE = USUAL | PH_FIELD_CALLCHAIN,
    };
    const uint64_t fields = layout->attr.sample_type;
    if (UNLIKELY(layout->from_bpf))
        return false;
    if (fields == (TRACEPOINT | PH_FIELD_ID))
        return parse_plain_fields(layout, record, TRACEPOINT | PH_FIELD_ID);
    if (fields == (TRACEPOINT | PH_FIELD_IDENTIFIER))
        return parse_plain_fields(layout, record, TRACEPOINT | PH_FIELD_IDENTIFIER);
    if (fields == (PROFILE | PH_FIELD_PERIOD))
        return parse_plain_fields(layout, record, PROFILE | PH_FIELD_PERIOD);
    return !(fields & ~PLAIN_FIELDS) && parse_plain_fields(layout, record, fields);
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
