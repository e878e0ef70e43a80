/* What a recording holds: where it was made, its events and their fields, its samples, duration and losses. */
#include <time.h>

#include <perfhost/plugin.h>

#define NANOSECONDS_PER_SECOND 1000000000U

struct info {
    ph_counts samples;
    uint64_t first_time;
    uint64_t last_time;
    uint64_t throttles;
    uint64_t trace_bytes;
};

struct flag_name {
    uint64_t bit;
    const char *name;
};

static const struct flag_name layout_names[] = {
    {PH_RECORDING_PIPE, "pipe"},
    {PH_RECORDING_DIRECTORY, "directory"},
    {PH_RECORDING_COMPRESSED, "compressed"},
    {PH_RECORDING_SWAPPED, "other byte order"},
    {PH_RECORDING_LIVE, "live"},
    {PH_RECORDING_IN_INTERVALS, "in intervals"},
    {0},
};

static const struct flag_name event_flag_names[] = {
    {PH_EVENT_EXCLUDES_USER, "no user space"},     {PH_EVENT_EXCLUDES_KERNEL, "no kernel"},
    {PH_EVENT_SWITCHES, "context switches"},       {PH_EVENT_SYNTHESIZED, "decoded from a trace"},
    {PH_EVENT_OFF_CPU, "time off the CPU"},        {PH_EVENT_HYBRID, "one kind of core"},
    {PH_EVENT_REQUESTED, "requested by a plugin"}, {0},
};

static const struct flag_name aux_action_names[] = {
    {PH_AUX_ACTION_START_PAUSED, "start-paused"},
    {PH_AUX_ACTION_PAUSE, "pause"},
    {PH_AUX_ACTION_RESUME, "resume"},
    {0},
};

static const struct flag_name field_names[] = {
    {PH_FIELD_IP, "ip"},
    {PH_FIELD_TID, "tid"},
    {PH_FIELD_TIME, "time"},
    {PH_FIELD_ADDR, "addr"},
    {PH_FIELD_READ, "read"},
    {PH_FIELD_CALLCHAIN, "callchain"},
    {PH_FIELD_ID, "id"},
    {PH_FIELD_CPU, "cpu"},
    {PH_FIELD_PERIOD, "period"},
    {PH_FIELD_STREAM_ID, "stream_id"},
    {PH_FIELD_RAW, "raw"},
    {PH_FIELD_BRANCH_STACK, "branch_stack"},
    {PH_FIELD_REGS_USER, "regs_user"},
    {PH_FIELD_STACK_USER, "stack_user"},
    {PH_FIELD_WEIGHT, "weight"},
    {PH_FIELD_DATA_SRC, "data_src"},
    {PH_FIELD_IDENTIFIER, "identifier"},
    {PH_FIELD_TRANSACTION, "transaction"},
    {PH_FIELD_REGS_INTR, "regs_intr"},
    {PH_FIELD_PHYS_ADDR, "phys_addr"},
    {PH_FIELD_AUX, "aux"},
    {PH_FIELD_CGROUP, "cgroup"},
    {PH_FIELD_DATA_PAGE_SIZE, "data_page_size"},
    {PH_FIELD_CODE_PAGE_SIZE, "code_page_size"},
    {PH_FIELD_WEIGHT_STRUCT, "weight_struct"},
    {0},
};

static ph_status on_sample(struct info *self, const ph_sample *sample, ph_host *host)
{
    if (sample->time && (!self->first_time || sample->time < self->first_time))
        self->first_time = sample->time;
    if (sample->time > self->last_time)
        self->last_time = sample->time;
    return ph_counts_add(host, &self->samples, sample->event, 1);
}

static ph_status on_throttle(struct info *self, const ph_throttle_record *record, ph_host *host)
{
    self->throttles += !(record->flags & PH_THROTTLE_ENDED);
    return PH_CONTINUE;
}

static ph_status on_aux(struct info *self, const ph_aux_record *record, ph_host *host)
{
    self->trace_bytes += record->data_size;
    return PH_CONTINUE;
}

static void start_row(ph_host *host, const char *label)
{
    ph_printf(host, "%-14s", label);
}

/* What the recording does not say gets no row. */
static void print_text(ph_host *host, const char *label, const char *text)
{
    if (!*text)
        return;
    start_row(host, label);
    ph_print_escaped(host, PH_AS_LINE, text);
    ph_print_char(host, '\n');
}

static void print_number(ph_host *host, const char *label, uint64_t number, const char *unit)
{
    start_row(host, label);
    ph_printf(host, "%" PRIu64 "%s\n", number, unit);
}

static void print_seconds(ph_host *host, const char *label, uint64_t nanoseconds)
{
    start_row(host, label);
    ph_printf(host, "%" PRIu64 ".%06" PRIu64 " s\n", nanoseconds / NANOSECONDS_PER_SECOND,
              nanoseconds % NANOSECONDS_PER_SECOND / 1000);
}

static void print_flags(ph_host *host, const char *label, uint64_t flags, const struct flag_name *names)
{
    if (!flags)
        return;
    start_row(host, label);
    for (; names->bit; names++) {
        if (flags & names->bit) {
            flags &= ~names->bit;
            ph_printf(host, "%s%s", names->name, flags ? ", " : "");
        }
    }
    if (flags)
        ph_printf(host, "unknown 0x%" PRIx64, flags);
    ph_print_char(host, '\n');
}

static void print_command(ph_host *host, const ph_recording *recording)
{
    ph_text command = {0};
    for (uint32_t at = 0; at < recording->command_count; at++)
        ph_text_printf(host, &command, "%s%s", at ? " " : "", recording->command[at]);
    print_text(host, "command:", ph_text_string(host, &command));
}

static void print_date(ph_host *host, const ph_recording *recording)
{
    const time_t seconds = (time_t)(recording->wall_time_reference / NANOSECONDS_PER_SECOND);
    struct tm date;
    char text[64];
    if (seconds && gmtime_r(&seconds, &date) && strftime(text, sizeof text, "%F %T UTC", &date))
        print_text(host, "date:", text);
}

static void print_origin(ph_host *host, const ph_recording *recording)
{
    print_text(host, "recording:", recording->path);
    print_flags(host, "layout:", recording->flags, layout_names);
    print_command(host, recording);
    print_date(host, recording);
    print_text(host, "perf:", recording->perf_version);
    print_text(host, "host:", recording->hostname);
    print_text(host, "kernel:", recording->os_release);
    print_text(host, "arch:", recording->arch);
    print_text(host, "cpu:", recording->cpu_description);
    if (recording->cpus_online)
        print_number(host, "cpus:", recording->cpus_online, " online");
    if (recording->memory_kilobytes)
        print_number(host, "memory:", recording->memory_kilobytes / 1024, " MiB");
}

static void print_totals(const struct info *self, ph_host *host, const ph_recording *recording)
{
    uint64_t samples = 0;
    for (size_t event = 0; event < self->samples.count; event++)
        samples += self->samples.rows[event];
    print_number(host, "samples:", samples, "");
    if (self->last_time) {
        print_seconds(host, "first sample:", self->first_time);
        /* Rounded up, so that a --time from the first to the last holds both. */
        print_seconds(host, "last sample:", self->last_time + 999);
        print_seconds(host, "duration:", self->last_time - self->first_time);
    }
    start_row(host, "lost:");
    if (recording->lost_chunks || recording->lost_samples)
        ph_printf(host, "%" PRIu64 " records in %" PRIu64 " chunks, %" PRIu64 " samples\n", recording->lost_records,
                  recording->lost_chunks, recording->lost_samples);
    else
        ph_print(host, "none\n");
    if (self->throttles)
        print_number(host, "throttles:", self->throttles, "");
    if (self->trace_bytes)
        print_number(host, "aux data:", self->trace_bytes, " bytes");
}

static void print_event(const struct info *self, ph_host *host, const ph_event *event)
{
    ph_print_char(host, '\n');
    print_text(host, "event:", *event->name ? event->name : "(no name)");
    print_number(host, "  samples:", ph_counts_get(&self->samples, event->id), "");
    if (event->flags & PH_EVENT_FREQUENCY)
        print_number(host, "  frequency:", event->period, " Hz");
    else if (event->period)
        print_number(host, "  period:", event->period, "");
    print_text(host, "  pmu:", event->pmu);
    if (event->leader != event->id)
        print_text(host, "  leader:", ph_event_name(host, event->leader));
    print_flags(host, "  fields:", event->fields, field_names);
    print_flags(host, "  flags:", event->flags & ~PH_EVENT_FREQUENCY, event_flag_names);
    print_flags(host, "  aux-action:", event->aux_action, aux_action_names);
}

static ph_status on_end(struct info *self, ph_host *host)
{
    const ph_recording *recording = host->recording(host);
    print_origin(host, recording);
    print_totals(self, host, recording);
    for (ph_event_id event = 0; event < host->event_count(host); event++)
        print_event(self, host, host->event(host, event));
    return PH_CONTINUE;
}

PH_PLUGIN(struct info, .name = "info", .summary = "A recording's host, events, fields, samples, times and losses",
          .sample = on_sample, .throttle = on_throttle, .aux = on_aux, .end = on_end);
