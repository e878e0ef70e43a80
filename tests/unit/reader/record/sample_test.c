/* Writes samples as the kernel does, in either byte order, and parses them back. */
#include "unit.h"

#include <linux/perf_event.h>

#include "record/sample.h"
#include "record/swap.h"

enum { FIELD_COUNT = 25, MIXES = 3000, FIRST_ID = 700, MEMBERS = 3, LONGEST = 9 };
#define ALL_FIELDS ((1ULL << FIELD_COUNT) - 1)

struct writer {
    uint64_t seed;
    bool swapped;
    size_t size;
    uint64_t record[1024];
    /* What the parser must find. Its arrays are in `arena`. */
    ph_sample expected;
    struct arena arena;
};

static void put_bytes(struct writer *writer, const void *bytes, size_t size)
{
    memcpy((char *)writer->record + writer->size, bytes, size);
    writer->size += size;
}

static uint64_t put_word(struct writer *writer, uint64_t value)
{
    const uint64_t stored = writer->swapped ? __builtin_bswap64(value) : value;
    put_bytes(writer, &stored, sizeof stored);
    return value;
}

static uint32_t put_half(struct writer *writer, uint32_t value)
{
    const uint32_t stored = writer->swapped ? __builtin_bswap32(value) : value;
    put_bytes(writer, &stored, sizeof stored);
    return value;
}

static uint64_t put_random_if(struct writer *writer, uint64_t present)
{
    return present ? put_word(writer, random_next(&writer->seed)) : 0;
}

static const uint64_t *put_random_words(struct writer *writer, size_t count)
{
    uint64_t *words = arena_allocate(&writer->arena, count * sizeof *words);
    for (size_t at = 0; at < count; at++)
        words[at] = put_random_if(writer, true);
    return words;
}

static const uint8_t *put_random_bytes(struct writer *writer, size_t count)
{
    uint8_t *bytes = arena_allocate(&writer->arena, count);
    for (size_t at = 0; at < count; at++)
        bytes[at] = (uint8_t)random_next(&writer->seed);
    put_bytes(writer, bytes, count);
    return bytes;
}

static void put_reads(struct writer *writer, uint64_t format)
{
    ph_sample *sample = &writer->expected;
    ph_read_value *reads = arena_allocate(&writer->arena, MEMBERS * sizeof *reads);
    const bool group = format & PERF_FORMAT_GROUP;
    sample->reads = reads;
    sample->read_count = group ? (uint32_t)put_word(writer, MEMBERS) : 1;
    reads[0].value = put_random_if(writer, !group);
    sample->time_enabled = put_random_if(writer, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
    sample->time_running = put_random_if(writer, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
    for (uint32_t at = 0; at < sample->read_count; at++) {
        reads[at].value |= put_random_if(writer, group);
        if (format & PERF_FORMAT_ID)
            put_word(writer, FIRST_ID);
        reads[at].lost = put_random_if(writer, format & READ_LOST);
    }
}

static void put_branches(struct writer *writer, uint64_t type)
{
    ph_sample *sample = &writer->expected;
    sample->branch_count = (uint32_t)put_word(writer, random_below(&writer->seed, LONGEST));
    sample->branch_hardware_index = put_random_if(writer, type & PERF_SAMPLE_BRANCH_HW_INDEX);
    ph_branch *branches = arena_allocate(&writer->arena, LONGEST * sizeof *branches);
    sample->branches = branches;
    for (uint32_t at = 0; at < sample->branch_count; at++) {
        branches[at].from = put_random_if(writer, true);
        branches[at].to = put_random_if(writer, true);
        const uint64_t mispredicted = random_below(&writer->seed, 2);
        const uint64_t cycles = random_below(&writer->seed, 1 << 16);
        const uint64_t kind = random_below(&writer->seed, 16);
        branches[at].details = mispredicted | cycles << 4 | kind << 20;
        put_word(writer, writer->swapped ? mispredicted << 63 | cycles << 44 | kind << 40 : branches[at].details);
    }
    if (type & BRANCH_SAMPLE_COUNTERS)
        sample->branch_counters = put_random_words(writer, sample->branch_count);
}

static ph_registers put_registers(struct writer *writer, uint64_t mask)
{
    const uint64_t abi = put_word(writer, random_below(&writer->seed, 3));
    return abi ? (ph_registers){abi, mask, put_random_words(writer, (size_t)__builtin_popcountll(mask))}
               : (ph_registers){0};
}

static void put_head(struct writer *writer, const struct attr *attr)
{
    ph_sample *sample = &writer->expected;
    const uint64_t fields = attr->sample_type;
    sample->id = fields & PERF_SAMPLE_IDENTIFIER ? put_word(writer, FIRST_ID) : 0;
    sample->ip = put_random_if(writer, fields & PERF_SAMPLE_IP);
    sample->pid = fields & PERF_SAMPLE_TID ? (int32_t)put_half(writer, (uint32_t)random_next(&writer->seed)) : -1;
    sample->tid = fields & PERF_SAMPLE_TID ? (int32_t)put_half(writer, (uint32_t)random_next(&writer->seed)) : -1;
    sample->time = put_random_if(writer, fields & PERF_SAMPLE_TIME);
    sample->addr = put_random_if(writer, fields & PERF_SAMPLE_ADDR);
    sample->id |= fields & PERF_SAMPLE_ID ? put_word(writer, FIRST_ID) : 0;
    sample->stream_id = put_random_if(writer, fields & PERF_SAMPLE_STREAM_ID);
    sample->cpu =
        fields & PERF_SAMPLE_CPU ? (int32_t)put_half(writer, (uint32_t)random_below(&writer->seed, 4096)) : -1;
    if (fields & PERF_SAMPLE_CPU)
        put_half(writer, 0);
    sample->period = fields & PERF_SAMPLE_PERIOD ? put_random_if(writer, true) : attr->period;
}

static void put_tail(struct writer *writer, const struct attr *attr)
{
    ph_sample *sample = &writer->expected;
    const uint64_t fields = attr->sample_type;
    if (fields & PERF_SAMPLE_READ)
        put_reads(writer, attr->read_format);
    if (fields & PERF_SAMPLE_CALLCHAIN) {
        sample->callchain_count = (uint32_t)put_word(writer, random_below(&writer->seed, LONGEST));
        sample->callchain = put_random_words(writer, sample->callchain_count);
    }
    if (fields & PERF_SAMPLE_RAW) {
        sample->raw_size = put_half(writer, 4 + 8 * (uint32_t)random_below(&writer->seed, LONGEST));
        sample->raw = put_random_bytes(writer, sample->raw_size);
    }
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        put_branches(writer, attr->branch_sample_type);
    if (fields & PERF_SAMPLE_REGS_USER)
        sample->user_registers = put_registers(writer, attr->user_register_mask);
    const uint64_t copied =
        fields & PERF_SAMPLE_STACK_USER ? put_word(writer, 8 * random_below(&writer->seed, LONGEST)) : 0;
    if (copied) {
        sample->user_stack = put_random_bytes(writer, copied);
        sample->user_stack_size = put_word(writer, random_below(&writer->seed, copied + 1));
    }
    sample->weight = put_random_if(writer, fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
    if (fields & PERF_SAMPLE_WEIGHT_STRUCT) {
        const union perf_sample_weight parts = {.full = sample->weight};
        sample->weight = parts.var1_dw;
        sample->weight2 = parts.var2_w;
        sample->weight3 = parts.var3_w;
    }
    sample->data_src = put_random_if(writer, fields & PERF_SAMPLE_DATA_SRC);
    sample->transaction = put_random_if(writer, fields & PERF_SAMPLE_TRANSACTION);
    if (fields & PERF_SAMPLE_REGS_INTR)
        sample->interrupt_registers = put_registers(writer, attr->interrupt_register_mask);
    sample->phys_addr = put_random_if(writer, fields & PERF_SAMPLE_PHYS_ADDR);
    sample->cgroup = put_random_if(writer, fields & PERF_SAMPLE_CGROUP);
    sample->data_page_size = put_random_if(writer, fields & PERF_SAMPLE_DATA_PAGE_SIZE);
    sample->code_page_size = put_random_if(writer, fields & PERF_SAMPLE_CODE_PAGE_SIZE);
    if (fields & PERF_SAMPLE_AUX) {
        sample->aux_size = put_word(writer, 8 * random_below(&writer->seed, LONGEST));
        sample->aux = put_random_bytes(writer, sample->aux_size);
    }
}

static void assert_same_bytes(const void *got, const void *expected, size_t size)
{
    if (size)
        assert_memory_equal(got, expected, size);
}

static void assert_same_registers(ph_registers got, ph_registers expected)
{
    assert_int_equal(got.abi, expected.abi);
    assert_int_equal(got.mask, expected.mask);
    assert_same_bytes(got.values, expected.values, sizeof(uint64_t) * (size_t)__builtin_popcountll(expected.mask));
}

static void assert_same_sample(const ph_sample *got, const ph_sample *expected)
{
#define SAME(member) assert_int_equal(got->member, expected->member)
#define SAME_ARRAY(member, count) \
    (SAME(count), assert_same_bytes(got->member, expected->member, expected->count * sizeof *got->member))
    SAME(id), SAME(ip), SAME(pid), SAME(tid), SAME(time), SAME(addr), SAME(stream_id), SAME(cpu), SAME(period);
    SAME(time_enabled), SAME(time_running), SAME(branch_hardware_index), SAME(weight), SAME(weight2), SAME(weight3);
    SAME(data_src), SAME(transaction), SAME(phys_addr), SAME(cgroup), SAME(data_page_size), SAME(code_page_size);
    SAME_ARRAY(reads, read_count);
    SAME_ARRAY(callchain, callchain_count);
    SAME_ARRAY(raw, raw_size);
    SAME_ARRAY(branches, branch_count);
    SAME_ARRAY(user_stack, user_stack_size);
    SAME_ARRAY(aux, aux_size);
    if (expected->branch_counters)
        SAME_ARRAY(branch_counters, branch_count);
    assert_same_registers(got->user_registers, expected->user_registers);
    assert_same_registers(got->interrupt_registers, expected->interrupt_registers);
}

static void round_trip(uint64_t fields, bool swapped, uint64_t seed)
{
    struct attr attr = {.sample_type = fields, .period = 4000};
    attr.read_format = random_below(&seed, 32);
    attr.branch_sample_type = random_next(&seed);
    attr.user_register_mask = random_next(&seed);
    attr.interrupt_register_mask = random_next(&seed);
    struct layouts layouts = {0};
    struct read_values reads = {0};
    layouts_add(&layouts, &attr, 0, cursor_over(&(uint64_t){FIRST_ID}, sizeof(uint64_t), false));
    struct layout *layout = layouts.all.items[0];

    /* The second sample shows that nothing of the first is left over. */
    for (int pass = 0; pass < 2; pass++) {
        struct writer writer = {.seed = random_next(&seed), .swapped = swapped, .size = sizeof(record_header)};
        put_head(&writer, &attr);
        put_tail(&writer, &attr);
        record_header *record = (record_header *)writer.record;
        *record = (record_header){RECORD_SAMPLE, PH_MODE_USER, (uint16_t)writer.size};
        if (swapped)
            record_swap(&layouts, record);
        assert_true(sample_parse(&layouts, layout, record, &reads));
        assert_same_sample(&layout->sample, &writer.expected);
        assert_int_equal(record_time(&layouts, record), writer.expected.time);
        while ((record->size -= sizeof(uint64_t)))
            assert_false(sample_parse(&layouts, layout, record, &reads));
        arena_free(&writer.arena);
    }
    read_values_free(&reads);
    layouts_free(&layouts);
}

TEST(every_bit_in_the_kernels_header_is_covered)
{
    if ((PERF_SAMPLE_MAX - 1) & ~ALL_FIELDS)
        fail_msg("<linux/perf_event.h> has a PERF_SAMPLE_ bit past the %d that are parsed and tested", FIELD_COUNT);
}

TEST(each_field_alone_comes_back_and_a_shorter_record_is_refused)
{
    for (unsigned bit = 0; bit < FIELD_COUNT; bit++)
        for (uint64_t seed = 0; seed < 40; seed++)
            round_trip(1ULL << bit, seed % 2, seed << 32);
}

TEST(random_mixes_of_fields_come_back)
{
    uint64_t seed = 1;
    round_trip(ALL_FIELDS, false, seed);
    for (int mix = 0; mix < MIXES; mix++) {
        const uint64_t fields = random_next(&seed) & ALL_FIELDS;
        round_trip(fields, mix % 2, random_next(&seed));
    }
}

RUN_TESTS(cmocka_unit_test(every_bit_in_the_kernels_header_is_covered),
          cmocka_unit_test(each_field_alone_comes_back_and_a_shorter_record_is_refused),
          cmocka_unit_test(random_mixes_of_fields_come_back))
