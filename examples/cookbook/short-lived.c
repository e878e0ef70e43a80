/* Programs that started and ended during the recording, with how long they lived.
 *
 *   perf record -a -e sched:sched_process_exec,sched:sched_process_exit sleep 10 */
#include <perfhost/plugin.h>

struct short_lived {
    /* From an exec to the exit. The payload is the program's path. */
    ph_spans lives;
    ph_aggregate table;
};

static ph_status end_life(struct short_lived *self, const ph_sample *sample, ph_host *host)
{
    const ph_span *life = ph_span_end(host, self->lives, sample, 0);
    if (!life || life->status == PH_SPAN_NO_BEGINNING)
        return PH_CONTINUE;
    return PH_ADD(host, self->table, *(uint64_t *)life->payload, life->duration);
}

PH_HANDLER(on_exec, struct short_lived *self, const ph_sample *sample, ph_host *host, const char *filename)
{
    end_life(self, sample, host);
    const uint64_t program = ph_text_key(host, filename);
    PH_SPAN_BEGIN_WITH(host, self->lives, sample, 0, uint64_t, program);
    return PH_CONTINUE;
}

PH_HANDLER(on_leave, struct short_lived *self, const ph_sample *sample, ph_host *host)
{
    return end_life(self, sample, host);
}

/* Some kernels tell of the exit before its tracepoint. */
static ph_status on_unfinished(struct short_lived *self, const ph_span *life, ph_host *host)
{
    if (life->status != PH_SPAN_THREAD_EXITED)
        return PH_CONTINUE;
    return PH_ADD(host, self->table, *(uint64_t *)life->payload, life->duration);
}

static ph_status configure(struct short_lived *self, ph_host *host)
{
    self->lives = ph_spans_new(host, 0, sizeof(uint64_t));
    PH_ON_UNFINISHED(host, self->lives, on_unfinished);
    self->table = PH_AGGREGATE(host, "programs", PH_BY_TEXT("program"), PH_DURATIONS);
    PH_TRY(PH_ADD_HANDLER(host, "sched:sched_process_exec", on_exec));
    return PH_ADD_HANDLER(host, "sched:sched_process_exit", on_leave);
}

PH_PLUGIN(struct short_lived, .name = "short-lived", .summary = "Programs that started and ended",
          .flags = PH_PLUGIN_AGGREGATES, .configure = configure);
