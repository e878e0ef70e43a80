#include "record/swap.h"

/* The bodies of the records: a digit is a number of that many bytes, and '*' is words to the end. */
static const char *const shapes[] = {
    [RECORD_MMAP] = "44888",
    [RECORD_LOST] = "*",
    [RECORD_COMM] = "44",
    [RECORD_EXIT] = "44448",
    [RECORD_THROTTLE] = "*",
    [RECORD_UNTHROTTLE] = "*",
    [RECORD_FORK] = "44448",
    [RECORD_READ] = "44*",
    [RECORD_MMAP2] = "44888448844",
    [RECORD_AUX] = "*",
    [RECORD_ITRACE_START] = "44",
    [RECORD_LOST_SAMPLES] = "*",
    [RECORD_SWITCH_CPU_WIDE] = "44",
    [RECORD_NAMESPACES] = "44*",
    [RECORD_KSYMBOL] = "8422",
    [RECORD_BPF_EVENT] = "224",
    [RECORD_CGROUP] = "8",
    [RECORD_TEXT_POKE] = "822",
    [RECORD_AUX_OUTPUT_HW_ID] = "*",
    [RECORD_CALLCHAIN_DEFERRED] = "*",
};
static const char mmap_with_build_id[] = "44888"
                                         "111111111111111111111111"
                                         "44";

/* Reverses the next number in place, and returns it. */
static uint64_t swap_number(struct cursor *in, size_t size)
{
    uint8_t *bytes = (uint8_t *)cursor_bytes(in, size);
    for (size_t at = 0; bytes && at < size / 2; at++) {
        const uint8_t byte = bytes[at];
        bytes[at] = bytes[size - 1 - at];
        bytes[size - 1 - at] = byte;
    }
    struct cursor number = cursor_over(bytes, bytes ? size : 0, false);
    return size == sizeof(uint64_t) ? cursor_u64(&number) : cursor_u32(&number);
}

static uint64_t swap_word(struct cursor *in)
{
    return swap_number(in, sizeof(uint64_t));
}

static void swap_words(struct cursor *in, uint64_t count)
{
    for (; count && in->left; count--)
        swap_word(in);
}

static void swap_word_fields(struct cursor *in, uint64_t fields)
{
    swap_words(in, (uint64_t)__builtin_popcountll(fields));
}

static void swap_shape(struct cursor *in, const char *shape)
{
    for (; *shape; shape++)
        if (*shape == '*')
            swap_words(in, UINT64_MAX);
        else
            swap_number(in, (size_t)(*shape - '0'));
}

/* From the thread to the CPU, which samples and origins have in the same order. */
static void swap_task_to_cpu(struct cursor *in, uint64_t fields)
{
    swap_shape(in, fields & PH_FIELD_TID ? "44" : "");
    swap_word_fields(in, fields & (PH_FIELD_TIME | PH_FIELD_ADDR | PH_FIELD_ID | PH_FIELD_STREAM_ID));
    swap_shape(in, fields & PH_FIELD_CPU ? "44" : "");
}

static void swap_reads(struct cursor *in, uint64_t format)
{
    const uint64_t first = swap_word(in);
    swap_word_fields(in, format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
    for (uint64_t left = format & READ_GROUP ? first : 1; left && in->left; left--)
        swap_word_fields(in, format & (READ_GROUP | READ_ID | READ_LOST));
}

static void swap_branches(struct cursor *in, uint64_t branch_sample_type)
{
    static const uint8_t flag_widths[] = {1, 1, 1, 1, 16, 4, 2, 4, 3, 0};
    const uint64_t count = swap_word(in);
    swap_word_fields(in, branch_sample_type & BRANCH_SAMPLE_HARDWARE_INDEX);
    for (uint64_t left = count; left && in->left >= sizeof(ph_branch); left--) {
        swap_words(in, 2);
        uint8_t *place = (uint8_t *)in->at;
        const uint64_t flags = mirror_bit_fields(swap_word(in), flag_widths);
        memcpy(place, &flags, sizeof flags);
    }
    swap_words(in, branch_sample_type & BRANCH_SAMPLE_COUNTERS ? count : 0);
}

static void swap_registers(struct cursor *in, uint64_t mask)
{
    if (swap_word(in))
        swap_word_fields(in, mask);
}

static void swap_sample(struct cursor in, const struct attr *attr)
{
    const uint64_t fields = attr->sample_type;
    swap_word_fields(&in, fields & (PH_FIELD_IDENTIFIER | PH_FIELD_IP));
    swap_task_to_cpu(&in, fields);
    swap_word_fields(&in, fields & PH_FIELD_PERIOD);
    if (fields & PH_FIELD_READ)
        swap_reads(&in, attr->read_format);
    if (fields & PH_FIELD_CALLCHAIN)
        swap_words(&in, swap_word(&in));
    if (fields & PH_FIELD_RAW)
        cursor_bytes(&in, swap_number(&in, sizeof(uint32_t)));
    if (fields & PH_FIELD_BRANCH_STACK)
        swap_branches(&in, attr->branch_sample_type);
    if (fields & PH_FIELD_REGS_USER)
        swap_registers(&in, attr->user_register_mask);
    if (fields & PH_FIELD_STACK_USER) {
        const uint64_t size = swap_word(&in);
        cursor_bytes(&in, size);
        swap_words(&in, size != 0);
    }
    swap_words(&in, (fields & (PH_FIELD_WEIGHT | PH_FIELD_WEIGHT_STRUCT)) != 0);
    swap_word_fields(&in, fields & (PH_FIELD_DATA_SRC | PH_FIELD_TRANSACTION));
    if (fields & PH_FIELD_REGS_INTR)
        swap_registers(&in, attr->interrupt_register_mask);
    swap_word_fields(&in, fields & (PH_FIELD_PHYS_ADDR | PH_FIELD_CGROUP | PH_FIELD_DATA_PAGE_SIZE |
                                    PH_FIELD_CODE_PAGE_SIZE | PH_FIELD_AUX));
}

/* The id that tells the layout has to be read before the layout can tell how to swap. */
static const struct layout *find_layout(const struct layouts *layouts, record_header *record)
{
    const struct layout *first = layouts->all.count ? layouts->all.items[0] : NULL;
    const size_t words = record->size / sizeof(uint64_t);
    const bool is_sample = record->type == RECORD_SAMPLE;
    const size_t position = !first ? 0 : is_sample ? first->sample_id_at : first->origin_id_at;
    if (!position || position >= words)
        return layouts_of_record(layouts, record);
    uint64_t *id = (uint64_t *)record + (is_sample ? position : words - position);
    *id = __builtin_bswap64(*id);
    const struct layout *layout = layouts_of_record(layouts, record);
    *id = __builtin_bswap64(*id);
    return layout;
}

void record_swap(const struct layouts *layouts, record_header *record)
{
    const struct layout *layout = find_layout(layouts, record);
    struct cursor in = record_body(record, false);
    if (record->type == RECORD_SAMPLE) {
        if (layout)
            swap_sample(in, &layout->attr);
        return;
    }
    const bool has_origin = layout && layout->origin_size <= in.left;
    struct cursor body = cursor_part(&in, in.left - (has_origin ? layout->origin_size : 0));
    if (record->type == RECORD_MMAP2 && record->misc & MISC_MMAP_BUILD_ID)
        swap_shape(&body, mmap_with_build_id);
    else if (record->type < LENGTH_OF(shapes) && shapes[record->type])
        swap_shape(&body, shapes[record->type]);
    if (has_origin) {
        swap_task_to_cpu(&in, layout->origin_fields);
        swap_word_fields(&in, layout->origin_fields & PH_FIELD_IDENTIFIER);
    }
}
