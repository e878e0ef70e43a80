/* System calls that failed, by program, call and error.
 *
 *   perf record -e raw_syscalls:sys_exit COMMAND */
#include <perfhost/plugin.h>

PH_HANDLER(on_leave, ph_aggregate *failures, const ph_sample *sample, ph_host *host, int64_t id, int64_t ret)
{
    /* sigreturn leaves with the number -1, and with the result of the code that the signal interrupted. */
    if (id < 0 || !ph_is_errno(ret))
        return PH_CONTINUE;
    return PH_ADD(host, *failures, sample->comm, id, ret);
}

static ph_status configure(ph_aggregate *failures, ph_host *host)
{
    *failures = PH_AGGREGATE(host, "failures", PH_BY_COMM("comm"), PH_BY_SYSCALL("syscall"), PH_BY_ERRNO("error"),
                             PH_COUNT("count"));
    return PH_ADD_HANDLER(host, "raw_syscalls:sys_exit", on_leave);
}

PH_PLUGIN(ph_aggregate, .name = "failed-syscalls", .summary = "System calls that failed", .flags = PH_PLUGIN_AGGREGATES,
          .configure = configure);
