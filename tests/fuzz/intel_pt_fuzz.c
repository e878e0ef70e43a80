/* Decodes a trace of the fuzzer's making against code of its making. An input is: the choice of options, the ways
 * of recording, the code with its size, and then pieces of trace and records, each after its kind and its size. */
#include "fuzz.h"

#ifdef PERFHOST_HAS_LIBIPT
#include "itrace/itrace.h"

enum { PT_PMU = 8, CODE_START = 0x1000, PID = 1, MOST_SAMPLES = 2000, PIECE_KINDS = 0x80 };
enum { TSC_BIT = 1 << 10, NO_COMPRESSION_BIT = 1 << 11, MTC_PERIOD_BITS = 0xf << 14 };
enum { WAY_SWITCHES = 3, WAY_SNAPSHOTS = 1 << 2, WAY_FILTER = 1 << 3, WAY_SAMPLED = 1 << 4, WAY_OWN_INFO = 1 << 5 };
#define KERNEL_CODE_START 0xffffffff81000000

/* It stands in for the real one, so that every module has the input's code. */
struct symbolizer {
    struct bytes code;
};

struct bytes symbolizer_code(struct symbolizer *symbolizer, const struct module *module, uint64_t address)
{
    struct cursor in = cursor_over(symbolizer->code.data, symbolizer->code.size, false);
    cursor_bytes(&in, address - module->start);
    return (struct bytes){in.at, in.left};
}

bool symbolizer_find(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                     struct symbol_match *match)
{
    const char *name = address == module->start ? "__perf_event_task_sched_out" : "__switch_to";
    *match = (struct symbol_match){.name = name, .linkage_name = name, .start = address, .length = 16};
    return true;
}

/* Of all that the samples point to, so that a sanitizer sees it read. */
volatile uint64_t hash_of_samples;

/* False when there have been enough. */
static bool take_samples(struct itrace *itrace, uint64_t *count)
{
    const ph_decode_error *fault;
    for (const ph_sample *sample; (sample = itrace_next(itrace, &fault));) {
        hash_of_samples = hash_bytes(sample->instruction, sample->instruction_size, 0) ^
                          hash_bytes(sample->raw, sample->raw_size, 0) ^
                          hash_bytes(sample->callchain, sample->callchain_count * sizeof *sample->callchain, 0) ^
                          hash_bytes(sample->branches, sample->branch_count * sizeof *sample->branches, 0);
        if (++*count >= MOST_SAMPLES)
            return false;
    }
    error_free(itrace_take_error(itrace));
    return true;
}

struct record {
    record_header header;
    uint64_t words[32];
};

static struct record record_of(uint32_t type, uint16_t misc, struct cursor body)
{
    struct record record = {.header = {type, misc, (uint16_t)(sizeof record.header + body.left)}};
    cursor_copy(&body, record.words, body.left);
    return record;
}

static struct record describe_trace(uint8_t ways, struct cursor *in)
{
    static const char FILTER[] = "filter 0/0x20@/app,stop 0xffffffff81000010/8";
    enum { WORDS = 18 };
    if (ways & WAY_OWN_INFO)
        return record_of(RECORD_AUXTRACE_INFO, 0, cursor_part(in, cursor_u8(in)));
    struct record info = {{RECORD_AUXTRACE_INFO, 0, sizeof info},
                          {PH_AUX_INTEL_PT, PT_PMU, 0, 1, 0, true, TSC_BIT, NO_COMPRESSION_BIT, ways & WAY_SWITCHES,
                           ways & WAY_SNAPSHOTS, true, 0, MTC_PERIOD_BITS, 100, 3, 0, 24, ways & WAY_FILTER}};
    memcpy(&info.words[WORDS], FILTER, sizeof FILTER);
    return info;
}

static void map_code(struct machine *machine, int32_t pid, uint64_t start, const char *path)
{
    const ph_sample origin = {.mode = pid < 0 ? PH_MODE_KERNEL : PH_MODE_USER};
    ph_mmap_record record = {.origin = &origin, .pid = pid, .tid = pid, .start = start, .length = 0x100, .path = path};
    machine_mmap(machine, &record);
}

static bool feed(struct itrace *itrace, struct cursor *in, uint64_t *time, uint64_t *count)
{
    static const uint8_t TYPES[] = {RECORD_ITRACE_START, RECORD_SWITCH,    RECORD_SWITCH_CPU_WIDE,
                                    RECORD_AUX,          RECORD_TEXT_POKE, RECORD_EXIT,
                                    RECORD_COMM,         RECORD_SAMPLE};
    const uint8_t kind = cursor_u8(in);
    const struct cursor body = cursor_part(in, cursor_u8(in));
    const int32_t cpu = kind & 3;
    const bool variant = kind & 4;
    if (kind >= PIECE_KINDS) {
        const ph_aux_record piece = {
            .data = body.at, .data_size = body.left, .offset = variant << 16, .buffer = cpu, .tid = PID, .cpu = cpu};
        error_free(itrace_add_data(itrace, &piece));
        return true;
    }
    const struct record record = record_of(TYPES[kind >> 4], variant ? MISC_SWITCH_OUT : 0, body);
    const ph_sample origin = {.time = *time += 0x100,
                              .pid = PID,
                              .tid = kind & 8 ? 0 : PID,
                              .cpu = cpu,
                              .aux = body.at,
                              .aux_size = body.left};
    itrace_before_record(itrace, &record.header, &origin);
    return take_samples(itrace, count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const OPTIONS[] = {"be", "bxwpe", "i1ig4l3", "i16tg+m", "crZe-o", "i3ibps5g1"};
    struct cursor in = cursor_over(data, size, false);
    const char *options = OPTIONS[cursor_u8(&in) % LENGTH_OF(OPTIONS)];
    const uint8_t ways = cursor_u8(&in);
    const struct attr attr = {.type = PT_PMU,
                              .config = cursor_u32(&in),
                              .sample_type = PH_FIELD_TID | PH_FIELD_TIME | PH_FIELD_CPU | PH_FIELD_AUX,
                              .aux_sample_size = ways & WAY_SAMPLED};
    const struct record info = describe_trace(ways, &in);
    const struct cursor code = cursor_part(&in, cursor_u8(&in));
    /* Other descriptions are refused with a note, which would flood the terminal. */
    if ((uint32_t)info.words[0] != PH_AUX_INTEL_PT || info.words[1] != PT_PMU || info.header.size < 96)
        return 0;

    struct symbolizer symbolizer = {{code.at, code.left}};
    struct recording *recording = recording_new("fuzz");
    error_free(recording_add_event(recording, &attr, cursor_over(NULL, 0, false)));
    struct machine *machine = machine_new(recording);
    map_code(machine, PID, CODE_START, "/app");
    map_code(machine, -1, KERNEL_CODE_START, "[kernel.kallsyms]_text");

    struct itrace *itrace = NULL;
    error_free(itrace_open(&info.header, options, recording, machine, &symbolizer, &itrace));
    uint64_t count = 0;
    bool goes_on = itrace;
    for (uint64_t time = 0; goes_on && in.left;)
        goes_on = feed(itrace, &in, &time, &count);
    if (goes_on) {
        itrace_finish(itrace);
        take_samples(itrace, &count);
        struct gaps gaps = {0};
        itrace_find_gaps(itrace, &gaps);
        gaps_free(&gaps);
    }
    itrace_free(itrace);
    machine_free(machine);
    recording_free(recording);
    return 0;
}
#else
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return 0;
}
#endif
