/* How long mappings live, by the stack that made them. Only a munmap at a mapping's start ends it.
 * Record with: perf record --call-graph dwarf -e 'syscalls:sys_*_mmap,syscalls:sys_enter_munmap' */
#include <perfhost/plugin.h>

struct lifetimes {
    ph_spans calls, mappings;
    ph_aggregate table;
};

static ph_status add(struct lifetimes *self, const ph_span *mapping, ph_host *host)
{
    if (!mapping || mapping->status == PH_SPAN_NO_BEGINNING)
        return PH_CONTINUE;
    const uint64_t lifetime = mapping->status == PH_SPAN_PAIRED ? mapping->duration : PH_NO_VALUE;
    return PH_ADD(host, self->table, mapping->stack, *(uint64_t *)mapping->payload, lifetime);
}

PH_HANDLER(on_enter, struct lifetimes *self, const ph_sample *sample, ph_host *host, uint64_t len)
{
    PH_SPAN_BEGIN_WITH(host, self->calls, sample, 0, uint64_t, len);
    return PH_CONTINUE;
}

PH_HANDLER(on_leave, struct lifetimes *self, const ph_sample *sample, ph_host *host, int64_t ret)
{
    const ph_span *call = ph_span_end(host, self->calls, sample, 0);
    if (call && !ph_is_errno(ret))
        PH_SPAN_BEGIN_WITH(host, self->mappings, sample, ret, uint64_t, *(uint64_t *)call->payload);
    return PH_CONTINUE;
}

PH_HANDLER(on_unmap, struct lifetimes *self, const ph_sample *sample, ph_host *host, uint64_t addr)
{
    return add(self, ph_span_end(host, self->mappings, sample, addr), host);
}

static ph_status finish(struct lifetimes *self, ph_host *host)
{
    PH_EACH_UNFINISHED(host, mapping, self->mappings)
        add(self, mapping, host);
    return PH_CONTINUE;
}

static ph_status configure(struct lifetimes *self, ph_host *host)
{
    self->calls = ph_spans_new(host, PH_SPANS_DROP_UNFINISHED, sizeof(uint64_t));
    self->mappings = ph_spans_new(host, PH_SPANS_PER_PROCESS | PH_SPANS_STACK, sizeof(uint64_t));
    self->table =
        PH_AGGREGATE(host, "mappings", PH_BY_STACK("stack"), PH_SUM("bytes", .unit = PH_UNIT_BYTES), PH_COUNT("mapped"),
                     PH_COUNT("unmapped", .of = "longest"), PH_MAXIMUM("longest", .unit = PH_UNIT_NANOSECONDS));
    PH_TRY(PH_ADD_HANDLER(host, "syscalls:sys_enter_mmap", on_enter));
    PH_TRY(PH_ADD_HANDLER(host, "syscalls:sys_exit_mmap", on_leave));
    return PH_ADD_HANDLER(host, "syscalls:sys_enter_munmap", on_unmap);
}

PH_PLUGIN(struct lifetimes, .name = "mmap-lifetimes", .summary = "How long mappings live, by stack",
          .flags = PH_PLUGIN_AGGREGATES, .configure = configure, .finish = finish);
