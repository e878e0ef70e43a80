/* The count, errors and times of each system call, from its entries and exits. */
#include <perfhost/plugin.h>

/* sigreturn leaves with this number, and with the result of the code that the signal interrupted. */
enum { NO_NUMBER = -1 };

/* The key of a row. */
struct call {
    int64_t number;
    uint64_t comm;
    int32_t pid;
};

struct caller {
    bool was_seen;
    uint64_t last_return;
};

struct syscalls {
    bool by_process;
    bool by_comm;
    ph_spans calls;
    ph_aggregate table;
    PH_TABLE(struct caller) callers;
};

static struct call call_of(const struct syscalls *self, const ph_sample *sample, ph_host *host, int64_t number)
{
    if (self->by_process)
        return (struct call){number, host->thread(host, host->thread(host, sample->thread)->process)->comm,
                             sample->pid};
    return (struct call){number, self->by_comm ? sample->comm : PH_NO_VALUE, 0};
}

static ph_status add(const struct syscalls *self, ph_host *host, struct call call, uint64_t count, uint64_t errors,
                     uint64_t duration)
{
    return PH_ADD(host, self->table, call.number, count, errors, duration, duration, call.comm, call.pid);
}

/* A call counts as it begins, since some never end. */
PH_HANDLER(on_enter, struct syscalls *self, const ph_sample *sample, ph_host *host, int64_t id)
{
    const struct call call = call_of(self, sample, host, id);
    PH_SPAN_BEGIN_WITH(host, self->calls, sample, 0, struct call, call);
    PH_ROW(host, &self->callers, sample->thread)->was_seen = true;
    return add(self, host, call, 1, PH_NO_VALUE, PH_NO_VALUE);
}

PH_HANDLER(on_leave, struct syscalls *self, const ph_sample *sample, ph_host *host, int64_t id, int64_t ret)
{
    const ph_span *span = ph_span_end(host, self->calls, sample, 0);
    struct caller *caller = PH_ROW(host, &self->callers, sample->thread);
    /* perf sometimes writes a stretch of its buffer twice. */
    const bool is_repeat = sample->time && sample->time == caller->last_return;
    caller->last_return = sample->time;
    if (!span || span->status == PH_SPAN_ACROSS_LOSS || (is_repeat && span->status == PH_SPAN_NO_BEGINNING))
        return PH_CONTINUE;
    const struct call *call = span->payload;
    if (span->status == PH_SPAN_PAIRED && (id == call->number || id == NO_NUMBER))
        return add(self, host, *call, 0, id != NO_NUMBER && ph_is_errno(ret), span->duration);

    /* seccomp refuses a call before its entry. A thread's first return is from a call that another made: its clone. */
    const bool is_call =
        id != NO_NUMBER && (ph_is_errno(ret) || (caller->was_seen && span->status == PH_SPAN_NO_BEGINNING));
    caller->was_seen = true;
    return is_call ? add(self, host, call_of(self, sample, host, id), 1, ph_is_errno(ret), PH_NO_VALUE) : PH_CONTINUE;
}

static ph_status configure(struct syscalls *self, ph_host *host)
{
    self->by_process = ph_option_is(host, "by", "process");
    self->by_comm = ph_option_is(host, "by", "comm");
    if (ph_option_text(host, "arch"))
        ph_set_architecture(host, ph_option_text(host, "arch"));
    self->calls = ph_spans_new(host, PH_SPANS_DROP_UNFINISHED, sizeof(struct call));
    self->table = PH_AGGREGATE(host, "calls", PH_BY_SYSCALL("syscall"), PH_SUM("count"), PH_SUM("errors"),
                               PH_SUM("total_ms", .unit = PH_UNIT_MILLISECONDS),
                               PH_MEAN("mean_us", .of = "total_ms", .unit = PH_UNIT_MICROSECONDS),
                               PH_PERCENTILE(99, "p99_us", .unit = PH_UNIT_MICROSECONDS),
                               PH_BY_COMM("comm", .flags = self->by_process || self->by_comm ? 0 : PH_COLUMN_HIDDEN),
                               PH_BY_INTEGER("pid", .flags = self->by_process ? 0 : PH_COLUMN_HIDDEN));
    ph_aggregate_set_sort(host, self->table, "pid,comm,count");
    PH_TRY(PH_ADD_HANDLER(host, "raw_syscalls:sys_enter", on_enter));
    return PH_ADD_OPTIONAL_HANDLER(host, "raw_syscalls:sys_exit", on_leave);
}

static struct call merge_row(const struct syscalls *self, ph_host *host, ph_reader *reader)
{
    struct call call = {(int64_t)ph_text_key(host, ph_read_string(reader))};
    const char *comm = ph_read_string(reader);
    call.comm = self->by_process || self->by_comm ? ph_text_key(host, comm) : PH_NO_VALUE;
    call.pid = (int32_t)ph_read_number(reader);
    const uint64_t count = ph_read_number(reader);
    const uint64_t errors = ph_read_number(reader);
    const uint64_t timed = ph_read_number(reader);
    const uint64_t total = ph_read_number(reader);
    PH_ADD(host, self->table, call.number, count, timed ? errors : PH_NO_VALUE, timed ? total : PH_NO_VALUE,
           PH_NO_VALUE, call.comm, call.pid);
    PH_ADD_TIMES(host, self->table, timed ? timed - 1 : 0, call.number, 0, 0, 0, PH_NO_VALUE, call.comm, call.pid);
    return call;
}

/* Version 1 of the state has the events that were lost, the rows, and the buckets of their percentiles. */
static ph_status merge(struct syscalls *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host)
{
    ph_reader reader = ph_reader_of(data, size);
    const uint64_t lost = ph_read_number(&reader);
    if (lost)
        ph_note_as(host, PH_NOTE_INCOMPLETE,
                   "%" PRIu64 " events were lost, so counts are too low, and some times are missing.\n"
                   "Record with a larger buffer: perf record -m SIZE, or in a live run --record-args '-m SIZE'.",
                   lost);
    PH_TABLE(struct call) rows = {0};
    for (uint64_t left = ph_read_number(&reader); left && !reader.failed; left--)
        *PH_APPEND(host, &rows) = merge_row(self, host, &reader);
    for (uint64_t left = ph_read_number(&reader); left && !reader.failed; left--) {
        const struct call call = *PH_ROW(host, &rows, ph_read_below(&reader, rows.count));
        const uint64_t count = ph_read_number(&reader);
        const uint64_t longest = ph_read_number(&reader);
        if (!reader.failed)
            PH_ADD_TIMES(host, self->table, count, call.number, 0, 0, PH_NO_VALUE, longest, call.comm, call.pid);
    }
    return ph_reader_finish(host, &reader);
}

PH_PLUGIN(struct syscalls, .name = "syscalls", .summary = "The count, errors and times of each system call",
          .description = "Record with: perf record -e raw_syscalls:sys_enter,raw_syscalls:sys_exit",
          .options = PH_OPTIONS(PH_CHOICE("by", "call|process|comm",
                                          "Split each call's row by process, or by thread name",
                                          .default_value = "call", .flags = PH_OPTION_SHAPES_STATE),
                                PH_CHOICE("arch", "x86_64|i386|arm64|arm",
                                          "Name the calls as this architecture does, whatever the recording says")),
          .flags = PH_PLUGIN_AGGREGATES, .state_version = 2, .configure = configure, .merge = merge);
