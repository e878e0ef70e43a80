/* How long mappings live, by the stack that made them. Only a munmap at a mapping's start ends it.
 * Record with: perf record --call-graph dwarf -e 'syscalls:sys_*_mmap,syscalls:sys_enter_munmap' */
#include <perfhost/plugin.h>

struct mapping {
    uint64_t bytes;
    ph_stack_id stack;
};

struct lifetimes {
    ph_spans mappings;
    ph_aggregate table;
};

static ph_status add(struct lifetimes *self, const ph_span *span, ph_host *host)
{
    if (!span || span->status == PH_SPAN_NO_BEGINNING)
        return PH_CONTINUE;
    const struct mapping *mapping = span->payload;
    const uint64_t lifetime = span->status == PH_SPAN_PAIRED ? span->duration : PH_NO_VALUE;
    return PH_ADD(host, self->table, mapping->stack, mapping->bytes, lifetime);
}

PH_CALL_HANDLER(on_map, struct lifetimes *self, const ph_call *call, ph_host *host, uint64_t len)
{
    const struct mapping mapping = {len, call->stack};
    if (call->status == PH_CALL_RETURNED && !(call->flags & PH_CALL_FAILED))
        PH_SPAN_BEGIN_WITH(host, self->mappings, call->sample, call->result, struct mapping, mapping);
    return PH_CONTINUE;
}

PH_CALL_HANDLER(on_unmap, struct lifetimes *self, const ph_call *call, ph_host *host, uint64_t addr)
{
    if (!call->sample || call->flags & PH_CALL_FAILED)
        return PH_CONTINUE;
    return add(self, ph_span_end(host, self->mappings, call->sample, addr), host);
}

static ph_status configure(struct lifetimes *self, ph_host *host)
{
    self->mappings = ph_spans_new(host, PH_SPANS_PER_PROCESS, sizeof(struct mapping));
    PH_ON_UNFINISHED(host, self->mappings, add);
    self->table =
        PH_AGGREGATE(host, "mappings", PH_BY_STACK("stack"), PH_SUM("bytes", .unit = PH_UNIT_BYTES), PH_COUNT("mapped"),
                     PH_COUNT("unmapped", .of = "longest"), PH_MAXIMUM("longest", .unit = PH_UNIT_NANOSECONDS));
    PH_TRY(PH_ADD_CALL_HANDLER(host, on_map, .syscalls = "mmap", .flags = PH_CALLS_STACK));
    return PH_ADD_CALL_HANDLER(host, on_unmap, .syscalls = "munmap", .flags = PH_CALLS_END_OPTIONAL);
}

PH_PLUGIN(struct lifetimes, .name = "mmap-lifetimes", .summary = "How long mappings live, by stack",
          .flags = PH_PLUGIN_AGGREGATES, .configure = configure);
