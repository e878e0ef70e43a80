/* sched-latency: for each task, how long it ran, and how long it waited for a CPU once it could run. */
#include "common/losses.h"
#include "common/table.h"

enum {
    IDLE_TID = 0,
    COMM_SIZE = 16,
    /* The bits of prev_state that tell why a task sleeps. One above them marks a preemption. */
    SLEEPING_STATES = 0xff,
    /* The histogram has a column for each power of ten. */
    HISTOGRAM_COLUMNS = 6,
    FIRST_COLUMN_LIMIT = 10 * 1000,
};

enum task_state { TASK_UNSEEN, TASK_SLEEPING, TASK_WAITING, TASK_RUNNING };

struct task {
    char comm[COMM_SIZE + 1];
    int32_t tid;
    uint32_t merged;
    enum task_state state;
    uint64_t since;
    uint64_t losses_before;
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

struct latency {
    bool as_perf;
    bool has_accounting;
    bool has_wakeups;
    /* How often events have been lost so far. A span of time with a loss in it is not measured. */
    uint64_t losses;
    uint64_t unseen_switches;
    ph_dictionary tids;
    PH_TABLE(struct task) tasks;
};

static struct task *task_of(struct latency *self, ph_host *host, int32_t tid, const char *comm)
{
    struct task *task = PH_ROW(host, &self->tasks, ph_dictionary_id(host, &self->tids, &tid, sizeof tid));
    task->tid = tid;
    if (comm)
        strncpy(task->comm, comm, COMM_SIZE);
    return task;
}

static void enter_state(const struct latency *self, struct task *task, enum task_state state, uint64_t time)
{
    task->state = state;
    task->since = time;
    task->losses_before = self->losses;
}

static bool has_been(const struct latency *self, const struct task *task, enum task_state state, uint64_t now)
{
    return task->state == state && now >= task->since && (task->losses_before == self->losses || self->as_perf);
}

static void add_wait(struct task *task, uint64_t wait)
{
    size_t column = 0;
    for (uint64_t limit = FIRST_COLUMN_LIMIT; column + 1 < HISTOGRAM_COLUMNS && wait >= limit; limit *= 10)
        column++;
    task->histogram[column]++;
    task->total_wait += wait;
    if (task->waits++ == 0 || wait > task->longest_wait) {
        task->longest_wait = wait;
        task->longest_wait_start = task->since;
    }
}

static void switch_out(struct latency *self, struct task *task, int64_t state, uint64_t now)
{
    if (has_been(self, task, TASK_RUNNING, now))
        task->switched_runtime += now - task->since;
    self->unseen_switches += task->state == TASK_SLEEPING || task->state == TASK_WAITING;
    /* perf 6.1 takes a preempted task for a sleeping one. */
    const bool runnable = self->as_perf ? state == 0 : (state & SLEEPING_STATES) == 0;
    enter_state(self, task, runnable ? TASK_WAITING : TASK_SLEEPING, now);
}

static void switch_in(struct latency *self, struct task *task, uint64_t now)
{
    /* perf counts a wait of 0 for a task that it has not seen before. */
    if (task->state == TASK_UNSEEN && self->as_perf)
        enter_state(self, task, TASK_WAITING, now);
    const bool waited = has_been(self, task, TASK_WAITING, now);
    if (waited)
        add_wait(task, now - task->since);
    task->switches += waited || !self->as_perf;
    enter_state(self, task, TASK_RUNNING, now);
}

PH_HANDLER(on_switch, struct latency *self, const ph_sample *sample, ph_host *host, const char *prev_comm,
           int32_t prev_pid, int64_t prev_state, const char *next_comm, int32_t next_pid)
{
    if (prev_pid != IDLE_TID)
        switch_out(self, task_of(self, host, prev_pid, prev_comm), prev_state, sample->time);
    if (next_pid != IDLE_TID)
        switch_in(self, task_of(self, host, next_pid, next_comm), sample->time);
    return PH_CONTINUE;
}

PH_HANDLER(on_wakeup, struct latency *self, const ph_sample *sample, ph_host *host, int32_t pid)
{
    struct task *task = task_of(self, host, pid, NULL);
    if (task->state == TASK_SLEEPING || task->state == TASK_UNSEEN)
        enter_state(self, task, TASK_WAITING, sample->time);
    self->has_wakeups = true;
    return PH_CONTINUE;
}

PH_HANDLER(on_runtime, struct latency *self, const ph_sample *sample, ph_host *host, const char *comm, int32_t pid,
           uint64_t runtime)
{
    struct task *task = task_of(self, host, pid, comm);
    if (task->state == TASK_UNSEEN)
        enter_state(self, task, self->as_perf ? TASK_WAITING : TASK_RUNNING, sample->time);
    task->accounted_runtime += runtime;
    self->has_accounting = true;
    return PH_CONTINUE;
}

static ph_status on_lost(struct latency *self, const ph_lost_record *record, ph_host *host)
{
    self->losses++;
    return PH_CONTINUE;
}

static ph_status configure(struct latency *self, ph_host *host)
{
    self->as_perf = ph_option_flag(host, "as-perf");
    host->request(host, PH_REQUEST_RECORD_ARGUMENT, "--all-cpus");
    PH_TRY(PH_ADD_HANDLER(host, "sched:sched_switch", on_switch));
    /* perf 6.1 records this event, but does not read it. */
    if (!self->as_perf)
        PH_TRY(PH_ADD_OPTIONAL_HANDLER(host, "sched:sched_waking", on_wakeup));
    PH_TRY(PH_ADD_OPTIONAL_HANDLER(host, "sched:sched_wakeup", on_wakeup));
    PH_TRY(PH_ADD_OPTIONAL_HANDLER(host, "sched:sched_wakeup_new", on_wakeup));
    return PH_ADD_OPTIONAL_HANDLER(host, "sched:sched_stat_runtime", on_runtime);
}

static void add_task(struct task *sum, const struct task *task)
{
    if (task->waits && (!sum->waits || task->longest_wait > sum->longest_wait)) {
        sum->longest_wait = task->longest_wait;
        sum->longest_wait_start = task->longest_wait_start;
    }
    sum->merged++;
    sum->accounted_runtime += task->accounted_runtime;
    sum->switched_runtime += task->switched_runtime;
    sum->switches += task->switches;
    sum->waits += task->waits;
    sum->total_wait += task->total_wait;
    for (size_t column = 0; column < HISTOGRAM_COLUMNS; column++)
        sum->histogram[column] += task->histogram[column];
}

static uint64_t mean_wait(const struct task *task)
{
    return task->waits ? task->total_wait / task->waits : 0;
}

static int longest_mean_first(const void *left, const void *right)
{
    const struct task *a = left;
    const struct task *b = right;
    if (mean_wait(a) != mean_wait(b))
        return mean_wait(a) > mean_wait(b) ? -1 : 1;
    return (a->tid > b->tid) - (a->tid < b->tid);
}

/* Turns the tasks into the rows of the table. */
static void gather_rows(struct latency *self, ph_host *host, bool by_comm)
{
    ph_dictionary comms = {0};
    struct task *tasks = self->tasks.rows;
    size_t count = 0;
    for (size_t at = 0; at < self->tasks.count; at++) {
        struct task task = tasks[at];
        if (task.tid == IDLE_TID || !(task.switches || task.accounted_runtime))
            continue;
        const size_t row = by_comm ? ph_dictionary_name_id(host, &comms, task.comm) : count;
        task.merged = 1;
        if (row == count)
            tasks[count++] = task;
        else
            add_task(&tasks[row], &task);
    }
    self->tasks.count = count;
    if (count)
        qsort(tasks, count, sizeof *tasks, longest_mean_first);
}

static void print_milliseconds(struct table *table, uint64_t nanoseconds)
{
    table_decimal(table, (nanoseconds + 500) / 1000, 3);
}

static void print_task(const struct latency *self, struct table *table, const struct task *task, bool by_comm)
{
    table_text(table, task->comm);
    table_signed(table, by_comm ? (int64_t)task->merged : task->tid);
    print_milliseconds(table, self->has_accounting ? task->accounted_runtime : task->switched_runtime);
    table_number(table, task->switches);
    if (task->waits) {
        print_milliseconds(table, mean_wait(task));
        print_milliseconds(table, task->longest_wait);
        table_decimal(table, task->longest_wait_start / 1000, 6);
    }
    for (int column = 0; !task->waits && column < 3; column++)
        table_blank(table);
    for (size_t column = 0; column < HISTOGRAM_COLUMNS; column++)
        table_number(table, task->histogram[column]);
}

static void note_gaps(const struct latency *self, ph_host *host)
{
    uint64_t switches = 0;
    for (size_t at = 0; at < self->tasks.count; at++)
        switches += self->tasks.rows[at].switches;
    note_losses(host, events_lost(host));
    if (!self->has_wakeups)
        ph_note_as(host, PH_NOTE_INCOMPLETE,
                   "the recording has no wake-ups, so only the waits after a preemption are measured.\n"
                   "Record with: perf sched record");
    /* A few go missing while perf starts its events one after another. */
    else if (!self->as_perf && self->unseen_switches > 10 + switches / 100)
        ph_note_as(host, PH_NOTE_INCOMPLETE,
                   "%" PRIu64 " switches onto a CPU are missing, so these figures are doubtful.\n"
                   "Record every CPU, as perf sched record does.",
                   self->unseen_switches);
}

static ph_status end(struct latency *self, ph_host *host)
{
    const bool by_comm = ph_option_is(host, "by", "comm");
    const struct table_column columns[] = {
        {"comm", TABLE_LEFT},        {by_comm ? "tasks" : "tid", TABLE_RIGHT},
        {"runtime_ms", TABLE_RIGHT}, {"switches", TABLE_RIGHT},
        {"mean_ms", TABLE_RIGHT},    {"max_ms", TABLE_RIGHT},
        {"max_start", TABLE_RIGHT},  {"<10us", TABLE_RIGHT},
        {"<100us", TABLE_RIGHT},     {"<1ms", TABLE_RIGHT},
        {"<10ms", TABLE_RIGHT},      {"<100ms", TABLE_RIGHT},
        {">=100ms", TABLE_RIGHT},
    };
    gather_rows(self, host, by_comm);
    struct table table;
    table_begin(&table, host, columns, sizeof columns / sizeof *columns);
    for (size_t at = 0; at < self->tasks.count; at++)
        print_task(self, &table, &self->tasks.rows[at], by_comm);
    table_end(&table);
    note_gaps(self, host);
    return PH_CONTINUE;
}

PH_PLUGIN(struct latency, .name = "sched-latency", .summary = "Each task's run time, switches and waits for a CPU",
          .description = "Record with: perf sched record",
          .options = PH_OPTIONS(
              PH_CHOICE("by", "task|comm", "A row for each task, or for each name", .default_value = "task"),
              PH_FLAG("as-perf", "Leave out the waits that perf 6.1 misses: after sched_waking or a preemption"),
              TABLE_FORMAT_OPTION),
          .needs = PH_FIELD_TIME, .configure = configure, .lost = on_lost, .end = end);
