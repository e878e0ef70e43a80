/* Who wakes whom, and who had woken the waker.
 *
 *   perf record -a -e sched:sched_waking sleep 10 */
#include <perfhost/plugin.h>

struct waker {
    bool is_known;
    ph_comm_id comm;
};

struct chains {
    /* Who last woke each thread. */
    ph_locals wakers;
    ph_aggregate table;
};

PH_HANDLER(on_waking, struct chains *self, const ph_sample *sample, ph_host *host, const char *comm, int32_t pid)
{
    const struct waker earlier = *PH_LOCAL(host, self->wakers, struct waker);
    /* From here on, locals and filters are about the task that is woken. */
    const ph_task woken = ph_locals_select_task(host, pid, comm);
    *PH_LOCAL(host, self->wakers, struct waker) = (struct waker){true, sample->comm};
    return PH_ADD(host, self->table, earlier.is_known ? earlier.comm : PH_NO_VALUE, sample->comm, woken.comm);
}

static ph_status configure(struct chains *self, ph_host *host)
{
    self->wakers = ph_locals_new(host, PH_PER_THREAD, 0, sizeof(struct waker));
    self->table = PH_AGGREGATE(host, "chains", PH_BY_COMM("earlier"), PH_BY_COMM("waker"), PH_BY_COMM("woken"),
                               PH_COUNT("count"));
    return PH_ADD_HANDLER(host, "sched:sched_waking", on_waking);
}

PH_PLUGIN(struct chains, .name = "wakeup-chains", .summary = "Who wakes whom", .flags = PH_PLUGIN_AGGREGATES,
          .configure = configure);
