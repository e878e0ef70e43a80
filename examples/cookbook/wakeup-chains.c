/* Who wakes whom, and who had woken the waker.
 *
 *   perf record -a -e sched:sched_waking sleep 10 */
#include <perfhost/plugin.h>

struct chains {
    /* From a task's wake-up to its next. The payload is the name of its waker. */
    ph_spans awake;
    ph_aggregate table;
};

PH_HANDLER(on_waking, struct chains *self, const ph_sample *sample, ph_host *host, const char *comm, int32_t pid)
{
    const ph_span *waker = ph_span_find(host, self->awake, sample, 0);
    const uint64_t earlier = waker ? *(ph_comm_id *)waker->payload : PH_NO_VALUE;
    /* From here on, spans and filters are about the task that is woken. */
    const ph_task woken = ph_select_task(host, self->awake, pid, comm);
    PH_SPAN_BEGIN_WITH(host, self->awake, sample, 0, ph_comm_id, sample->comm);
    return PH_ADD(host, self->table, earlier, sample->comm, woken.comm);
}

static ph_status configure(struct chains *self, ph_host *host)
{
    self->awake = ph_spans_new(host, PH_SPANS_DROP_UNFINISHED, sizeof(ph_comm_id));
    self->table = PH_AGGREGATE(host, "chains", PH_BY_COMM("earlier"), PH_BY_COMM("waker"), PH_BY_COMM("woken"),
                               PH_COUNT("count"));
    return PH_ADD_HANDLER(host, "sched:sched_waking", on_waking);
}

PH_PLUGIN(struct chains, .name = "wakeup-chains", .summary = "Who wakes whom", .flags = PH_PLUGIN_AGGREGATES,
          .configure = configure);
