#include "input/attr.h"

uint64_t mirror_bit_fields(uint64_t word, const uint8_t *widths)
{
    uint64_t mirrored = 0;
    for (unsigned at = 0, width; at < 64; at += width) {
        width = *widths ? *widths++ : 1;
        mirrored |= (word >> (64 - at - width) & ((1ULL << width) - 1)) << at;
    }
    return mirrored;
}

void attr_read(struct cursor in, struct attr *attr)
{
    static const uint8_t flag_widths[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 0};
    static const uint8_t single_bits[] = {0};

    /* Reads past the end of a short attr give zeros, which is what its missing fields mean. */
    attr->type = cursor_u32(&in);
    attr->size = cursor_u32(&in);
    attr->config = cursor_u64(&in);
    attr->period = cursor_u64(&in);
    attr->sample_type = cursor_u64(&in);
    attr->read_format = cursor_u64(&in);
    attr->flags = cursor_u64(&in);
    attr->wakeup = cursor_u32(&in);
    attr->breakpoint_type = cursor_u32(&in);
    attr->config1 = cursor_u64(&in);
    attr->config2 = cursor_u64(&in);
    attr->branch_sample_type = cursor_u64(&in);
    attr->user_register_mask = cursor_u64(&in);
    attr->user_stack_size = cursor_u32(&in);
    attr->clock_id = cursor_i32(&in);
    attr->interrupt_register_mask = cursor_u64(&in);
    attr->aux_watermark = cursor_u32(&in);
    attr->max_stack = cursor_u16(&in);
    attr->reserved = cursor_u16(&in);
    attr->aux_sample_size = cursor_u32(&in);
    attr->aux_action = cursor_u32(&in);
    for (size_t at = 0; at < LENGTH_OF(attr->later); at++)
        attr->later[at] = cursor_u64(&in);

    if (attr->size == 0)
        attr->size = ATTR_OLDEST_SIZE;
    if (in.swapped) {
        attr->flags = mirror_bit_fields(attr->flags, flag_widths);
        attr->aux_action = (uint32_t)mirror_bit_fields((uint64_t)attr->aux_action << 32, single_bits);
    }
}
