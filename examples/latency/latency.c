/* How long calls take: from each function's entry to its return, or from one event to another. */
#include "latency.h"

#define RETURN_SUFFIX "__return"

/* What an event does. */
struct role {
    bool begins;
    bool ends;
    /* The event that begins its spans. */
    ph_event_id beginning;
    /* The field that tells spans apart, or NULL; and what is added to it. */
    const ph_trace_field *key;
    uint64_t key_offset;
};

struct latency {
    const char *first;
    const char *last;
    ph_spans spans;
    ph_aggregate durations;
    PH_TABLE(struct role) roles;
    struct calls calls;
};

static ph_status configure(struct latency *self, ph_host *host)
{
    self->first = ph_option_text(host, "begin");
    self->last = ph_option_text(host, "end");
    if (!self->first != !self->last || (self->first && ph_option_text(host, "probe")) ||
        (!self->first && ph_option_text(host, "key")))
        return ph_fail_as(
            host, PH_USAGE_ERROR,
            "give --probe FILE:FUNCTION, or else both --begin EVENT and --end EVENT, which --key goes with.");
    if (!*host->command(host) && ph_option_text(host, "probe"))
        return ph_fail_as(
            host, PH_USAGE_ERROR,
            "--probe is for a live run.\nName the command after --. A recording that has probes needs no option.");
    if (*host->command(host) && !self->first && !ph_option_text(host, "probe"))
        return ph_fail_as(host, PH_USAGE_ERROR,
                          "there is nothing to measure.\nName a function with --probe FILE:FUNCTION.");
    if (self->first) {
        host->request(host, PH_REQUEST_EVENT, self->first);
        host->request(host, PH_REQUEST_EVENT, self->last);
    }
    self->spans = ph_spans_new(host,
                               !self->first                  ? PH_SPANS_NESTED
                               : ph_option_text(host, "key") ? PH_SPANS_ANY_THREAD
                                                             : 0,
                               sizeof(uint64_t));
    self->durations = PH_AGGREGATE(host, "durations", PH_BY_SYMBOL("name"), PH_DURATIONS, PH_SUM("unpaired"),
                                   PH_SUM("unwound"), PH_SUM("jumped"));
    calls_configure(&self->calls, host, self->durations);
    return PH_CONTINUE;
}

/* An event's name may go on with terms or modifiers. */
static bool find_event(ph_host *host, const char *name, const char *suffix, ph_event_id *event)
{
    for (*event = 0; *event < host->event_count(host); ++*event) {
        const char *own = ph_event_name(host, *event);
        if (strncmp(own, name, strlen(name)) == 0 && strncmp(own += strlen(name), suffix, strlen(suffix)) == 0 &&
            strchr("/:", own[strlen(suffix)]))
            return true;
    }
    return false;
}

static struct role *give_role(struct latency *self, ph_host *host, ph_event_id event, ph_event_id beginning,
                              const char *key)
{
    struct role *role = PH_ROW(host, &self->roles, event);
    role->beginning = beginning;
    role->key = key ? host->trace->find_field(host, event, key) : NULL;
    return role;
}

static ph_status pair_events(struct latency *self, ph_host *host)
{
    const char *key = ph_option_text(host, "key");
    ph_event_id events[2];
    for (size_t at = 0; at < 2; at++) {
        const char *name = at ? self->last : self->first;
        if (!find_event(host, name, "", &events[at]))
            return ph_fail(host, "%s has no event %s.\nRecord with: perf record -e %s,%s", host->recording(host)->path,
                           name, self->first, self->last);
        struct role *role = give_role(self, host, events[at], events[0], key);
        if (key && (!role->key || role->key->type > PH_TYPE_UINT64))
            return ph_fail(host, "%s has no integer field called %s.\nSee its fields with: perfhost jsonl", name, key);
        *(at ? &role->ends : &role->begins) = true;
    }
    return PH_CONTINUE;
}

/* Return probes, as perf probe places them. A stack pointer tells the calls apart where returns are missing. */
static ph_status pair_probes(struct latency *self, ph_host *host)
{
    const uint64_t size_of_return_address = strcmp(host->recording(host)->arch, "x86_64") == 0 ? 8 : 0;
    const bool has_calls = calls_begin(&self->calls, host);
    for (ph_event_id entry = 0, leave; entry < host->event_count(host); entry++) {
        if (!find_event(host, ph_event_name(host, entry), RETURN_SUFFIX, &leave))
            continue;
        const char *key = host->trace->find_field(host, leave, PH_PROBE_STACK_FIELD) ? PH_PROBE_STACK_FIELD : NULL;
        give_role(self, host, leave, entry, key)->ends = true;
        struct role *role = give_role(self, host, entry, entry, key);
        role->begins = true;
        role->key_offset = size_of_return_address;
    }
    return has_calls || self->roles.count
               ? PH_CONTINUE
               : ph_fail(host,
                         "%s has no probe with its return.\nPair two of its events with --begin and "
                         "--end, or record with --probe.",
                         host->recording(host)->path);
}

static ph_status begin(struct latency *self, ph_host *host)
{
    return self->first ? pair_events(self, host) : pair_probes(self, host);
}

static void add(const struct latency *self, ph_host *host, uint64_t name, const ph_span *span)
{
    add_call(host, self->durations, name, span->status == PH_SPAN_PAIRED ? span->duration : PH_NO_VALUE,
             ENDING_UNKNOWN);
}

/* A probe is called after the function that it is in. */
static uint64_t name_of(const struct latency *self, ph_host *host, const ph_sample *sample, const struct role *role)
{
    const ph_symbol_id symbol = !self->first && role->begins ? ph_sample_symbol(host, sample) : PH_UNKNOWN;
    return symbol != PH_UNKNOWN ? symbol : ph_text_key(host, ph_event_name(host, role->beginning));
}

static ph_status on_sample(struct latency *self, const ph_sample *sample, ph_host *host)
{
    if (calls_take(&self->calls, host, sample))
        return PH_CONTINUE;
    const struct role *role = PH_ROW(host, &self->roles, sample->event);
    const uint64_t field = role->key ? host->trace->read_integer(host, role->key, sample) + role->key_offset : 0;
    const uint64_t key = field ^ (uint64_t)role->beginning << 52;
    const ph_span *span = role->ends ? ph_span_end(host, self->spans, sample, key) : NULL;
    if (span)
        add(self, host,
            span->status == PH_SPAN_NO_BEGINNING ? name_of(self, host, sample, role) : *(uint64_t *)span->payload,
            span);
    if (role->begins) {
        const uint64_t name = name_of(self, host, sample, role);
        PH_SPAN_BEGIN_WITH(host, self->spans, sample, key, uint64_t, name);
    }
    return PH_CONTINUE;
}

static ph_status on_comm(struct latency *self, const ph_comm_record *record, ph_host *host)
{
    if (record->flags & PH_COMM_EXEC)
        calls_start_thread(&self->calls, host, record->thread);
    return PH_CONTINUE;
}

static ph_status on_fork(struct latency *self, const ph_task_record *record, ph_host *host)
{
    /* perf makes up such records, without a time, for the threads that it attaches to. */
    if (record->pid == record->parent_pid && record->time)
        calls_start_thread(&self->calls, host, record->thread);
    return PH_CONTINUE;
}

static ph_status finish(struct latency *self, ph_host *host)
{
    PH_EACH_UNFINISHED(host, span, self->spans)
        add(self, host, *(uint64_t *)span->payload, span);
    calls_finish(&self->calls, host);
    return PH_CONTINUE;
}

static bool has_row(const struct latency *self, ph_host *host, uint64_t rows, const char *probe)
{
    const char *typed = probe + strcspn(probe, ":");
    typed += strspn(typed, ": \t");
    for (uint64_t row = 0; row < rows; row++) {
        const char *name = ph_aggregate_cell(host, self->durations, row, "name").text;
        const size_t length = strlen(name);
        if (strncmp(typed, name, length) == 0 && (length == PH_PROBE_LONGEST_NAME || strchr(" \t\r\n", typed[length])))
            return true;
    }
    return false;
}

static ph_status end(struct latency *self, ph_host *host)
{
    const uint64_t rows = ph_aggregate_row_count(host, self->durations);
    const char *probe;
    for (uint32_t use = 0; (probe = host->option(host, "probe", use)); use++)
        if (!has_row(self, host, rows, probe))
            ph_note(host, "%s has no row. It did not run, or was inlined, or its code ran from another file.", probe);
    for (uint64_t row = 0; row < rows; row++) {
        const unsigned long long jumped = ph_aggregate_cell(host, self->durations, row, "jumped").integer;
        if (jumped)
            ph_note_as(host, PH_NOTE_INCOMPLETE,
                       "%llu calls of %s have no duration: they left by a jump, and their return was not seen.\n"
                       "Pass --until-jump to time them as far as that jump.",
                       jumped, ph_aggregate_cell(host, self->durations, row, "name").text);
    }
    return PH_CONTINUE;
}

PH_PLUGIN(struct latency, .name = "latency", .summary = "How long calls take: their count, percentiles and histogram",
          .description = "Example, as root: perfhost latency --probe ./app:parse -- ./app",
          .flags = PH_PLUGIN_AGGREGATES, .needs = PH_FIELD_TIME, .state_version = 2, .configure = configure,
          .begin = begin, .sample = on_sample, .comm = on_comm, .fork = on_fork, .finish = finish, .end = end,
          .options = PH_OPTIONS(
              PH_TEXT("probe", "FILE:FUNCTION", "Measure the calls of a function in a live run. It may repeat"),
              PH_FLAG("until-jump", "End a call at its tail jump, and probe no function that it jumps to",
                      .flags = PH_OPTION_SHAPES_STATE),
              PH_TEXT("begin", "EVENT", "Measure from each sample of this event", .flags = PH_OPTION_SHAPES_STATE),
              PH_TEXT("end", "EVENT", "Measure until the thread's next sample of this event",
                      .flags = PH_OPTION_SHAPES_STATE),
              PH_TEXT("key", "FIELD", "Pair the two by a field that both have, and not by thread",
                      .flags = PH_OPTION_SHAPES_STATE)));
