#include "scaffold/test_recording/perf_file.h"

#include <linux/perf_event.h>

enum { HEADER_SIZE = 104, ATTR_SIZE = 128, SECTION_SIZE = 16, WORD = sizeof(uint64_t) };
/* The bits of the feature sections. */
enum { TRACING_DATA = 1, BUILD_IDS = 2, ARCH = 6, CPU_COUNT = 7, EVENT_NAMES = 12, FEATURES };

static void put_attr(byte_buffer *to, const struct story *story, size_t index)
{
    /* In the order of the kernel's numbers. */
    static const char *const software[] = {"cpu-clock",      "task-clock",   "page-faults", "context-switches",
                                           "cpu-migrations", "minor-faults", "major-faults"};
    const uint64_t fields = story->events.items[index].fields;
    struct perf_event_attr attr = {
        .type = fields & PERF_SAMPLE_RAW ? PERF_TYPE_TRACEPOINT : PERF_TYPE_RAW,
        .size = ATTR_SIZE,
        .config = index + 1,
        .sample_period = 1,
        .sample_type = fields,
        .sample_id_all = true,
        .context_switch = index == 0 && story->has_switches,
        .cgroup = index == 0 && story->cgroups.by_id.count,
        .branch_sample_type = fields & PERF_SAMPLE_BRANCH_STACK ? PERF_SAMPLE_BRANCH_ANY : 0,
    };
    for (size_t at = 0; at < LENGTH_OF(software); at++) {
        if (strcmp(story->event_names.by_id.items[index], software[at]) == 0) {
            attr.type = PERF_TYPE_SOFTWARE;
            attr.config = at;
        }
    }
    const size_t end = to->count + ATTR_SIZE;
    put_bytes(to, &attr, PERF_ATTR_SIZE_VER2);
    put_zeros(to, end - to->count);
}

static void put_counted(byte_buffer *to, const char *string)
{
    const size_t size = (strlen(string) + WORD) / WORD * WORD;
    PUT(to, uint32_t, (uint32_t)size);
    put_bytes(to, string, strlen(string));
    put_zeros(to, size - strlen(string));
}

static void put_sized(byte_buffer *to, const char *text)
{
    PUT(to, uint64_t, strlen(text));
    put_bytes(to, text, strlen(text));
}

static void put_system(byte_buffer *to, const char *event, size_t id, const char *own_fields)
{
    const size_t system_length = strcspn(event, ":");
    AUTO_FREE char *format = must_format("name: %s\nID: %zu\nformat:\n"
                                         "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                                         "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
                                         "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
                                         "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n%s\n",
                                         event + system_length + 1, id, own_fields);
    put_bytes(to, event, system_length);
    put_zeros(to, 1);
    PUT(to, uint32_t, 1);
    put_sized(to, format);
}

/* As trace-cmd lays it out, with a system for each tracepoint. */
static void put_tracing_data(byte_buffer *to, const struct story *story)
{
    uint32_t tracepoints = 0;
    for (size_t at = 0; at < story->events.count; at++)
        tracepoints += story->events.items[at].format != NULL;
    put_string(to, "\x17\x08\x44tracing0.6");
    PUT(to, uint8_t, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, 8);
    PUT(to, uint32_t, 4096);
    put_string(to, "header_page");
    put_sized(to, "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                  "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                  "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                  "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n");
    put_string(to, "header_event");
    put_sized(to, "");
    PUT(to, uint32_t, 0, tracepoints);
    for (size_t at = 0; at < story->events.count; at++)
        if (story->events.items[at].format)
            put_system(to, story->event_names.by_id.items[at], at + 1, story->events.items[at].format);
    /* No kernel symbols, no printk strings and no thread names. */
    put_zeros(to, 4 + 4 + 8);
}

/* With it, the kernel's names come from the test's vmlinux, and never from the running kernel. */
static void put_kernel_build_id(byte_buffer *to, const struct image *kernel)
{
    struct {
        struct perf_event_header header;
        int32_t pid;
        uint8_t id[24];
        char name[64];
    } record = {{0, PERF_RECORD_MISC_KERNEL, sizeof record}, -1, {0}, KERNEL_MODULE};
    image_build_id(kernel, record.id);
    put_bytes(to, &record, sizeof record);
}

static void put_features(byte_buffer features[FEATURES], const struct story *story)
{
    put_tracing_data(&features[TRACING_DATA], story);
    if (story->kernel.link_address)
        put_kernel_build_id(&features[BUILD_IDS], &story->kernel);
    put_counted(&features[ARCH], story->arch);
    PUT(&features[CPU_COUNT], uint32_t, story->last_cpu + 1, story->last_cpu + 1);
    PUT(&features[EVENT_NAMES], uint32_t, (uint32_t)story->events.count, ATTR_SIZE);
    for (size_t at = 0; at < story->events.count; at++) {
        put_attr(&features[EVENT_NAMES], story, at);
        PUT(&features[EVENT_NAMES], uint32_t, 1);
        put_counted(&features[EVENT_NAMES], story->event_names.by_id.items[at]);
        PUT(&features[EVENT_NAMES], uint64_t, at + 1);
    }
}

void perf_file_put(byte_buffer *file, const struct story *story)
{
    byte_buffer features[FEATURES] = {0};
    put_features(features, story);
    uint64_t feature_bits = 0;
    for (size_t bit = 0; bit < FEATURES; bit++)
        feature_bits |= (uint64_t)(features[bit].count > 0) << bit;

    const size_t count = story->events.count;
    const uint64_t attrs = HEADER_SIZE + WORD * count, entry_size = ATTR_SIZE + SECTION_SIZE;
    put_bytes(file, "PERFILE2", WORD);
    PUT(file, uint64_t, HEADER_SIZE, entry_size, attrs, entry_size * count, attrs + entry_size * count,
        story->records.count, 0, 0, feature_bits, 0, 0, 0);
    for (size_t at = 0; at < count; at++)
        PUT(file, uint64_t, at + 1);
    for (size_t at = 0; at < count; at++) {
        put_attr(file, story, at);
        PUT(file, uint64_t, HEADER_SIZE + WORD * at, WORD);
    }
    put_buffer(file, &story->records);
    uint64_t offset = file->count + (size_t)__builtin_popcountll(feature_bits) * SECTION_SIZE;
    for (size_t bit = 0; bit < FEATURES; offset += features[bit++].count)
        if (features[bit].count)
            PUT(file, uint64_t, offset, features[bit].count);
    for (size_t bit = 0; bit < FEATURES; bit++) {
        put_buffer(file, &features[bit]);
        buffer_free(&features[bit]);
    }
}
