/* The Firefox Profiler's Gecko JSON, for profiler.firefox.com. */
#include "timeline.h"

/* The profiler upgrades older versions as it loads them. This is the first with the frame table that it has today. */
#define GECKO_VERSION "27"
#define COLORS "blue|brown|darkgray|green|grey|lightblue|lightred|magenta|orange|purple|red|transparent|yellow"

enum { NANOSECONDS_PER_SECOND = 1000000000, USUAL_INTERVAL = 1000000 };

struct gecko {
    PH_TABLE(struct track) tracks;
    /* By thread: its latest track plus one, or 0. */
    PH_TABLE(uint32_t) track_of_thread;
    /* From a switch out to the switch in. The payload tells whether the thread was preempted. */
    ph_spans absences;
    ph_counts samples_by_event;
    /* By event, at the end: its samples if they are those of the profile, or else 0. */
    ph_counts shown;
    struct thread_writer writer;
};

/* NULL when the thread has had no sample since it began, or since its exec. */
static struct track *open_track(struct gecko *self, ph_host *host, ph_thread_id thread)
{
    const uint32_t known = *PH_ROW(host, &self->track_of_thread, thread);
    return known ? &self->tracks.rows[known - 1] : NULL;
}

static struct track *track_of(struct gecko *self, const ph_sample *sample, ph_host *host)
{
    struct track *track = open_track(self, host, sample->thread);
    if (!track) {
        track = PH_APPEND(host, &self->tracks);
        *track = (struct track){sample->pid, sample->tid};
        self->track_of_thread.rows[sample->thread] = (uint32_t)self->tracks.count;
    }
    track->comm = sample->comm;
    track->process_comm = host->thread(host, host->thread(host, sample->thread)->process)->comm;
    return track;
}

static ph_status on_sample(struct gecko *self, const ph_sample *sample, ph_host *host)
{
    if (!ph_is_reported(host, self->absences))
        return PH_CONTINUE;
    struct track *track = track_of(self, sample, host);
    const ph_event *event = host->event(host, sample->event);
    if (event->type == PH_EVENT_TYPE_TRACEPOINT) {
        uint32_t length;
        const size_t start = track->texts.length;
        ph_text_add_escaped(host, &track->texts, PH_AS_JSON, host->trace->format(host, sample, &length));
        *PH_APPEND(host, &track->markers) =
            (struct marker){sample->time, sample->time, event->name, start, track->texts.length - start};
    }
    *PH_APPEND(host, &track->moments) = (struct moment){sample->time, host->sample_stack(host, sample), sample->event};
    return ph_counts_add(host, &self->samples_by_event, sample->event, 1);
}

static void add_absence(struct gecko *self, ph_host *host, const ph_span *absence)
{
    struct track *track = absence && absence->duration != PH_NO_VALUE ? open_track(self, host, absence->thread) : NULL;
    if (track)
        *PH_APPEND(host, &track->markers) =
            (struct marker){absence->begin, absence->end, *(const bool *)absence->payload ? "Preempted" : "Asleep"};
}

static ph_status on_switch(struct gecko *self, const ph_switch_record *record, ph_host *host)
{
    if (record->origin->tid > 0 && record->flags & PH_SWITCH_OUT)
        PH_SPAN_BEGIN_WITH(host, self->absences, record->origin, 0, bool, record->flags &PH_SWITCH_PREEMPTED);
    else if (record->origin->tid > 0)
        add_absence(self, host, ph_span_end(host, self->absences, record->origin, 0));
    return PH_CONTINUE;
}

/* A thread may still be sampled as it exits, so it keeps its track. */
static ph_status on_exit_record(struct gecko *self, const ph_task_record *record, ph_host *host)
{
    struct track *track = open_track(self, host, record->thread);
    if (track)
        track->end = record->origin->time ? record->origin->time : record->time;
    return PH_CONTINUE;
}

static ph_status on_comm(struct gecko *self, const ph_comm_record *record, ph_host *host)
{
    struct track *track = open_track(self, host, record->thread);
    if (track && record->flags & PH_COMM_EXEC) {
        track->end = record->origin->time;
        self->track_of_thread.rows[record->thread] = 0;
    } else if (track) {
        track->comm = record->comm;
    }
    return PH_CONTINUE;
}

static ph_status on_finish(struct gecko *self, ph_host *host)
{
    PH_EACH_UNFINISHED(host, absence, self->absences)
        add_absence(self, host, absence->status == PH_SPAN_STILL_OPEN ? absence : NULL);
    return PH_CONTINUE;
}

/* Puts the samples of the tracepoints, or of the other events, in `shown`. False if there are none. */
static bool offer_events(struct gecko *self, ph_host *host, bool tracepoints)
{
    bool has_samples = false;
    for (ph_event_id id = 0; id < self->samples_by_event.count; id++) {
        const ph_event *event = host->event(host, id);
        const bool is_offered = (event->type == PH_EVENT_TYPE_TRACEPOINT) == tracepoints &&
                                (tracepoints || !ph_event_is_for_another_plugin(host, event));
        *PH_ROW(host, &self->shown, id) = is_offered ? self->samples_by_event.rows[id] : 0;
        has_samples |= self->shown.rows[id] != 0;
    }
    return has_samples;
}

/* Fills in `shown`, and returns one of the events that are; NULL without samples. Tracepoints have their markers, so
 * they count only if they are all, and none of them is left out. */
static const ph_event *choose_event(struct gecko *self, ph_host *host)
{
    if (offer_events(self, host, false))
        ph_keep_main_event(host, &self->shown, PH_TABLES_NOTE_LEFT_OUT);
    else if (offer_events(self, host, true))
        ph_keep_main_event(host, &self->shown, 0);
    for (size_t id = self->shown.count; id--;)
        if (self->shown.rows[id])
            return host->event(host, (ph_event_id)id);
    self->shown.count = 0;
    return NULL;
}

static int compare_moments(const void *left, const void *right)
{
    const struct moment *a = left;
    const struct moment *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->stack > b->stack) - (a->stack < b->stack);
}

/* Keeps the samples that are shown, in time order. */
static void tidy_track(const struct gecko *self, struct track *track)
{
    struct moment *moments = track->moments.rows;
    size_t kept = 0;
    bool in_order = true;
    for (size_t at = 0; at < track->moments.count; at++) {
        if (!self->shown.rows[moments[at].event])
            continue;
        in_order &= kept == 0 || moments[kept - 1].time <= moments[at].time;
        moments[kept++] = moments[at];
    }
    track->moments.count = kept;
    if (!in_order)
        qsort(moments, kept, sizeof *moments, compare_moments);
}

static int compare_numbers(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

/* The nanoseconds between samples: as they were asked for, or else the median in the busiest thread. */
static uint64_t interval_of(ph_host *host, const ph_event *event, const struct track *busiest)
{
    if (event->flags & PH_EVENT_FREQUENCY)
        return event->period ? NANOSECONDS_PER_SECOND / event->period : 0;
    if (ph_event_is_clock(event) && event->period)
        return event->period;
    ph_counts gaps = {0};
    for (size_t at = 1; at < busiest->moments.count; at++)
        *PH_APPEND(host, &gaps) = busiest->moments.rows[at].time - busiest->moments.rows[at - 1].time;
    if (gaps.count == 0)
        return 0;
    qsort(gaps.rows, gaps.count, sizeof *gaps.rows, compare_numbers);
    return gaps.rows[gaps.count / 2];
}

static void write_text(ph_host *host, const char *key, const char *value)
{
    if (!*value)
        return;
    ph_printf(host, "\"%s\":", key);
    ph_print_escaped(host, PH_AS_JSON, value);
    ph_print_char(host, ',');
}

static void write_meta(ph_host *host, const char *product, uint64_t start_time, uint64_t interval)
{
    const ph_recording *recording = host->recording(host);
    ph_text system = {0};
    ph_text_printf(host, &system, "Linux%s%s", *recording->os_release ? " " : "", recording->os_release);
    ph_print(host, "\"meta\":{");
    write_text(host, "product", product);
    write_text(host, "device", recording->hostname);
    write_text(host, "oscpu", ph_text_string(host, &system));
    write_text(host, "abi", recording->arch);
    write_text(host, "CPUName", recording->cpu_description);
    if (recording->cpus_online)
        ph_printf(host, "\"logicalCPUs\":%" PRIu32 ",", recording->cpus_online);
    ph_print(host, "\"interval\":");
    print_milliseconds(host, interval ? interval : USUAL_INTERVAL);
    /* Only `perf record -k` relates its clock to the calendar. Without it both references are 0. */
    ph_print(host, ",\"startTime\":");
    print_milliseconds(host, start_time - recording->clock_time_reference + recording->wall_time_reference);
    /* The profiler files whatever has no category under the first grey one. */
    ph_printf(host,
              ",\"shutdownTime\":null,\"version\":" GECKO_VERSION ",\"processType\":0,\"stackwalk\":1,\"debug\":0,"
              "\"gcpoison\":0,\"asyncstack\":0,\"presymbolicated\":true,\"markerSchema\":["
              "{\"name\":\"Tracepoint\",\"display\":[\"marker-chart\",\"marker-table\"],\"tableLabel\":\"{marker.data."
              "text}\","
              "\"data\":[{\"key\":\"text\",\"label\":\"Fields\",\"format\":\"string\",\"searchable\":true}]},"
              "{\"name\":\"OffCPU\",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],\"data\":[]}"
              "],\"categories\":["
              "{\"name\":\"User\",\"color\":\"%s\",\"subcategories\":[\"Other\"]},"
              "{\"name\":\"Kernel\",\"color\":\"%s\",\"subcategories\":[\"Other\"]},"
              "{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"
              "{\"name\":\"Idle\",\"color\":\"transparent\",\"subcategories\":[\"Other\"]}]},\n",
              ph_option_text(host, "user-color"), ph_option_text(host, "kernel-color"));
}

static void write_header(struct gecko *self, ph_host *host)
{
    const ph_event *event = choose_event(self, host);
    if (!event) {
        host->note(host, 0, "the result is empty: no sample was recorded, or none passed the filters.");
        write_meta(host, "perf", 0, 0);
        return;
    }
    const struct track *busiest = self->tracks.rows;
    struct thread_writer *writer = &self->writer;
    writer->start_time = UINT64_MAX;
    for (struct track *track = self->tracks.rows; track < self->tracks.rows + self->tracks.count; track++) {
        for (size_t at = 0; at < track->moments.count; at++) {
            const struct moment *moment = &track->moments.rows[at];
            if (!self->shown.rows[moment->event] && host->event(host, moment->event)->type != PH_EVENT_TYPE_TRACEPOINT)
                continue;
            writer->start_time = moment->time < writer->start_time ? moment->time : writer->start_time;
            writer->end_time = moment->time > writer->end_time ? moment->time : writer->end_time;
        }
        for (const struct marker *marker = track->markers.rows; marker < track->markers.rows + track->markers.count;
             marker++)
            writer->end_time = marker->end > writer->end_time ? marker->end : writer->end_time;
        tidy_track(self, track);
        if (track->tid != 0 && (busiest->tid == 0 || track->moments.count > busiest->moments.count))
            busiest = track;
    }
    write_meta(host, host->comm_name(host, busiest->process_comm), writer->start_time,
               interval_of(host, event, busiest));
}

/* The frames have their names already, so each library gets a made-up range. */
static void write_libraries(const struct gecko *self, ph_host *host)
{
    enum { RANGE_BITS = 32 };
    ph_text id = {0};
    ph_print(host, "\"libs\":[");
    for (uint64_t at = 1, written = 0; at < self->writer.modules.count; at++, id.length = 0) {
        const ph_module *module = host->module(host, (ph_module_id)at);
        if (!self->writer.modules.rows[at] || module->flags & (PH_MODULE_ANONYMOUS | PH_MODULE_JIT))
            continue;
        ph_print(host, written++ ? ",\n{" : "{");
        ph_text_add_hex(host, &id, module->build_id, module->build_id_size);
        write_text(host, "name", module->name);
        write_text(host, "debugName", module->name);
        write_text(host, "path", module->path);
        write_text(host, "debugPath", module->path);
        write_text(host, "codeId", ph_text_string(host, &id));
        ph_printf(host, "\"breakpadId\":\"\",\"arch\":\"\",\"offset\":0,\"start\":%" PRIu64 ",\"end\":%" PRIu64 "}",
                  at << RANGE_BITS, (at + 1) << RANGE_BITS);
    }
    ph_print_char(host, ']');
}

static ph_status on_end(struct gecko *self, ph_host *host)
{
    ph_print_char(host, '{');
    write_header(self, host);
    ph_print(host, "\"processes\":[],\"pausedRanges\":[],\"sources\":{\"schema\":{\"id\":0,\"filename\":1,"
                   "\"startLine\":2,\"startColumn\":3,\"sourceMapURL\":4},\"data\":[]},\n\"threads\":[");
    for (size_t at = 0; at < self->tracks.count; at++) {
        const struct track *track = &self->tracks.rows[at];
        if (!self->shown.count || (!track->moments.count && !track->texts.length))
            continue;
        ph_print(host, self->writer.turn ? ",\n" : "\n");
        write_thread(host, &self->writer, track);
    }
    ph_print(host, "],\n");
    write_libraries(self, host);
    ph_print(host, "}\n");
    return PH_CONTINUE;
}

static ph_status on_configure(struct gecko *self, ph_host *host)
{
    self->writer.marks_truncated = !ph_option_flag(host, "no-mark-truncated");
    self->absences = ph_spans_new(host, 0, sizeof(bool));
    return PH_CONTINUE;
}

PH_PLUGIN(struct gecko, .name = "gecko",
          .summary = "A profile for the Firefox Profiler, with a timeline for each thread",
          .flags = PH_PLUGIN_USES_LINES, .needs = PH_FIELD_TIME, .wants = PH_FIELD_CALLCHAIN, .configure = on_configure,
          .sample = on_sample, .comm = on_comm, .exit = on_exit_record, .context_switch = on_switch,
          .finish = on_finish, .end = on_end,
          .options = PH_OPTIONS(
              PH_CHOICE("user-color", COLORS, "The colour of user code", .default_value = "yellow"),
              PH_CHOICE("kernel-color", COLORS, "The colour of the kernel", .default_value = "orange"),
              PH_FLAG("mark-truncated", "Put [truncated] at the root of each stack that was cut short (the default)"),
              PH_FLAG("no-mark-truncated", "Show a stack that was cut short as if it were whole")));
