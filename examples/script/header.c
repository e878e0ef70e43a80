/* The comment lines of --header: what a recording says of itself. */
#include "header.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "attrs.h"
#include "lead.h"

static void print_cpu_counts(struct reader *in, ph_host *host)
{
    const uint32_t available = read_u32(in);
    ph_printf(host, "# nrcpus online : %u\n# nrcpus avail : %u\n", read_u32(in), available);
}

static void print_memory(struct reader *in, ph_host *host)
{
    ph_printf(host, "# total memory : %" PRIu64 " kB\n", read_u64(in));
}

static void print_command(struct reader *in, ph_host *host)
{
    ph_print(host, "# cmdline : ");
    for (uint32_t left = read_u32(in); left && in->left; left--) {
        const struct word word = read_word(in);
        for (int i = 0; i < word.length; i++) {
            if (word.text[i] == '\'')
                ph_print_char(host, '\\');
            ph_print_char(host, word.text[i]);
        }
        ph_print_char(host, ' ');
    }
    ph_print_char(host, '\n');
}

static void print_events(struct reader *in, ph_host *host)
{
    uint32_t left = read_u32(in);
    const uint32_t attr_size = read_u32(in);
    for (; left; left--) {
        const struct reader attr = read_part(in, attr_size);
        const uint32_t id_count = read_u32(in);
        const struct word name = read_word(in);
        struct reader ids = read_part(in, (uint64_t)id_count * sizeof(uint64_t));
        if (in->overran) {
            ph_print(host, "# event desc: not available or unable to read\n");
            return;
        }
        ph_printf(host, "# event : name = %.*s, ", name.length, name.text);
        for (const char *gap = ", id = {"; ids.left; gap = ",")
            ph_printf(host, "%s %" PRIu64, gap, read_u64(&ids));
        if (id_count)
            ph_print(host, " }");
        print_attr(attr, host);
        ph_print_char(host, '\n');
    }
}

static void print_pmus(struct reader *in, ph_host *host)
{
    const uint32_t count = read_u32(in);
    ph_print(host, count ? "# pmu mappings: " : "# pmu mappings: not available");
    for (uint32_t i = 0; i < count && in->left; i++) {
        const uint32_t type = read_u32(in);
        const struct word name = read_word(in);
        ph_printf(host, "%s%.*s = %u", i ? ", " : "", name.length, name.text, type);
    }
    ph_print_char(host, '\n');
}

static void print_groups(struct reader *in, ph_host *host)
{
    const char *const unnamed = "{anon_group}";
    uint32_t next_event = 0;
    for (uint32_t left = read_u32(in); left && in->left; left--) {
        struct word name = read_word(in);
        const uint32_t leader = read_u32(in);
        const uint32_t members = read_u32(in);
        if (members < 2 || leader < next_event || (uint64_t)leader + members > host->event_count(host))
            continue;
        if ((size_t)name.length == strlen(unnamed) && memcmp(name.text, unnamed, strlen(unnamed)) == 0)
            name.length = 0;
        ph_printf(host, "# group: %.*s", name.length, name.text);
        for (next_event = leader; next_event < leader + members; next_event++)
            ph_printf(host, "%c%s", next_event == leader ? '{' : ',', ph_event_name(host, next_event));
        ph_print(host, "}\n");
    }
}

static void print_microseconds(uint64_t time, ph_host *host)
{
    ph_printf(host, "%llu.%06llu", time / NANOSECONDS_PER_SECOND, time % NANOSECONDS_PER_SECOND / 1000);
}

static void print_sample_times(struct reader *in, ph_host *host)
{
    const uint64_t first = read_u64(in);
    const uint64_t last = read_u64(in);
    ph_print(host, "# time of first sample : ");
    print_microseconds(first, host);
    ph_print(host, "\n# time of last sample : ");
    print_microseconds(last, host);
    ph_printf(host, "\n# sample duration : %10.3f ms\n", (double)(last - first) / 1e6);
}

/* perf multiplies the resolution where it should divide by it. */
static void print_clock_resolution(struct reader *in, ph_host *host)
{
    ph_printf(host, "# clockid frequency: %" PRIu64 " MHz\n", read_u64(in) * 1000);
}

static void print_directory_version(struct reader *in, ph_host *host)
{
    ph_printf(host, "# directory data version : %" PRIu64 "\n", read_u64(in));
}

static void print_compression(struct reader *in, ph_host *host)
{
    enum { ZSTD = 1 };
    read_u32(in);
    const uint32_t type = read_u32(in);
    const int32_t level = (int32_t)read_u32(in);
    ph_printf(host, "# compressed : %s, level = %d, ratio = %d\n", type == ZSTD ? "Zstd" : "Unknown", level,
              (int32_t)read_u32(in));
}

/* Reads a PMU's capabilities, and prints them when there is a `host`. */
static void walk_capabilities(struct reader *in, ph_host *host)
{
    const uint32_t count = read_u32(in);
    for (uint32_t i = 0; i < count && in->left; i++) {
        const struct word name = read_word(in);
        const struct word value = read_word(in);
        if (host)
            ph_printf(host, "%s%.*s=%.*s", i ? ", " : "", name.length, name.text, value.length, value.text);
    }
    if (host)
        ph_print(host, count ? "\n" : "not available\n");
}

static void print_cpu_capabilities(struct reader *in, ph_host *host)
{
    ph_print(host, "# cpu pmu capabilities: ");
    walk_capabilities(in, host);
}

static void print_pmu_capabilities(struct reader *in, ph_host *host)
{
    for (uint32_t left = read_u32(in); left && in->left; left--) {
        struct reader capabilities = *in;
        walk_capabilities(in, NULL);
        const struct word pmu = read_word(in);
        ph_printf(host, "# %.*s pmu capabilities: ", pmu.length, pmu.text);
        walk_capabilities(&capabilities, host);
    }
}

static void print_clock(struct reader *in, ph_host *host)
{
    static const char *const names[] = {[CLOCK_REALTIME] = "realtime",
                                        [CLOCK_MONOTONIC] = "monotonic",
                                        [CLOCK_MONOTONIC_RAW] = "monotonic_raw",
                                        [CLOCK_BOOTTIME] = "boottime",
                                        [CLOCK_TAI] = "tai"};
    read_u32(in);
    const uint32_t clock = read_u32(in);
    const uint64_t wall_time = read_u64(in);
    const uint64_t clock_time = read_u64(in);
    const char *name = clock <= CLOCK_TAI && names[clock] ? names[clock] : "(not found)";
    char date[64];
    ph_printf(host, "# clockid: %s (%u)\n# reference time: ", name, clock);
    if (format_date(date, sizeof date, wall_time / NANOSECONDS_PER_SECOND))
        ph_printf(host, "%s.%06llu", date, wall_time % NANOSECONDS_PER_SECOND / 1000);
    ph_print(host, " = ");
    print_microseconds(wall_time, host);
    ph_printf(host, " (TOD) = %llu.%09llu (%s)\n", clock_time / NANOSECONDS_PER_SECOND,
              clock_time % NANOSECONDS_PER_SECOND, name);
}

/* By bit. A feature is one string after a `label`, or a fixed `line`, or has a function. */
static const struct feature_style {
    const char *name;
    const char *label;
    const char *line;
    void (*print)(struct reader *in, ph_host *host);
    /* perf prints it only with -I. */
    bool is_lengthy;
    /* perf passes over it in a pipe. */
    bool file_only;
} features[] = {
    {0},
    {.name = "TRACING_DATA"},
    {.name = "BUILD_ID"},
    {"HOSTNAME", .label = "hostname"},
    {"OSRELEASE", .label = "os release"},
    {"VERSION", .label = "perf version"},
    {"ARCH", .label = "arch"},
    {"NRCPUS", .print = print_cpu_counts},
    {"CPUDESC", .label = "cpudesc"},
    {"CPUID", .label = "cpuid"},
    {"TOTAL_MEM", .print = print_memory},
    {"CMDLINE", .print = print_command},
    {"EVENT_DESC", .print = print_events},
    {"CPU_TOPOLOGY", .is_lengthy = true},
    {"NUMA_TOPOLOGY", .is_lengthy = true},
    {"BRANCH_STACK", .line = "contains samples with branch stack", .file_only = true},
    {"PMU_MAPPINGS", .print = print_pmus},
    {"GROUP_DESC", .print = print_groups},
    {"AUXTRACE", .line = "contains AUX area data (e.g. instruction trace)", .file_only = true},
    {"STAT", .line = "contains stat data", .file_only = true},
    {"CACHE", .is_lengthy = true, .file_only = true},
    {"SAMPLE_TIME", .print = print_sample_times},
    {"MEM_TOPOLOGY", .is_lengthy = true},
    {"CLOCKID", .print = print_clock_resolution},
    {"DIR_FORMAT", .print = print_directory_version, .file_only = true},
    {"BPF_PROG_INFO", .print = print_bpf_programs},
    {"BPF_BTF", .print = print_bpf_type_ids},
    {"COMPRESSED", .print = print_compression},
    {"CPU_PMU_CAPS", .print = print_cpu_capabilities},
    {"CLOCK_DATA", .print = print_clock},
    {"HYBRID_TOPOLOGY", .is_lengthy = true, .file_only = true},
    {"PMU_CAPS", .print = print_pmu_capabilities},
};

enum { KNOWN_FEATURES = sizeof features / sizeof *features };

static void print_feature(uint32_t bit, ph_host *host)
{
    const struct feature_style *style = &features[bit];
    struct reader in = read_feature(host, bit);
    if (in.overran)
        return;
    if (style->label) {
        const struct word word = read_word(&in);
        ph_printf(host, "# %s : %.*s\n", style->label, word.length, word.text);
    }
    if (style->line)
        ph_printf(host, "# %s\n", style->line);
    if (style->is_lengthy)
        ph_printf(host, "# %s info available, use -I to display\n", style->name);
    if (style->print)
        style->print(&in, host);
}

void print_pipe_features(ph_host *host)
{
    for (uint32_t bit = 1; bit < KNOWN_FEATURES; bit++)
        if (!features[bit].file_only)
            print_feature(bit, host);
}

static void print_file_features(ph_host *host)
{
    for (uint32_t bit = 1; bit < KNOWN_FEATURES; bit++)
        print_feature(bit, host);
    ph_print(host, "# missing features: ");
    for (uint32_t bit = 1; bit < KNOWN_FEATURES; bit++)
        if (!has_feature(host, bit))
            ph_printf(host, "%s ", features[bit].name);
    ph_print_char(host, '\n');
}

/* A recording does not state when it was made, so this is when its file last changed. */
static time_t capture_time(const ph_recording *recording, ph_host *host)
{
    if (recording->flags & PH_RECORDING_LIVE)
        return time(NULL);
    struct stat status;
    int failed = strcmp(recording->path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(recording->path, &status);
    if (!failed && S_ISDIR(status.st_mode)) {
        ph_text path = {0};
        ph_text_printf(host, &path, "%s/data", recording->path);
        failed = stat(ph_text_string(host, &path), &status);
    }
    return failed ? time(NULL) : status.st_mtime;
}

void print_header(const ph_processed_file_header *file, ph_host *host)
{
    const ph_recording *recording = host->recording(host);
    const bool is_pipe = recording->flags & PH_RECORDING_PIPE;
    const uint64_t offset = is_pipe ? 0 : file->data_offset;
    const time_t captured = capture_time(recording, host);
    char date[64];
    ph_printf(host, "# ========\n# captured on    : %s", ctime_r(&captured, date) ? date : "\n");
    ph_printf(host, "# header version : 1\n# data offset    : %" PRIu64 "\n", offset);
    ph_printf(host, "# data size      : %" PRIu64 "\n# feat offset    : %" PRIu64 "\n", file->data_size,
              offset + file->data_size);
    if (!is_pipe)
        print_file_features(host);
    ph_print(host, "# ========\n#\n");
}
