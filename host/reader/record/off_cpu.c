#include "record/off_cpu.h"

bool off_cpu_unpack(ph_sample *sample, bool swapped, address_list *chain)
{
    struct cursor in = cursor_over(sample->raw, sample->raw_size, swapped);
    sample->pid = cursor_i32(&in);
    sample->tid = cursor_i32(&in);
    sample->period = cursor_u64(&in);
    chain->count = 0;
    sample->ip = 0;
    for (uint64_t left = cursor_u64(&in); left && !in.overran; left--) {
        const uint64_t address = *ARRAY_PUSH(chain) = cursor_u64(&in);
        if (!sample->ip && address < CONTEXT_LOWEST)
            sample->ip = address;
    }
    if (sample->fields & PH_FIELD_CGROUP)
        sample->cgroup = cursor_u64(&in);
    sample->callchain = chain->items;
    sample->callchain_count = (uint32_t)chain->count;
    sample->raw = NULL;
    sample->raw_size = 0;
    sample->fields = off_cpu_fields(sample->fields);
    /* The kernel wrote the record, but the chain is of user space alone. */
    sample->mode = PH_MODE_USER;
    sample->misc = (uint16_t)((sample->misc & ~MISC_MODE_MASK) | PH_MODE_USER);
    return !in.overran;
}
