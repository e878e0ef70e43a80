/* The host's own options, and what each does to the settings. */
#include "cli/host_options.h"

#include <perfhost/sdk/durations.h>
#include <perfhost/sdk/options.h>

#include "itrace/itrace.h"
#include "run/fleet.h"
#include "settings/option_reader.h"

const ph_option host_options[] = {
    PH_TEXT("plugin", "NAME|PATH", "Run a plugin: its name, or a .so, .c, .cc or .rs file. It may repeat"),
    PH_TEXT("new_script", "PATH", "The same as --plugin"),
    PH_TEXT("input", "FILE", "The recording, a folder of them, or - for a pipe (default: perf.data). It may repeat",
            .letter = 'i'),
    PH_TEXT("output", "FILE", "Where the last named plugin writes; replaced only on success", .letter = 'o'),
    PH_DURATION("interval", "Give a result for each interval of this length, such as 5s"),
    PH_FLAG("live", "Record --pid, --tid or else the whole system, without a command and until Ctrl-C"),
    PH_DURATION("duration", "End a live run after this time, such as 10s"),
    PH_FLAG("all-cpus", "Record the whole system, in a live run", .letter = 'a'),
    PH_INTEGER("freq", "N", "Take N samples a second, in a live run"),
    PH_TEXT("call-graph", "KIND",
            "How to record stacks, in a live run: dwarf (the default), dwarf,BYTES, fp, lbr or none"),
    PH_TEXT("keep", "FILE", "Save the recording too, in a live run"),
    PH_TEXT("record-args", "WORDS", "More arguments for perf record, in a live run"),
    PH_INTEGER("runs", "N", "Record N times, in a live run"),
    PH_TEXT("base-command", "WORDS",
            "For diff and flamegraph: a command to compare with, recorded in turn with the one after --"),
    PH_TEXT("event", "NAMES", "Only these events; a live run records them, as perf record -e does. It may repeat",
            .letter = 'e'),
    PH_TEXT("pid", "PIDS", "Only these processes; a live run attaches to them"),
    PH_TEXT("tid", "TIDS", "Only these threads; a live run attaches to them"),
    PH_TEXT("comms", "NAMES", "Only threads with these names", .letter = 'c'),
    PH_TEXT("cpu", "LIST", "Only these CPUs, such as 0,2-3", .letter = 'C'),
    PH_TEXT("time", "RANGES", "Only these times: +1s,+2.5s from the first sample, START,END on the clock, or 0%-10%"),
    PH_TEXT("dsos", "NAMES", "Only samples in these modules"),
    PH_TEXT("symbols", "NAMES", "Only samples in these functions", .letter = 'S'),
    PH_TEXT("in-stack", "NAMES", "Only samples with one of these functions anywhere in their stack"),
    PH_TEXT("dlfilter", "FILE", "Run a perf dlfilter in front of the plugins"),
    PH_TEXT("dlarg", "TEXT", "An argument for the dlfilter. It may repeat"),
    PH_TEXT("symfs", "DIR", "Look for the recorded files under this folder"),
    PH_TEXT("kallsyms", "FILE", "The recorded kernel's /proc/kallsyms"),
    PH_TEXT("vmlinux", "FILE", "The recorded kernel's image", .letter = 'k'),
    PH_TEXT("buildid-dir", "DIR", "perf's build-id cache (default: ~/.debug)"),
    PH_TEXT("jit-dir", "DIR", "Where to look first for perf-PID.map and jit-PID.dump"),
    PH_FLAG("inline", "Show inlined functions as frames (the default)"),
    PH_FLAG("no-inline", "Do not look for inlined functions"),
    PH_FLAG("demangle", "Demangle C++ and Rust names (the default)"),
    PH_FLAG("no-demangle", "Leave names mangled"),
    PH_INTEGER("max-stack", "N", "Cut stacks at N frames (default: 1024)"),
    PH_TEXT("itrace", "KINDS", "What to decode from a processor trace, as in perf: --itrace=b",
            .flags = OPTION_VALUE_IS_OPTIONAL),
    PH_FLAG("no-itrace", "Do not decode a processor trace"),
    PH_CHOICE("order", "time|file", "The order of the records (default: time)"),
    PH_INTEGER("jobs", "N", "Read N recordings at once (default: one for each CPU)", .letter = 'j'),
    PH_TEXT("save-state", "FILE", "Write the last named plugin's partial result in place of its output"),
    PH_TEXT("merge-state", "FILE", "Add a saved state to the last named plugin. It may repeat"),
    PH_TEXT("base", "FILE", "For diff and flamegraph: a recording, a folder or a state to compare with. It may repeat"),
    PH_INTEGER("left-out", "N", "With --merge-state, count N more recordings as missing from the result"),
    PH_TEXT("strict", "PERCENT",
            "Fail when symbols, stacks or samples are missing; with --strict=1%, in over 1% of the samples",
            .flags = OPTION_VALUE_IS_OPTIONAL),
    PH_TEXT("gaps", "FILE", "Write what is missing from the result as JSON"),
    PH_FLAG("force", "As root, run code that another user can change", .letter = 'f'),
    PH_FLAG("help", "Show this help, or after a plugin, that plugin's", .letter = 'h'),
    PH_FLAG("version", "Show the version"),
    {0},
};

static struct error *set_number(uint32_t *number, const char *name, const char *value, long long largest)
{
    const long long given = strtoll(value, NULL, 10);
    if (given < 1 || given > largest)
        return error_usage("--%s %s is out of range.\nGive a number from 1 to %lld.", name, value, largest);
    *number = (uint32_t)given;
    return NULL;
}

static struct error *set_time(uint64_t *nanoseconds, const char *name, const char *value)
{
    ph_time time = {0};
    ph_parse_time(value, &time);
    *nanoseconds = time.nanoseconds;
    return *nanoseconds ? NULL : error_usage("--%s is no time at all.\nGive a length such as 5s.", name);
}

static struct error *set_strict(struct settings *settings, const char *value)
{
    const char *number = value + strspn(value, " ");
    char *end;
    settings->strict = true;
    settings->tolerance = strtod(number, &end);
    const bool is_decimal = end > number && strspn(number, "0123456789.") == (size_t)(end - number);
    end += strspn(end, " ");
    if (!*value || (is_decimal && *end == '%' && !end[1 + strspn(end + 1, " ")] && settings->tolerance <= 100))
        return NULL;
    return error_usage("--strict takes a percentage of the samples, and \"%s\" is none.\n"
                       "Give one from 0%% to 100%%, as in --strict=0.5%%.",
                       value);
}

static const char **find_text(struct settings *settings, const char *name)
{
    const struct {
        const char *name;
        const char **place;
    } texts[] = {
        {"record-args", &settings->record_arguments},
        {"call-graph", &settings->call_graph},
        {"keep", &settings->keep},
        {"gaps", &settings->gaps_file},
        {"base-command", &settings->base_command},
        {"pid", &settings->reading.filters.pids},
        {"tid", &settings->reading.filters.tids},
        {"comms", &settings->reading.filters.comms},
        {"cpu", &settings->reading.filters.cpus},
        {"time", &settings->reading.filters.time},
        {"dsos", &settings->reading.filters.dsos},
        {"symbols", &settings->reading.filters.symbols},
        {"in-stack", &settings->reading.filters.in_stack},
        {"dlfilter", &settings->dlfilter},
        {"symfs", &settings->reading.symbols.symfs},
        {"kallsyms", &settings->reading.symbols.kallsyms},
        {"vmlinux", &settings->reading.symbols.vmlinux},
        {"buildid-dir", &settings->reading.symbols.build_id_folder},
        {"jit-dir", &settings->reading.symbols.jit_folder},
    };
    for (size_t at = 0; at < LENGTH_OF(texts); at++)
        if (strcmp(name, texts[at].name) == 0)
            return texts[at].place;
    return NULL;
}

static bool set_switch(struct settings *settings, const char *name)
{
    const struct {
        const char *name;
        bool *place;
    } switches[] = {
        {"inline", &settings->reading.inlines},
        {"demangle", &settings->reading.symbols.demangle},
        {"all-cpus", &settings->all_cpus},
        {"live", &settings->live},
        {"force", &settings->force},
    };
    const bool negated = starts_with(name, "no-");
    for (size_t at = 0; at < LENGTH_OF(switches); at++) {
        if (strcmp(name + (negated ? strlen("no-") : 0), switches[at].name) == 0) {
            *switches[at].place = !negated;
            return true;
        }
    }
    return false;
}

struct error *apply_host_option(struct settings *settings, const char *name, const char *value)
{
    const char **text = find_text(settings, name);
    if (text && *text && strcmp(*text, value) != 0)
        return error_usage(
            "--%s is given twice.\nIt holds for every plugin of the run: give it once, with commas in a list.", name);
    if (text)
        *text = value;
    if (text || set_switch(settings, name))
        return NULL;
    if (strcmp(name, "strict") == 0)
        return set_strict(settings, value);
    if (strcmp(name, "interval") == 0)
        return set_time(&settings->interval, name, value);
    if (strcmp(name, "duration") == 0)
        return set_time(&settings->duration, name, value);
    if (strcmp(name, "max-stack") == 0)
        return set_number(&settings->reading.max_stack, name, value, LARGEST_MAX_STACK);
    if (strcmp(name, "freq") == 0)
        return set_number(&settings->frequency, name, value, INT32_MAX);
    if (strcmp(name, "runs") == 0)
        return set_number(&settings->runs, name, value, MAX_RUNS);
    if (strcmp(name, "jobs") == 0)
        return set_number(&settings->jobs, name, value, MAX_JOBS);
    if (strcmp(name, "left-out") == 0)
        return set_number(&settings->left_out, name, value, INT32_MAX);
    if (strcmp(name, "input") == 0) {
        *ARRAY_PUSH(&settings->inputs) = value;
    } else if (strcmp(name, "event") == 0) {
        append_format(&settings->events, "%s%s", settings->events ? "," : "", value);
        settings->reading.filters.events = settings->events;
    } else if (strcmp(name, "dlarg") == 0) {
        *ARRAY_PUSH(&settings->dlfilter_arguments) = value;
    } else if (strcmp(name, "order") == 0) {
        settings->reading.file_order = strcmp(value, "file") == 0;
    } else if (strcmp(name, "no-itrace") == 0) {
        settings->reading.no_itrace = true;
    } else if (strcmp(name, "itrace") == 0) {
        settings->reading.no_itrace = false;
        settings->reading.itrace = value;
        return itrace_check_options(value);
    }
    return NULL;
}
