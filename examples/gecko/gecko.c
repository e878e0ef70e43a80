/* The Firefox Profiler's Gecko JSON, for profiler.firefox.com. */
#include "timeline.h"

/* The profiler upgrades older versions as it loads them. This is the first with the frame table that it has today. */
#define GECKO_VERSION "27"
#define COLORS "blue|brown|darkgray|green|grey|lightblue|lightred|magenta|orange|purple|red|transparent|yellow"

enum { NANOSECONDS_PER_SECOND = 1000000000, USUAL_INTERVAL = 1000000 };

struct gecko {
    PH_TABLE(struct track) tracks;
    struct pairs track_of_tid;
    /* By thread: its track plus one, or 0. */
    id_table track_of_thread;
    ph_counts samples_by_event;
    /* By event, at the end: whether the profile shows it. */
    PH_TABLE(bool) shown;
    struct thread_writer writer;
};

static ph_status on_sample(struct gecko *self, const ph_sample *sample, ph_host *host)
{
    uint32_t *known = PH_ROW(host, &self->track_of_thread, sample->thread);
    if (!*known) {
        *known = pairs_id(host, &self->track_of_tid, (uint32_t)sample->tid, 0) + 1;
        PH_ROW(host, &self->tracks, *known - 1)->thread = sample->thread;
    }
    struct track *track = &self->tracks.rows[*known - 1];
    *PH_APPEND(host, &track->moments) = (struct moment){sample->time, host->sample_stack(host, sample), sample->event};
    return ph_counts_add(host, &self->samples_by_event, sample->event, 1);
}

/* Fills in `shown`, and returns one of the events that are; NULL without samples. */
static const ph_event *choose_event(struct gecko *self, ph_host *host)
{
    ph_dictionary names = {0};
    event_list events = {0};
    for (ph_event_id event = 0; event < self->samples_by_event.count; event++)
        if (self->samples_by_event.rows[event])
            PH_ROW(host, &events, event_name_id(host, &names, event))->samples += self->samples_by_event.rows[event];
    if (events.count == 0)
        return NULL;
    for (uint32_t name = 0; name < events.count; name++) {
        events.rows[name].name = name;
        events.rows[name].text = ph_dictionary_name(&names, name);
    }
    sort_events(&events);
    note_events_left_out(host, &events);
    const ph_event *chosen = NULL;
    for (ph_event_id event = 0; event < self->samples_by_event.count; event++) {
        const bool shown = event_name_id(host, &names, event) == events.rows[0].name;
        *PH_ROW(host, &self->shown, event) = shown;
        chosen = shown ? host->event(host, event) : chosen;
    }
    return chosen;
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
    if (event_is_clock(event) && event->period)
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
              "\"gcpoison\":0,\"asyncstack\":0,\"presymbolicated\":true,\"markerSchema\":[],\"categories\":["
              "{\"name\":\"User\",\"color\":\"%s\",\"subcategories\":[\"Other\"]},"
              "{\"name\":\"Kernel\",\"color\":\"%s\",\"subcategories\":[\"Other\"]},"
              "{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]}]},\n",
              ph_option_text(host, "user-color"), ph_option_text(host, "kernel-color"));
}

static void write_header(struct gecko *self, ph_host *host)
{
    const ph_event *event = choose_event(self, host);
    if (!event) {
        host->note(host, 0, NO_SAMPLES_NOTE);
        write_meta(host, "perf", 0, 0);
        return;
    }
    const struct track *busiest = self->tracks.rows;
    uint64_t start_time = UINT64_MAX;
    for (struct track *track = self->tracks.rows; track < self->tracks.rows + self->tracks.count; track++) {
        tidy_track(self, track);
        if (track->moments.count && track->moments.rows[0].time < start_time)
            start_time = track->moments.rows[0].time;
        busiest = track->moments.count > busiest->moments.count ? track : busiest;
    }
    self->writer.start_time = start_time;
    const ph_thread *process = host->thread(host, host->thread(host, busiest->thread)->process);
    write_meta(host, host->comm_name(host, process->comm), start_time, interval_of(host, event, busiest));
}

static ph_status on_end(struct gecko *self, ph_host *host)
{
    self->writer.naming.mark_cut = ph_option_flag(host, "mark-truncated");
    ph_print_char(host, '{');
    write_header(self, host);
    ph_print(host, "\"libs\":[],\"processes\":[],\"pausedRanges\":[],\"sources\":{\"schema\":{\"id\":0,\"filename\":1,"
                   "\"startLine\":2,\"startColumn\":3,\"sourceMapURL\":4},\"data\":[]},\n\"threads\":[");
    for (size_t at = 0; at < self->tracks.count; at++) {
        if (self->tracks.rows[at].moments.count == 0)
            continue;
        ph_print(host, self->writer.turn ? ",\n" : "\n");
        write_thread(host, &self->writer, &self->tracks.rows[at]);
    }
    ph_print(host, "]}\n");
    return PH_CONTINUE;
}

PH_PLUGIN(struct gecko, .name = "gecko",
          .summary = "A profile for the Firefox Profiler, with a timeline for each thread",
          .flags = PH_PLUGIN_USES_SYMBOLS, .needs = PH_FIELD_TIME, .wants = PH_FIELD_CALLCHAIN, .sample = on_sample,
          .end = on_end,
          .options = PH_OPTIONS(PH_CHOICE("user-color", COLORS, "The colour of user code", .default_value = "yellow"),
                                PH_CHOICE("kernel-color", COLORS, "The colour of the kernel",
                                          .default_value = "orange"),
                                MARK_TRUNCATED_OPTION));
