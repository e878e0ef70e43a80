/* System calls that failed, by program, call and error.
 *
 *   perf record -e raw_syscalls:sys_exit COMMAND */
#include <perfhost/plugin.h>

PH_CALL_HANDLER(on_call, ph_aggregate *failures, const ph_call *call, ph_host *host)
{
    return PH_ADD(host, *failures, call->comm, call->key, call->result);
}

static ph_status configure(ph_aggregate *failures, ph_host *host)
{
    *failures = PH_AGGREGATE(host, "failures", PH_BY_COMM("comm"), PH_BY_SYSCALL("syscall"), PH_BY_ERRNO("error"),
                             PH_COUNT("count"));
    return PH_ADD_CALL_HANDLER(host, on_call, .syscalls = "*", .flags = PH_CALLS_FAILED_ONLY | PH_CALLS_RESULT_ONLY);
}

PH_PLUGIN(ph_aggregate, .name = "failed-syscalls", .summary = "System calls that failed", .flags = PH_PLUGIN_AGGREGATES,
          .configure = configure);
