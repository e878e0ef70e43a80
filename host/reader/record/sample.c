#include "record/sample.h"

#define FIELDS_AFTER_RAW (~(HEAD_FIELDS | PH_FIELD_READ | PH_FIELD_CALLCHAIN | PH_FIELD_RAW))

void read_values_free(struct read_values *reads)
{
    free(reads->values.items);
    free(reads->ids.items);
}

static inline uint64_t word_if(struct cursor *in, uint64_t present)
{
    return present ? cursor_u64(in) : 0;
}

/* Returns how many bytes they take up. */
static __attribute__((noinline)) uint64_t parse_reads(const struct layouts *layouts, struct layout *layout,
                                                      const void *tail, size_t size, struct read_values *reads)
{
    struct cursor in = cursor_over(tail, size, false);
    ph_sample *sample = &layout->sample;
    const uint64_t format = layout->attr.read_format;
    const bool group = format & READ_GROUP;
    /* A group starts with its size, a single counter with its value. */
    const uint64_t first = cursor_u64(&in);
    sample->time_enabled = word_if(&in, format & READ_TIME_ENABLED);
    sample->time_running = word_if(&in, format & READ_TIME_RUNNING);
    reads->values.count = reads->ids.count = 0;
    for (uint64_t left = group ? first : 1; left && !in.overran; left--) {
        const uint64_t value = group ? cursor_u64(&in) : first;
        const uint64_t id = word_if(&in, format & READ_ID);
        const uint64_t lost = word_if(&in, format & READ_LOST);
        const struct layout *member = layouts_by_id(layouts, id);
        *ARRAY_PUSH(&reads->values) = (ph_read_value){(member ? member : layout)->event, 0, value, lost};
        *ARRAY_PUSH(&reads->ids) = member ? id : 0;
    }
    sample->reads = reads->values.items;
    sample->read_count = (uint32_t)reads->values.count;
    return in.overran ? UINT64_MAX : size - in.left;
}

static inline void parse_branches(struct cursor *in, uint64_t branch_sample_type, ph_sample *sample)
{
    const uint64_t count = cursor_u64(in);
    sample->branch_count = (uint32_t)count;
    sample->branch_hardware_index = word_if(in, branch_sample_type & BRANCH_SAMPLE_HARDWARE_INDEX);
    sample->branches = cursor_array(in, count, sizeof(ph_branch));
    if (branch_sample_type & BRANCH_SAMPLE_COUNTERS)
        sample->branch_counters = cursor_array(in, count, sizeof(uint64_t));
}

static inline ph_registers parse_registers(struct cursor *in, uint64_t mask)
{
    const uint64_t abi = cursor_u64(in);
    if (!abi)
        return (ph_registers){0};
    return (ph_registers){abi, mask, cursor_array(in, (uint64_t)__builtin_popcountll(mask), sizeof(uint64_t))};
}

static inline void parse_stack_copy(struct cursor *in, ph_sample *sample)
{
    const uint64_t size = cursor_u64(in);
    sample->user_stack = size ? padded_bytes(in, size) : NULL;
    sample->user_stack_size = word_if(in, size);
    in->overran |= sample->user_stack_size > size;
}

static __attribute__((noinline)) bool parse_after_raw(const struct attr *attr, const void *rest, size_t size,
                                                      ph_sample *sample)
{
    struct cursor in = cursor_over(rest, size, false);
    const uint64_t fields = attr->sample_type;
    if (fields & PH_FIELD_BRANCH_STACK)
        parse_branches(&in, attr->branch_sample_type, sample);
    if (fields & PH_FIELD_REGS_USER)
        sample->user_registers = parse_registers(&in, attr->user_register_mask);
    if (fields & PH_FIELD_STACK_USER)
        parse_stack_copy(&in, sample);
    sample->weight = word_if(&in, fields & (PH_FIELD_WEIGHT | PH_FIELD_WEIGHT_STRUCT));
    if (fields & PH_FIELD_WEIGHT_STRUCT) {
        sample->weight2 = (uint16_t)(sample->weight >> 32);
        sample->weight3 = (uint16_t)(sample->weight >> 48);
        sample->weight = (uint32_t)sample->weight;
    }
    sample->data_src = word_if(&in, fields & PH_FIELD_DATA_SRC);
    sample->transaction = word_if(&in, fields & PH_FIELD_TRANSACTION);
    if (fields & PH_FIELD_REGS_INTR)
        sample->interrupt_registers = parse_registers(&in, attr->interrupt_register_mask);
    sample->phys_addr = word_if(&in, fields & PH_FIELD_PHYS_ADDR);
    sample->cgroup = word_if(&in, fields & PH_FIELD_CGROUP);
    sample->data_page_size = word_if(&in, fields & PH_FIELD_DATA_PAGE_SIZE);
    sample->code_page_size = word_if(&in, fields & PH_FIELD_CODE_PAGE_SIZE);
    if (fields & PH_FIELD_AUX) {
        sample->aux_size = cursor_u64(&in);
        sample->aux = cursor_bytes(&in, sample->aux_size);
    }
    return !in.overran;
}

bool sample_parse_tail(const struct layouts *layouts, struct layout *layout, const void *tail, size_t size,
                       struct read_values *reads)
{
    struct cursor in = cursor_over(tail, size, false);
    ph_sample *sample = &layout->sample;
    const uint64_t fields = layout->attr.sample_type;
    if (fields & PH_FIELD_READ)
        cursor_bytes(&in, parse_reads(layouts, layout, tail, size, reads));
    parse_chain_and_raw(&in, fields, sample);
    return !in.overran && (!(fields & FIELDS_AFTER_RAW) || parse_after_raw(&layout->attr, in.at, in.left, sample));
}

struct cursor origin_parse(const struct layout *layout, const record_header *record, ph_sample *origin)
{
    struct cursor in = record_body(record, false);
    const bool present = layout && layout->origin_size <= in.left;
    const uint64_t fields = present ? layout->origin_fields : 0;
    const struct cursor body = cursor_part(&in, in.left - (present ? layout->origin_size : 0));
    *origin = (ph_sample){
        .size = sizeof *origin,
        .event = layout ? layout->event : 0,
        .fields = fields,
        .misc = record->misc,
        .mode = record->misc & MISC_MODE_MASK,
    };
    origin->pid = fields & PH_FIELD_TID ? cursor_i32(&in) : -1;
    origin->tid = fields & PH_FIELD_TID ? cursor_i32(&in) : -1;
    origin->time = word_if(&in, fields & PH_FIELD_TIME);
    origin->id = word_if(&in, fields & PH_FIELD_ID);
    origin->stream_id = word_if(&in, fields & PH_FIELD_STREAM_ID);
    origin->cpu = fields & PH_FIELD_CPU ? cursor_i32(&in) : -1;
    cursor_bytes(&in, fields & PH_FIELD_CPU ? sizeof(uint32_t) : 0);
    if (fields & PH_FIELD_IDENTIFIER)
        origin->id = cursor_u64(&in);
    return body;
}
