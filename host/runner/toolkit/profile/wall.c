#include "toolkit/profile/wall.h"

#include <linux/perf_event.h>

#include "filter/filter.h"
#include "system/messages.h"
#include "toolkit/profile/events.h"
#include "toolkit/span/pairing.h"

#define CLOCK_EVENT "cpu-clock"
#define SWITCH_EVENT "context-switches/period=1/"
#define SWITCH_RECORDS "--switch-events"
#define HOW_TO_RECORD "Record with: perf record -g -e " CLOCK_EVENT " -e " SWITCH_EVENT " " SWITCH_RECORDS

enum {
    NANOSECONDS_PER_SECOND = 1000000000,
    /* A thread runs on for a moment after its switch record. A sample later than this means that it is back. */
    LONGEST_SWITCH_NANOSECONDS = 100000,
    /* The samples of so many may all come in the next interval. */
    FEW_SWITCHES = 64,
};

enum role { ROLE_UNDECIDED, ROLE_OTHER, ROLE_CLOCK, ROLE_SWITCH, ROLE_OFF_CPU, ROLE_SPARE };

/* What the sample of a switch says, which may come before its record or after. */
struct departure {
    bool is_known;
    bool is_kept;
    ph_stack_id stack;
};

/* The payload of a span. */
struct absence {
    struct owner owner;
    struct departure departure;
    /* The verdict of the filters where no sample comes. */
    bool thread_is_kept;
    /* The thread is new. It may be one whose switches are not recorded, until it is seen to come onto a CPU. */
    bool is_birth;
    /* Earlier intervals have had the time before this. */
    uint64_t charged_until;
};

/* The payload of a span that takes a departure into the next interval, where its record comes. */
struct carried_departure {
    ph_thread_id thread;
    struct departure departure;
};

struct wall {
    struct toolkit *toolkit;
    struct stack_tally *tally;
    uint32_t source;
    struct spans *absences;
    /* NULL without --interval. */
    struct spans *carried;
    /* By event, and by thread. */
    ARRAY(enum role) roles;
    ARRAY(struct departure) departures;
    bool has_clock;
    uint64_t across_losses;
};

struct wall *wall_new(struct toolkit *toolkit, struct stack_tally *tally)
{
    ph_host *host = toolkit->host;
    host->declare_fields(host, PH_FIELD_TID | PH_FIELD_TIME, 0);
    host->request(host, PH_REQUEST_EVENT, CLOCK_EVENT);
    host->request(host, PH_REQUEST_EVENT, SWITCH_EVENT);
    host->request(host, PH_REQUEST_RECORD_ARGUMENT, SWITCH_RECORDS);
    struct wall *wall = NEW(struct wall);
    *wall = (struct wall){toolkit, tally, tally_add_source(tally, WALL_EVENT, LABEL_TIMED | LABEL_UNEVEN),
                          pairing_new_spans(toolkit, 0, sizeof(struct absence))};
    if (toolkit->settings->interval)
        wall->carried = pairing_new_spans(toolkit, PH_SPANS_DROP_UNFINISHED, sizeof(struct carried_departure));
    return wall;
}

void wall_free(struct wall *wall)
{
    if (!wall)
        return;
    free(wall->roles.items);
    free(wall->departures.items);
    free(wall);
}

static const ph_event *event_at(const struct wall *wall, ph_event_id event)
{
    return &wall->toolkit->session->recording->events.items[event]->view;
}

static bool any_event(const struct wall *wall, bool (*test)(const ph_event *))
{
    for (ph_event_id event = 0; event < wall->toolkit->session->recording->events.count; event++)
        if (test(event_at(wall, event)))
            return true;
    return false;
}

static bool writes_switch_records(const ph_event *event)
{
    return event->flags & PH_EVENT_SWITCHES;
}

static bool is_off_cpu(const ph_event *event)
{
    return event->flags & PH_EVENT_OFF_CPU;
}

static bool samples_switches(const ph_event *event)
{
    if (event->type == PH_EVENT_TYPE_TRACEPOINT)
        return strcmp(event->name, "sched:sched_switch") == 0;
    return event->type == PH_EVENT_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

static bool samples_some_switches(const ph_event *event)
{
    return samples_switches(event) && (event->flags & PH_EVENT_FREQUENCY || event->period > 1);
}

/* Cycles sampled at a frequency tick like a clock. */
static bool is_paced_cycles(const ph_event *event)
{
    return event->type == PH_EVENT_TYPE_HARDWARE && (uint32_t)event->config == PERF_COUNT_HW_CPU_CYCLES &&
           event->flags & PH_EVENT_FREQUENCY && event->period;
}

static bool follows_switches(const struct wall *wall)
{
    return any_event(wall, writes_switch_records) &&
           (any_event(wall, samples_switches) || !any_event(wall, is_off_cpu));
}

static enum role decide_role(struct wall *wall, const ph_event *event)
{
    if (is_off_cpu(event))
        return follows_switches(wall) ? ROLE_SPARE : ROLE_OFF_CPU;
    if (samples_switches(event) && follows_switches(wall))
        return ROLE_SWITCH;
    /* A hybrid CPU has such an event for each kind of core, and the time is their sum. */
    if (is_paced_cycles(event) && !any_event(wall, ph_event_is_clock))
        return ROLE_CLOCK;
    /* A second clock would count the same time again. */
    if (!ph_event_is_clock(event) || wall->has_clock)
        return ROLE_OTHER;
    wall->has_clock = true;
    return ROLE_CLOCK;
}

static enum role role_of(struct wall *wall, ph_event_id event)
{
    enum role *role = ARRAY_REACH(&wall->roles, event);
    if (*role == ROLE_UNDECIDED)
        *role = decide_role(wall, event_at(wall, event));
    return *role;
}

static struct error *check_event_filter(struct wall *wall)
{
    const struct session *session = wall->toolkit->session;
    for (ph_event_id event = 0; event < session->recording->events.count; event++) {
        const enum role role = role_of(wall, event);
        if (role != ROLE_OTHER && role != ROLE_SPARE && !filter_keeps_event(session->filter, event))
            return error_usage(
                "--weight wall needs the event %s, which --event leaves out.\nDrop one of the two options.",
                event_at(wall, event)->name);
    }
    return NULL;
}

static void take_carried_departures(struct wall *wall)
{
    for (uint32_t task = 0; task < wall->toolkit->pairing->tasks.count; task++) {
        const struct span_entry *entry = spans_find(wall->carried, task, 0, NO_TIME);
        if (!entry)
            continue;
        const struct carried_departure *carried = entry->view.payload;
        *ARRAY_REACH(&wall->departures, carried->thread) = carried->departure;
        spans_cancel(wall->carried, task, 0);
    }
}

struct error *wall_begin(struct wall *wall)
{
    ph_host *host = wall->toolkit->host;
    if (wall->carried)
        take_carried_departures(wall);
    if (!any_event(wall, writes_switch_records) && !any_event(wall, is_off_cpu))
        return error_failed("%s: --weight wall needs switch records, which %s does not have.\n" HOW_TO_RECORD,
                            toolkit_plugin_name(wall->toolkit), wall->toolkit->session->recording->label);
    TRY(check_event_filter(wall));
    if (!any_event(wall, ph_event_is_clock) && !any_event(wall, is_paced_cycles))
        host->note(host, PH_NOTE_INCOMPLETE,
                   "no event measures time on the CPU, so the result has only the time off it.\n" HOW_TO_RECORD);
    if (follows_switches(wall) && any_event(wall, samples_some_switches))
        host->note(host, PH_NOTE_INCOMPLETE,
                   "only some switches were sampled, so some time off the CPU has no stack.\n" HOW_TO_RECORD);
    return NULL;
}

static void charge(struct wall *wall, const struct span_entry *entry, bool is_back)
{
    const struct absence *absence = entry->view.payload;
    if (entry->view.status == PH_SPAN_NO_BEGINNING || (absence->is_birth && !is_back) ||
        !(absence->departure.is_known ? absence->departure.is_kept : absence->thread_is_kept))
        return;
    wall->across_losses += entry->view.status == PH_SPAN_ACROSS_LOSS;
    tally_interval(wall->tally, absence->owner, absence->departure.stack,
                   MAX(entry->view.begin, absence->charged_until), entry->view.end);
}

static uint32_t task_of(const struct wall *wall, const ph_sample *sample)
{
    return pairing_task_of(wall->toolkit->pairing, sample);
}

static struct owner owner_of(const struct wall *wall, const ph_sample *sample, uint32_t flags)
{
    return (struct owner){wall->source, sample->thread, sample->comm, sample->cpu, flags};
}

/* A sleep counts as far as it lies inside --time, wherever it began. */
static bool is_kept_at_some_time(const struct wall *wall, const ph_sample *sample, bool kept)
{
    struct filter *filter = wall->toolkit->session->filter;
    return kept || (!filter_keeps_time(filter, sample->time) && filter_keeps_at_any_time(filter, sample));
}

static void see_switch_sample(struct wall *wall, const ph_sample *sample, bool kept, struct span_entry *open)
{
    struct departure departure = {.is_known = true, .is_kept = is_kept_at_some_time(wall, sample, kept)};
    if (departure.is_kept)
        departure.stack = session_stack(wall->toolkit->session, UNMAPPED_AS_ZERO);
    *(open ? &((struct absence *)open->view.payload)->departure : ARRAY_REACH(&wall->departures, sample->thread)) =
        departure;
    wall->toolkit->switches.has_sample = true;
}

static void see_off_cpu_sample(struct wall *wall, const ph_sample *sample, bool kept)
{
    const bool has_time = sample->fields & PH_FIELD_TIME && sample->period < sample->time;
    if (!(has_time ? is_kept_at_some_time(wall, sample, kept) : kept))
        return;
    const struct owner owner = owner_of(wall, sample, LABEL_ASLEEP);
    const ph_stack_id stack = session_stack(wall->toolkit->session, UNMAPPED_AS_ZERO);
    if (has_time)
        tally_interval(wall->tally, owner, stack, sample->time - sample->period, sample->time);
    else
        costs_add(&wall->tally->costs, one_cost(tally_labels(wall->tally, owner, 0), stack, sample->period));
}

bool wall_sample(struct wall *wall, const ph_sample *sample, bool kept)
{
    const enum role role = role_of(wall, sample->event);
    if (role == ROLE_OFF_CPU)
        see_off_cpu_sample(wall, sample, kept);
    if (role == ROLE_OFF_CPU || role == ROLE_SPARE)
        return true;

    struct span_entry *open = spans_find(wall->absences, task_of(wall, sample), 0, sample->time);
    /* The record of its return was lost. */
    if (open && sample->time > saturating_add(open->view.begin, LONGEST_SWITCH_NANOSECONDS)) {
        charge(wall, spans_end(wall->absences, task_of(wall, sample), 0, sample->time), false);
        open = NULL;
    }
    if (role == ROLE_SWITCH)
        see_switch_sample(wall, sample, kept, open);
    if (role == ROLE_CLOCK && kept) {
        const ph_event *event = event_at(wall, sample->event);
        tally_current_sample(wall->tally, wall->source,
                             ph_event_is_clock(event) ? sample->period : NANOSECONDS_PER_SECOND / event->period);
    }
    return role != ROLE_OTHER;
}

static void leave_cpu(struct wall *wall, const ph_sample *origin, uint32_t flags, bool is_birth)
{
    struct departure *departure = ARRAY_REACH(&wall->departures, origin->thread);
    const bool thread_is_kept =
        !departure->is_known && filter_keeps_at_any_time(wall->toolkit->session->filter, origin);
    *(struct absence *)spans_begin(wall->absences, task_of(wall, origin), 0, origin->time)->view.payload =
        (struct absence){owner_of(wall, origin, flags), *departure, thread_is_kept, is_birth};
    *departure = (struct departure){0};
}

static void see_switch(struct wall *wall, const ph_switch_record *record)
{
    const ph_sample *origin = record->origin;
    const bool leaves = record->flags & PH_SWITCH_OUT;
    /* Tid 0 is the idle task of every CPU at once, and -1 a thread that is gone. */
    if (origin->tid <= 0 || !(origin->fields & PH_FIELD_TIME))
        return;
    tally_see_time(wall->tally, origin->time);
    charge(wall, spans_end(wall->absences, task_of(wall, origin), 0, origin->time), !leaves);
    if (!leaves || wall->toolkit->session->machine->threads.items[origin->thread]->exited)
        return;
    leave_cpu(wall, origin, record->flags & PH_SWITCH_PREEMPTED ? LABEL_PREEMPTED : LABEL_ASLEEP, false);
    wall->toolkit->switches.records++;
}

/* A new thread waits for its first turn on a CPU. */
static void see_fork(struct wall *wall, const ph_task_record *record)
{
    const ph_thread *thread = &wall->toolkit->session->machine->threads.items[record->thread]->view;
    ph_sample child = *record->origin;
    child.thread = thread->id;
    child.comm = thread->comm;
    child.pid = thread->pid;
    child.tid = thread->tid;
    if (child.time && child.tid > 0)
        leave_cpu(wall, &child, LABEL_PREEMPTED, true);
}

void wall_record(struct wall *wall, const ph_record *record)
{
    if (record->kind == PH_RECORD_CONTEXT_SWITCH && follows_switches(wall))
        see_switch(wall, record->as.context_switch);
    else if (record->kind == PH_RECORD_FORK)
        see_fork(wall, record->as.task);
}

static void carry_departures(struct wall *wall)
{
    for (ph_thread_id id = 0; id < wall->departures.count; id++) {
        const struct thread *thread = wall->toolkit->session->machine->threads.items[id];
        if (!wall->departures.items[id].is_known || thread->exited || thread->view.tid <= 0)
            continue;
        const uint32_t task = task_of(wall, &(ph_sample){.thread = id, .tid = thread->view.tid});
        *(struct carried_departure *)spans_begin(wall->carried, task, 0, NO_TIME)->view.payload =
            (struct carried_departure){id, wall->departures.items[id]};
    }
}

/* A birth may never count, and a switch may yet get its sample. Those wait for a later interval. */
static void charge_until(struct wall *wall, uint64_t time)
{
    for (uint32_t task = 0; task < wall->toolkit->pairing->tasks.count; task++) {
        const struct span_entry *entry = spans_find(wall->absences, task, 0, time);
        if (!entry || entry->view.status != PH_SPAN_STILL_OPEN || wall->toolkit->pairing->tasks.items[task].exited)
            continue;
        struct absence *absence = entry->view.payload;
        if (absence->is_birth ||
            (!absence->departure.is_known && time <= saturating_add(entry->view.begin, LONGEST_SWITCH_NANOSECONDS)))
            continue;
        charge(wall, entry, false);
        absence->charged_until = MAX(absence->charged_until, time);
    }
}

void wall_finish(struct wall *wall)
{
    const struct interval *interval = &wall->toolkit->interval;
    if (interval->has_next) {
        charge_until(wall, saturating_add(interval->origin, interval->end));
        carry_departures(wall);
    }
    ph_host *host = wall->toolkit->host;
    for (struct span_entry *entry; (entry = spans_take_unfinished(wall->absences));) {
        /* The clock knows that a live run went on after its last record. */
        if (entry->view.status == PH_SPAN_STILL_OPEN && interval->origin && is_live(wall->toolkit->settings))
            entry->view.end = MAX(entry->view.end, interval->origin + interval->end);
        charge(wall, entry, false);
    }
    if (wall->across_losses)
        ph_note_as(host, PH_NOTE_INCOMPLETE,
                   "records were lost during %" PRIu64 " times off the CPU, which are left out.\n"
                   "Record with a larger buffer: perf record -m SIZE, or in a live run --record-args '-m SIZE'.",
                   wall->across_losses);
    if (!wall->toolkit->switches.has_sample &&
        wall->toolkit->switches.records > (interval->has_next ? FEW_SWITCHES : 0))
        host->note(host, PH_NOTE_INCOMPLETE,
                   "no switch has a sample, so the time off the CPU has no stacks. Those samples are taken in the "
                   "kernel, which needs root or kernel.perf_event_paranoid <= 1.\n" HOW_TO_RECORD);
}
