/* For each task, how long it ran, and how long it waited for a CPU once it could run. */
#include <perfhost/plugin.h>

enum {
    IDLE_TID = 0,
    /* The bits of prev_state that tell why a task sleeps. One above them marks a preemption. */
    SLEEPING_STATES = 0xff,
    /* The histogram has a column for each power of ten. */
    HISTOGRAM_COLUMNS = 6,
    FIRST_COLUMN_LIMIT = 10 * 1000,
    /* A task that is woken as it goes to sleep leaves the CPU within this many nanoseconds. */
    LONGEST_WAY_TO_SLEEP = 100 * 1000,
    MOST_CPUS = 1 << 16,
};

struct task {
    ph_task known_as;
    enum { TASK_UNSEEN, TASK_OFF_CPU, TASK_RUNNING } state;
    /* When it was last woken while it still ran, or 0. */
    uint64_t woken_early;
    /* By the kernel's account, and from the times of the switches. */
    uint64_t accounted_runtime;
    uint64_t switched_runtime;
    uint64_t switches;
    uint64_t waits;
    uint64_t total_wait;
    uint64_t longest_wait;
    uint64_t longest_wait_start;
    uint64_t histogram[HISTOGRAM_COLUMNS];
};

/* The payload of both kinds of span. */
struct stay {
    uint32_t task;
    /* The CPU that it waits for, or -1. */
    int32_t cpu;
    /* It began with an early wake-up. If another comes, that one was for an earlier sleep. */
    bool is_tentative;
};

struct cpu {
    bool is_recorded;
    /* The task that it last switched to, plus one. */
    int64_t tid_plus_one;
};

struct latency {
    bool as_perf;
    bool by_comm;
    bool has_accounting;
    bool has_wakeups;
    /* A task got a CPU that it was not seen to wait for. */
    bool misses_waits;
    uint64_t switches;
    /* A task left a CPU that it was not seen to get; a CPU lost a task other than the one that it got. */
    uint64_t unseen_switches;
    uint64_t breaks;
    ph_spans runs;
    ph_spans waits;
    ph_aggregate table;
    PH_TABLE(struct task) tasks;
    PH_TABLE(struct cpu) cpus;
};

static struct task *select_task(struct latency *self, ph_host *host, const ph_sample *sample, int32_t tid,
                                const char *comm)
{
    const ph_task known_as = ph_select_task(host, self->waits, tid, comm);
    struct task *task = PH_ROW(host, &self->tasks, known_as.index);
    task->known_as = known_as;
    /* Only its spans outlive an interval. */
    if (task->state == TASK_UNSEEN)
        task->state = ph_span_find(host, self->runs, sample, 0)    ? TASK_RUNNING
                      : ph_span_find(host, self->waits, sample, 0) ? TASK_OFF_CPU
                                                                   : TASK_UNSEEN;
    return task;
}

static struct cpu *see_cpu(struct latency *self, ph_host *host, const ph_sample *sample)
{
    struct cpu *cpu = PH_ROW(host, &self->cpus, (uint32_t)sample->cpu % MOST_CPUS);
    cpu->is_recorded = true;
    return cpu;
}

static void begin(ph_host *host, ph_spans spans, const ph_sample *sample, struct stay stay)
{
    PH_SPAN_BEGIN_WITH(host, spans, sample, 0, struct stay, stay);
}

static void add_wait(struct task *task, const ph_span *wait)
{
    size_t column = 0;
    for (uint64_t limit = FIRST_COLUMN_LIMIT; column + 1 < HISTOGRAM_COLUMNS && wait->duration >= limit; limit *= 10)
        column++;
    task->histogram[column]++;
    task->total_wait += wait->duration;
    if (task->waits++ == 0 || wait->duration > task->longest_wait) {
        task->longest_wait = wait->duration;
        task->longest_wait_start = wait->begin;
    }
}

static void switch_out(struct latency *self, ph_host *host, const ph_sample *sample, struct task *task, int64_t state)
{
    const ph_span *run = ph_span_end(host, self->runs, sample, 0);
    task->switched_runtime += run && run->duration != PH_NO_VALUE ? run->duration : 0;
    self->unseen_switches += task->state == TASK_OFF_CPU;
    task->state = TASK_OFF_CPU;
    ph_span_cancel(host, self->waits, sample, 0);
    /* perf 6.1 takes a preempted task for a sleeping one. */
    const bool runnable = self->as_perf ? state == 0 : (state & SLEEPING_STATES) == 0;
    if (runnable || (task->woken_early && sample->time - task->woken_early < LONGEST_WAY_TO_SLEEP))
        begin(host, self->waits, sample, (struct stay){task->known_as.index, sample->cpu, !runnable});
    task->woken_early = 0;
}

static void switch_in(struct latency *self, ph_host *host, const ph_sample *sample, struct task *task)
{
    const struct stay stay = {task->known_as.index, sample->cpu};
    /* perf counts a wait of 0 for a task that it has not seen before. */
    if (task->state == TASK_UNSEEN && self->as_perf)
        begin(host, self->waits, sample, stay);
    const ph_span *wait = ph_span_end(host, self->waits, sample, 0);
    const bool waited = wait && wait->duration != PH_NO_VALUE;
    if (waited)
        add_wait(task, wait);
    self->misses_waits |= !wait;
    task->switches += waited || (wait && !self->as_perf);
    task->state = TASK_RUNNING;
    begin(host, self->runs, sample, stay);
}

PH_HANDLER(on_switch, struct latency *self, const ph_sample *sample, ph_host *host, const char *prev_comm,
           int32_t prev_pid, int64_t prev_state, const char *next_comm, int32_t next_pid)
{
    struct cpu *cpu = see_cpu(self, host, sample);
    self->switches++;
    self->breaks += cpu->tid_plus_one && cpu->tid_plus_one != prev_pid + 1LL;
    cpu->tid_plus_one = next_pid + 1LL;
    if (prev_pid != IDLE_TID)
        switch_out(self, host, sample, select_task(self, host, sample, prev_pid, prev_comm), prev_state);
    if (next_pid != IDLE_TID)
        switch_in(self, host, sample, select_task(self, host, sample, next_pid, next_comm));
    return PH_CONTINUE;
}

/* sched_waking is the start of a wake-up, and sched_wakeup its end. */
static ph_status wake(struct latency *self, ph_host *host, const ph_sample *sample, struct task *task,
                      const int64_t *cpu, bool is_start)
{
    see_cpu(self, host, sample);
    self->has_wakeups = true;
    if (task->state == TASK_RUNNING) {
        task->woken_early = is_start ? sample->time : 0;
        return PH_CONTINUE;
    }
    const ph_span *open = ph_span_find(host, self->waits, sample, 0);
    struct stay *stay = open ? open->payload : NULL;
    if (!stay || (stay->is_tentative && is_start))
        begin(host, self->waits, sample, (struct stay){task->known_as.index, cpu ? (int32_t)*cpu : -1});
    else
        stay->is_tentative = false;
    task->state = TASK_OFF_CPU;
    return PH_CONTINUE;
}

PH_HANDLER(on_waking, struct latency *self, const ph_sample *sample, ph_host *host, PH_OPTIONAL(const char *comm),
           int32_t pid, const int64_t *target_cpu)
{
    return wake(self, host, sample, select_task(self, host, sample, pid, comm), target_cpu, true);
}

PH_HANDLER(on_wakeup, struct latency *self, const ph_sample *sample, ph_host *host, PH_OPTIONAL(const char *comm),
           int32_t pid, const int64_t *target_cpu)
{
    return wake(self, host, sample, select_task(self, host, sample, pid, comm), target_cpu, false);
}

PH_HANDLER(on_runtime, struct latency *self, const ph_sample *sample, ph_host *host, const char *comm, int32_t pid,
           uint64_t runtime)
{
    see_cpu(self, host, sample);
    struct task *task = select_task(self, host, sample, pid, comm);
    if (task->state == TASK_UNSEEN) {
        task->state = self->as_perf ? TASK_OFF_CPU : TASK_RUNNING;
        begin(host, self->as_perf ? self->waits : self->runs, sample, (struct stay){task->known_as.index, sample->cpu});
    }
    task->accounted_runtime += ph_is_reported(host, self->runs) ? runtime : 0;
    self->has_accounting = true;
    return PH_CONTINUE;
}

static ph_status configure(struct latency *self, ph_host *host)
{
    self->as_perf = ph_option_flag(host, "as-perf");
    self->by_comm = ph_option_is(host, "by", "comm");
    const uint32_t flags = PH_SPANS_FILTER_AT_END | (self->as_perf ? PH_SPANS_IGNORE_LOSSES : 0);
    self->runs = ph_spans_new(host, flags, sizeof(struct stay));
    self->waits = ph_spans_new(host, flags, sizeof(struct stay));
    self->table = PH_AGGREGATE(
        host, "tasks", PH_BY_COMM("comm"), self->by_comm ? PH_SUM("tasks") : PH_BY_INTEGER("tid"),
        PH_BY_UNSIGNED("life", .flags = PH_COLUMN_HIDDEN), PH_SUM("runtime_ms", .unit = PH_UNIT_MILLISECONDS),
        PH_SUM("switches"), PH_SUM("waits", .flags = PH_COLUMN_HIDDEN), PH_SUM("waited", .flags = PH_COLUMN_HIDDEN),
        PH_COMPUTED("mean_ms", .unit = PH_UNIT_MILLISECONDS), PH_MAXIMUM("max_ms", .unit = PH_UNIT_MILLISECONDS),
        PH_AT_MAXIMUM("max_start", .of = "max_ms", .unit = PH_UNIT_SECONDS), PH_SUM("<10us"), PH_SUM("<100us"),
        PH_SUM("<1ms"), PH_SUM("<10ms"), PH_SUM("<100ms"), PH_SUM(">=100ms"));
    ph_aggregate_set_sort(host, self->table, self->by_comm ? "mean_ms" : "mean_ms,tid");

    host->request(host, PH_REQUEST_RECORD_ARGUMENT, "--all-cpus");
    PH_TRY(PH_ADD_HANDLER(host, "sched:sched_switch", on_switch));
    /* perf 6.1 records this event, but does not read it. */
    if (!self->as_perf)
        PH_TRY(PH_ADD_OPTIONAL_HANDLER(host, "sched:sched_waking", on_waking));
    PH_TRY(PH_ADD_OPTIONAL_HANDLER(host, "sched:sched_wakeup", on_wakeup));
    PH_TRY(PH_ADD_OPTIONAL_HANDLER(host, "sched:sched_wakeup_new", on_wakeup));
    return PH_ADD_OPTIONAL_HANDLER(host, "sched:sched_stat_runtime", on_runtime);
}

/* The span may have begun in an earlier interval. */
static struct task *task_of(struct latency *self, ph_host *host, const ph_span *span)
{
    struct task *task = PH_ROW(host, &self->tasks, ((const struct stay *)span->payload)->task);
    if (!task->known_as.size)
        task->known_as = (ph_task){.tid = span->tid, .comm = span->comm};
    return task;
}

/* A task that still waits at the end has starved, unless its switch onto a CPU may have gone unrecorded. */
static void add_unfinished(struct latency *self, ph_host *host)
{
    const bool sees_all_switches = !self->as_perf && self->breaks <= self->switches / 100;
    PH_EACH_UNFINISHED(host, wait, self->waits) {
        const struct stay *stay = wait->payload;
        if (wait->status == PH_SPAN_STILL_OPEN && sees_all_switches && !stay->is_tentative && wait->tid != IDLE_TID &&
            (stay->cpu < 0 || PH_ROW(host, &self->cpus, stay->cpu % MOST_CPUS)->is_recorded))
            add_wait(task_of(self, host, wait), wait);
    }
    PH_EACH_UNFINISHED(host, run, self->runs) {
        if (run->status == PH_SPAN_THREAD_EXITED && run->duration != PH_NO_VALUE)
            task_of(self, host, run)->switched_runtime += run->duration;
    }
}

static void note_gaps(const struct latency *self, ph_host *host)
{
    if (!self->has_wakeups && (self->misses_waits || self->unseen_switches))
        ph_note_as(host, PH_NOTE_INCOMPLETE,
                   "the recording has no wake-ups, so only the waits after a preemption are measured.\n"
                   "Record with: perf sched record");
    /* A few go missing while perf starts its events one after another. */
    else if (!self->as_perf && self->unseen_switches > 10 + self->switches / 100)
        ph_note_as(host, PH_NOTE_INCOMPLETE,
                   "%" PRIu64 " switches onto a CPU are missing, so these figures are doubtful.\n"
                   "Record every CPU, as perf sched record does.",
                   self->unseen_switches);
}

static ph_status finish(struct latency *self, ph_host *host)
{
    add_unfinished(self, host);
    for (size_t at = 0; at < self->tasks.count; at++) {
        const struct task *task = &self->tasks.rows[at];
        const uint64_t *counts = task->histogram;
        if (task->known_as.tid != IDLE_TID && (task->switches || task->waits || task->accounted_runtime))
            PH_ADD(host, self->table, task->known_as.comm, self->by_comm ? 1 : task->known_as.tid,
                   self->by_comm ? 0 : at, self->has_accounting ? task->accounted_runtime : task->switched_runtime,
                   task->switches, task->waits, task->total_wait, task->waits ? task->longest_wait : PH_NO_VALUE,
                   task->longest_wait_start, counts[0], counts[1], counts[2], counts[3], counts[4], counts[5]);
    }
    note_gaps(self, host);
    return PH_CONTINUE;
}

static ph_status end(struct latency *self, ph_host *host)
{
    for (uint64_t row = 0; row < ph_aggregate_row_count(host, self->table); row++) {
        const uint64_t waits = ph_aggregate_cell(host, self->table, row, "waits").integer;
        const uint64_t mean = waits ? ph_aggregate_cell(host, self->table, row, "waited").integer / waits : 0;
        if (waits)
            ph_aggregate_set_cell(host, self->table, row, "mean_ms", (double)mean);
    }
    return PH_CONTINUE;
}

PH_PLUGIN(struct latency, .name = "sched-latency", .summary = "Each task's run time, switches and waits for a CPU",
          .description = "Record with: perf sched record",
          .options = PH_OPTIONS(PH_CHOICE("by", "task|comm", "A row for each task, or for each name",
                                          .default_value = "task", .flags = PH_OPTION_SHAPES_STATE),
                                PH_FLAG("as-perf",
                                        "Leave out the waits that perf 6.1 misses: after sched_waking or a preemption",
                                        .flags = PH_OPTION_SHAPES_STATE)),
          .flags = PH_PLUGIN_AGGREGATES, .needs = PH_FIELD_TIME, .state_version = 1, .configure = configure,
          .finish = finish, .end = end);
