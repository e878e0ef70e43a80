/* Bytes read and written, by file or by the name of the thread. */
#include <perfhost/plugin.h>

struct io {
    bool by_file;
    ph_aggregate table;
};

static ph_status add(const struct io *self, ph_host *host, const ph_call *call, uint64_t key, uint64_t read,
                     uint64_t written)
{
    const uint64_t both =
        read == PH_NO_VALUE || written == PH_NO_VALUE ? PH_NO_VALUE : ph_saturating_add(read, written);
    return PH_ADD(host, self->table, key, read, written, call->duration, both);
}

/* A call that copies from one file to another counts for both. */
PH_CALL_HANDLER(on_transfer, struct io *self, const ph_call *call, ph_host *host)
{
    if (!self->by_file)
        return add(self, host, call, call->comm, call->bytes_read, call->bytes_written);
    if (call->file == call->target)
        return add(self, host, call, call->file->key, call->bytes_read, call->bytes_written);
    PH_TRY(add(self, host, call, call->file->key, call->bytes_read, 0));
    return add(self, host, call, call->target->key, 0, call->bytes_written);
}

static ph_status configure(struct io *self, ph_host *host)
{
    self->by_file = ph_option_is(host, "by", "file");
    self->table =
        PH_AGGREGATE(host, "io", self->by_file ? PH_BY_TEXT("file") : PH_BY_COMM("comm"),
                     PH_SUM("read", .unit = PH_UNIT_BYTES), PH_SUM("written", .unit = PH_UNIT_BYTES), PH_COUNT("calls"),
                     PH_SUM("total_ms", .unit = PH_UNIT_MILLISECONDS), PH_SUM("bytes", .flags = PH_COLUMN_HIDDEN));
    ph_aggregate_set_sort(host, self->table, "bytes,calls");
    ph_aggregate_set_top(host, self->table, 30);
    return PH_ADD_CALL_HANDLER(host, on_transfer, .syscalls = "%io", .flags = self->by_file ? PH_CALLS_FILES : 0);
}

PH_PLUGIN(
    struct io, .name = "io", .summary = "Bytes read and written, by file or by thread name",
    .description = "Record with: perf record -e 'raw_syscalls:*,syscalls:sys_enter_open*,syscalls:sys_enter_chdir'",
    .options = PH_OPTIONS(PH_CHOICE("by", "file|comm", "A row for each file, or for each thread name",
                                    .default_value = "file", .flags = PH_OPTION_SHAPES_STATE)),
    .flags = PH_PLUGIN_AGGREGATES, .state_version = 1, .configure = configure);
