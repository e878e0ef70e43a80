/* Time spent waiting on futexes, by stack. With -o waits.html it is a flame graph.
 *
 *   perf record -g -e syscalls:sys_enter_futex,syscalls:sys_exit_futex COMMAND */
#include <linux/futex.h>
#include <perfhost/plugin.h>

struct futex_waits {
    ph_spans waits;
    ph_measure time;
};

PH_HANDLER(on_enter, struct futex_waits *self, const ph_sample *sample, ph_host *host, int32_t op)
{
    const int command = op & FUTEX_CMD_MASK;
    if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI)
        ph_span_begin(host, self->waits, sample, 0);
    return PH_CONTINUE;
}

PH_HANDLER(on_leave, struct futex_waits *self, const ph_sample *sample, ph_host *host)
{
    return ph_profile_add_span(host, self->time, ph_span_end(host, self->waits, sample, 0));
}

/* A thread that never got its lock has waited the longest. */
static ph_status finish(struct futex_waits *self, ph_host *host)
{
    PH_EACH_UNFINISHED(host, wait, self->waits)
        ph_profile_add_span(host, self->time, wait);
    return PH_CONTINUE;
}

static ph_status configure(struct futex_waits *self, ph_host *host)
{
    self->waits = ph_spans_new(host, PH_SPANS_STACK, 0);
    self->time = ph_measure_new(host, "futex wait", PH_UNIT_NANOSECONDS);
    PH_TRY(PH_ADD_HANDLER(host, "syscalls:sys_enter_futex", on_enter));
    return PH_ADD_HANDLER(host, "syscalls:sys_exit_futex", on_leave);
}

PH_PLUGIN(struct futex_waits, .name = "futex-waits", .summary = "Time spent waiting on futexes, by stack",
          .flags = PH_PLUGIN_PROFILES, .configure = configure, .finish = finish);
