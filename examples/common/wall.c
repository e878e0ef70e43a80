/* Following each thread on and off the CPU. */
#include "wall.h"

#include <linux/perf_event.h>

#include "events.h"

#define CLOCK_EVENT "cpu-clock"
#define SWITCH_EVENT "context-switches/period=1/"
#define SWITCH_RECORDS "--switch-events"
#define HOW_TO_RECORD "Record with: perf record -g -e " CLOCK_EVENT " -e " SWITCH_EVENT " " SWITCH_RECORDS

enum {
    NANOSECONDS_PER_SECOND = 1000000000,
    /* A thread runs on for a moment after its switch record. A sample later than this means that it is back. */
    LONGEST_SWITCH_NANOSECONDS = 100000,
    /* Waits for a CPU get a note once they are a twentieth of the result. */
    NOTABLE_FRACTION = 20,
};

void wall_request(ph_host *host)
{
    host->declare_fields(host, PH_FIELD_TID | PH_FIELD_TIME, 0);
    host->request(host, PH_REQUEST_EVENT, CLOCK_EVENT);
    host->request(host, PH_REQUEST_EVENT, SWITCH_EVENT);
    host->request(host, PH_REQUEST_RECORD_ARGUMENT, SWITCH_RECORDS);
}

static bool any_event(ph_host *host, bool (*test)(const ph_event *))
{
    for (ph_event_id event = 0; event < host->event_count(host); event++)
        if (test(host->event(host, event)))
            return true;
    return false;
}

static bool writes_switch_records(const ph_event *event)
{
    return event->flags & PH_EVENT_SWITCHES;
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

ph_status wall_begin(ph_host *host)
{
    if (!any_event(host, writes_switch_records))
        return ph_fail(host, "--weight wall needs switch records, which %s does not have.\n" HOW_TO_RECORD,
                       host->recording(host)->path);
    if (!any_event(host, event_is_clock) && !any_event(host, is_paced_cycles))
        host->note(host, PH_NOTE_INCOMPLETE,
                   "no event measures time on the CPU, so the result has only the time off it.\n" HOW_TO_RECORD);
    if (any_event(host, samples_some_switches))
        host->note(host, PH_NOTE_INCOMPLETE,
                   "only some switches were sampled, so time off the CPU is missing.\n" HOW_TO_RECORD);
    return PH_CONTINUE;
}

static struct wall_role decide_role(ph_host *host, struct wall *wall, const ph_event *event)
{
    if (samples_switches(event))
        return (struct wall_role){ROLE_SWITCH, 0};
    /* A hybrid CPU has such an event for each kind of core, and the time is their sum. */
    if (is_paced_cycles(event) && !any_event(host, event_is_clock))
        return (struct wall_role){ROLE_CLOCK, NANOSECONDS_PER_SECOND / event->period};
    /* A second clock would count the same time again. */
    if (!event_is_clock(event) || wall->has_clock)
        return (struct wall_role){ROLE_OTHER, 0};
    wall->has_clock = true;
    return (struct wall_role){ROLE_CLOCK, 0};
}

static void charge(ph_host *host, struct wall *wall, struct tally *tally, const struct sleeper *sleeper, uint64_t time)
{
    if (sleeper->preempted && !wall->with_preempted) {
        wall->left_out += time;
        return;
    }
    wall->counted += time;
    costs_add(host, &tally->costs, (struct cost){sleeper->actor, sleeper->stack_plus_one - 1, 0, time});
}

static void wake(ph_host *host, struct wall *wall, struct tally *tally, struct sleeper *sleeper, uint64_t now)
{
    if (!sleeper->off_cpu)
        return;
    if (now > sleeper->since && sleeper->stack_plus_one)
        charge(host, wall, tally, sleeper, now - sleeper->since);
    sleeper->off_cpu = false;
    sleeper->stack_plus_one = 0;
}

void wall_sample(ph_host *host, struct wall *wall, struct tally *tally, const ph_sample *sample)
{
    struct wall_role *role = PH_ROW(host, &wall->roles, sample->event);
    if (role->kind == ROLE_UNDECIDED)
        *role = decide_role(host, wall, host->event(host, sample->event));
    struct sleeper *sleeper = PH_ROW(host, &wall->sleepers, sample->thread);
    /* The record of its return was lost. */
    if (sleeper->off_cpu && sample->time > saturating_sum(sleeper->since, LONGEST_SWITCH_NANOSECONDS))
        wake(host, wall, tally, sleeper, sample->time);

    if (role->kind == ROLE_SWITCH) {
        sleeper->stack_plus_one = host->sample_stack(host, sample) + 1;
        wall->saw_switch_sample = true;
    } else if (role->kind == ROLE_CLOCK) {
        const uint64_t time = role->nanoseconds ? role->nanoseconds : sample->period;
        tally_sample(host, tally, sample, WALL_EVENT_ID, time);
        wall->counted += time;
    } else {
        tally_sample(host, tally, sample, sample->event, sample->period);
    }
}

void wall_switch(ph_host *host, struct wall *wall, struct tally *tally, const ph_switch_record *record)
{
    const ph_sample *origin = record->origin;
    /* Tid 0 is the idle task of every CPU at once, and -1 a thread that is gone. */
    if (origin->tid <= 0)
        return;
    struct sleeper *sleeper = PH_ROW(host, &wall->sleepers, origin->thread);
    wake(host, wall, tally, sleeper, origin->time);
    if (!(record->flags & PH_SWITCH_OUT) || sleeper->exited)
        return;
    sleeper->preempted = record->flags & PH_SWITCH_PREEMPTED;
    sleeper->actor =
        tally_actor(host, tally, origin, WALL_EVENT_ID, sleeper->preempted ? ACTOR_PREEMPTED : ACTOR_ASLEEP);
    sleeper->since = origin->time;
    sleeper->off_cpu = true;
    wall->saw_switch_record = true;
}

void wall_exit(ph_host *host, struct wall *wall, struct tally *tally, const ph_task_record *record)
{
    struct sleeper *sleeper = PH_ROW(host, &wall->sleepers, record->thread);
    wake(host, wall, tally, sleeper, record->origin->time);
    sleeper->exited = true;
}

void wall_finish(ph_host *host, struct wall *wall, struct tally *tally, uint64_t end_time)
{
    for (size_t thread = 0; thread < wall->sleepers.count; thread++)
        wake(host, wall, tally, &wall->sleepers.rows[thread], end_time);
    if (wall->left_out > wall->counted / NOTABLE_FRACTION)
        ph_note(host,
                "threads also waited %.3f s for a CPU after being preempted, which the result leaves out.\nAdd it "
                "with: --include-preempted",
                (double)wall->left_out / NANOSECONDS_PER_SECOND);
    if (wall->saw_switch_record && !wall->saw_switch_sample)
        host->note(host, PH_NOTE_INCOMPLETE,
                   "no switch has a sample, so the result has only the time on the CPU. Those samples are taken in the "
                   "kernel, which needs root or kernel.perf_event_paranoid <= 1.\n" HOW_TO_RECORD);
}
