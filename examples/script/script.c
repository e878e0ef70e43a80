/* The text of `perf script`. This file has the options and the order of a run. */
#include "script.h"

#include <sys/utsname.h>

#include "header.h"

static const struct shown_records {
    const char *option;
    unsigned records;
    /* What a live run needs to record them, or NULL. */
    const char *record_argument;
} shown_records[] = {
    {"show-task-events", SHOW_TASKS, NULL},
    {"show-mmap-events", SHOW_MMAPS, NULL},
    {"show-switch-events", SHOW_SWITCHES, "--switch-events"},
    {"show-lost-events", SHOW_LOST, NULL},
    {"show-namespace-events", SHOW_NAMESPACES, "--namespaces"},
    {"show-cgroup-events", SHOW_CGROUPS, "--all-cgroups"},
    {"show-bpf-events", SHOW_BPF, NULL},
    {"show-text-poke-events", SHOW_TEXT_POKES, NULL},
    {"show-round-events", SHOW_ROUNDS, NULL},
    {0},
};

static void choose_records(struct script *self, ph_host *host)
{
    for (const struct shown_records *entry = shown_records; entry->option; entry++) {
        if (!ph_option_flag(host, entry->option))
            continue;
        self->shown |= entry->records;
        if (entry->record_argument)
            host->request(host, PH_REQUEST_RECORD_ARGUMENT, entry->record_argument);
    }
    /* Rounds mean something only in the order of the file. */
    if (self->shown & SHOW_ROUNDS)
        host->request(host, PH_REQUEST_FILE_ORDER, "");
}

static ph_status choose_lead(struct lead_printer *leads, ph_host *host)
{
    const bool from_first = ph_option_flag(host, "reltime");
    const bool from_previous = ph_option_flag(host, "deltatime");
    if (from_first && from_previous)
        return ph_fail_as(host, PH_USAGE_ERROR, "--reltime and --deltatime exclude each other.\nGive one of them.");
    leads->time_base = from_first ? TIME_FROM_FIRST : from_previous ? TIME_FROM_PREVIOUS : TIME_ABSOLUTE;
    leads->nanoseconds = ph_option_flag(host, "ns");
    leads->latency_format = ph_option_flag(host, "Latency");
    return PH_CONTINUE;
}

static void choose_last_functions(struct places *places, ph_host *host)
{
    for (const char *name = ph_option_text(host, "stop-bt"); name && *name; name += *name == ',') {
        const size_t length = strcspn(name, ",");
        ph_dictionary_id(host, &places->last_functions, name, length);
        name += length;
    }
}

static ph_status on_configure(struct script *self, ph_host *host)
{
    PH_TRY(choose_dialect(ph_option_text(host, "perf-version"), &self->dialect, host));
    self->leads.dialect = self->places.dialect = self->dialect;
    fields_init(&self->fields, self->dialect, !ph_option_flag(host, "hide-call-graph"));
    const char *list;
    for (uint32_t use = 0; (list = host->option(host, "fields", use)); use++)
        PH_TRY(fields_choose(&self->fields, list, host));
    PH_TRY(choose_lead(&self->leads, host));
    choose_records(self, host);
    choose_last_functions(&self->places, host);
    self->places.full_source_paths = ph_option_flag(host, "full-source-path");
    host->declare_fields(host, 0, fields_to_record(&self->fields));
    /* perf script's default: calls, errors, power events, ptwrite and transactions. */
    host->request(host, PH_REQUEST_ITRACE, "cepwx");
    return PH_CONTINUE;
}

static ph_status find_event(const char *option, const ph_event **event, ph_host *host)
{
    const char *name = ph_option_text(host, option);
    if (!name)
        return PH_CONTINUE;
    for (ph_event_id id = 0; id < host->event_count(host); id++) {
        *event = host->event(host, id);
        if (strcmp((*event)->name, name) == 0)
            return PH_CONTINUE;
    }
    return ph_fail(host, "--%s: the recording has no event '%s'.\n`perfhost info` lists its events.", option, name);
}

static ph_status set_gate(struct gate *gate, ph_host *host)
{
    PH_TRY(find_event("switch-on", &gate->opener, host));
    PH_TRY(find_event("switch-off", &gate->closer, host));
    gate->closed = gate->opener != NULL;
    gate->shows_them = ph_option_flag(host, "show-on-off-events");
    return PH_CONTINUE;
}

/* The work starts here and not in `begin`, because --header comes first and needs the file's header. */
static ph_status on_file_header(struct script *self, const ph_processed_file_header *header, ph_host *host)
{
    const ph_recording *recording = host->recording(host);
    const bool header_only = ph_option_flag(host, "header-only");
    const bool with_header = header_only || ph_option_flag(host, "header");
    if (with_header)
        print_header(header, host);
    if (header_only)
        return PH_STOP;
    if (with_header && recording->flags & PH_RECORDING_PIPE)
        print_pipe_features(host);
    struct utsname machine;
    label_registers(self->register_labels, *recording->arch || uname(&machine) ? recording->arch : machine.machine);
    PH_TRY(fields_fit_header(&self->fields, host));
    PH_TRY(adopt_new_events(self, host));
    return set_gate(&self->gate, host);
}

PH_PLUGIN(
    struct script, .name = "script", .summary = "The text of `perf script`",
    .description = "Prints each sample as perf does, for FlameGraph, inferno, speedscope, llvm-profgen and\n"
                   "other tools that parse that text.",
    .flags = PH_PLUGIN_USES_SYMBOLS,
    .options = PH_OPTIONS(
        PH_TEXT("fields", "[TYPE:]LIST", "The fields to print; +NAME and -NAME change the default", .letter = 'F'),
        PH_TEXT("perf-version", "X.Y", "Print the format of this perf: 6.1, 6.12 or 7.2", .default_value = "6.1"),
        PH_FLAG("hide-call-graph", "Print the sampled address in place of the call graph", .letter = 'G'),
        PH_TEXT("stop-bt", "NAMES", "End a call graph at any of these functions"),
        PH_FLAG("full-source-path", "Print the whole path in srcline"), PH_FLAG("ns", "Print times with nine decimals"),
        PH_FLAG("reltime", "Print times from the first line; --time counts from the start too",
                .flags = PH_OPTION_RELATIVE_TIME),
        PH_FLAG("deltatime", "Print times from the line before"),
        PH_FLAG("Latency", "Print the comm and the CPU in narrow columns", .letter = 'L'),
        PH_FLAG("header", "First print what the recording says of itself"), PH_FLAG("header-only", "Print only that"),
        PH_TEXT("switch-on", "EVENT", "Start printing at each sample of this event"),
        PH_TEXT("switch-off", "EVENT", "Stop printing at each sample of this event"),
        PH_FLAG("show-on-off-events", "Print the samples of those two events too"),
        PH_FLAG("show-task-events", "Print forks, exits and new thread names"),
        PH_FLAG("show-mmap-events", "Print new mappings"), PH_FLAG("show-switch-events", "Print context switches"),
        PH_FLAG("show-lost-events", "Print where records were lost"),
        PH_FLAG("show-namespace-events", "Print the namespaces of threads"),
        PH_FLAG("show-cgroup-events", "Print new cgroups"),
        PH_FLAG("show-bpf-events", "Print BPF programs and the kernel's new symbols"),
        PH_FLAG("show-text-poke-events", "Print changes to the kernel's code"),
        PH_FLAG("show-round-events", "Print the end of each round, and everything in file order")),
    .configure = on_configure, .process_file_header = on_file_header, .process_event_raw_data = on_raw_record,
    .sample = on_sample, .comm = on_comm, .fork = on_fork, .exit = on_exit_record, .mmap = on_mmap,
    .context_switch = on_switch, .lost = on_lost, .decode_error = on_decode_error);
