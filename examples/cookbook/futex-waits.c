/* Time spent waiting on futexes, by stack. With -o waits.html it is a flame graph.
 *
 *   perf record -g -e syscalls:sys_enter_futex,syscalls:sys_exit_futex COMMAND */
#include <linux/futex.h>
#include <perfhost/plugin.h>

/* A thread that never got its lock has waited the longest, so a call counts until whatever ended it. */
PH_CALL_HANDLER(on_futex, ph_measure *time, const ph_call *call, ph_host *host, int32_t op)
{
    const int command = op & FUTEX_CMD_MASK;
    const bool waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI;
    return waits && call->end > call->begin ? ph_profile_add_to_call(host, *time, call, call->end - call->begin)
                                            : PH_CONTINUE;
}

static ph_status configure(ph_measure *time, ph_host *host)
{
    *time = ph_measure_new(host, "futex wait", PH_UNIT_NANOSECONDS);
    return PH_ADD_CALL_HANDLER(host, on_futex, .syscalls = "futex", .flags = PH_CALLS_STACK);
}

PH_PLUGIN(ph_measure, .name = "futex-waits", .summary = "Time spent waiting on futexes, by stack",
          .flags = PH_PLUGIN_PROFILES, .configure = configure);
