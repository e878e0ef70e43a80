/* One sample under any attr, in either byte order. Whatever is accepted must lie inside the record. */
#include "fuzz.h"
#include "record/sample.h"
#include "record/swap.h"

static void require_inside(const record_header *record, const void *start, uint64_t size)
{
    const uintptr_t offset = (uintptr_t)start - (uintptr_t)record;
    if (size && (offset > record->size || size > record->size - offset))
        abort();
}

static uint64_t size_of_registers(ph_registers registers)
{
    return sizeof(uint64_t) * (uint64_t)__builtin_popcountll(registers.mask);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor in = cursor_over(data, size, false);
    struct attr attr = {0};
    attr.sample_type = cursor_u32(&in);
    attr.branch_sample_type = cursor_u32(&in);
    attr.user_register_mask = cursor_u16(&in);
    attr.interrupt_register_mask = cursor_u16(&in);
    attr.read_format = cursor_u8(&in);
    const bool swapped = cursor_u8(&in) & 1;

    const size_t body_size = MIN(in.left, UINT16_MAX - sizeof(record_header));
    AUTO_FREE record_header *record = must_allocate(sizeof *record + body_size, 1);
    *record = (record_header){RECORD_SAMPLE, 0, (uint16_t)(sizeof *record + body_size)};
    cursor_copy(&in, record + 1, body_size);

    struct layouts layouts = {0};
    struct read_values reads = {0};
    layouts_add(&layouts, &attr, 0, (struct cursor){0});
    if (swapped)
        record_swap(&layouts, record);
    const ph_sample *sample = &layouts.all.items[0]->sample;
    if (sample_parse(&layouts, layouts.all.items[0], record, &reads)) {
        require_inside(record, sample->callchain, sample->callchain_count * sizeof(uint64_t));
        require_inside(record, sample->raw, sample->raw_size);
        require_inside(record, sample->branches, sample->branch_count * sizeof(ph_branch));
        require_inside(record, sample->user_registers.values, size_of_registers(sample->user_registers));
        require_inside(record, sample->interrupt_registers.values, size_of_registers(sample->interrupt_registers));
        require_inside(record, sample->user_stack, sample->user_stack_size);
        require_inside(record, sample->aux, sample->aux_size);
    }
    read_values_free(&reads);
    layouts_free(&layouts);
    return 0;
}
