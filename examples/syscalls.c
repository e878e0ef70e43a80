/* The count, errors and times of each system call, from its entries and exits. */
#include <perfhost/plugin.h>

struct syscalls {
    bool by_process;
    bool by_comm;
    ph_aggregate table;
};

/* A call counts if its entry was recorded, or if something other than the start of the recording took that away. */
PH_CALL_HANDLER(on_call, struct syscalls *self, const ph_call *call, ph_host *host)
{
    if ((call->flags & (PH_CALL_WAS_UNDER_WAY | PH_CALL_FAILED)) == PH_CALL_WAS_UNDER_WAY)
        return PH_CONTINUE;
    const bool has_ended = call->status == PH_CALL_RETURNED || call->flags & PH_CALL_HAS_RESULT;
    const uint64_t errors = has_ended ? (call->flags & PH_CALL_FAILED) != 0 : PH_NO_VALUE;
    const uint64_t comm = self->by_process ? host->thread(host, host->thread(host, call->thread)->process)->comm
                          : self->by_comm  ? call->comm
                                           : PH_NO_VALUE;
    return PH_ADD(host, self->table, call->key, 1, errors, call->duration, call->duration, comm,
                  self->by_process ? call->pid : 0);
}

static ph_status configure(struct syscalls *self, ph_host *host)
{
    self->by_process = ph_option_is(host, "by", "process");
    self->by_comm = ph_option_is(host, "by", "comm");
    if (ph_option_text(host, "arch"))
        ph_set_architecture(host, ph_option_text(host, "arch"));
    self->table = PH_AGGREGATE(host, "calls", PH_BY_SYSCALL("syscall"), PH_SUM("count"), PH_SUM("errors"),
                               PH_SUM("total_ms", .unit = PH_UNIT_MILLISECONDS),
                               PH_MEAN("mean_us", .of = "total_ms", .unit = PH_UNIT_MICROSECONDS),
                               PH_PERCENTILE(99, "p99_us", .unit = PH_UNIT_MICROSECONDS),
                               PH_BY_COMM("comm", .flags = self->by_process || self->by_comm ? 0 : PH_COLUMN_HIDDEN),
                               PH_BY_INTEGER("pid", .flags = self->by_process ? 0 : PH_COLUMN_HIDDEN));
    ph_aggregate_set_sort(host, self->table, "pid,comm,count");
    return PH_ADD_CALL_HANDLER(host, on_call, .syscalls = "*", .flags = PH_CALLS_END_OPTIONAL);
}

/* The key of a row in version 1 of the state. */
struct call {
    int64_t number;
    uint64_t comm;
    int32_t pid;
};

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
