/* How much each program gets from a read, as a histogram.
 *
 *   perf record -e syscalls:sys_exit_read COMMAND */
#include <perfhost/plugin.h>

PH_CALL_HANDLER(on_read, ph_aggregate *reads, const ph_call *call, ph_host *host)
{
    const bool succeeded = (call->flags & (PH_CALL_HAS_RESULT | PH_CALL_FAILED)) == PH_CALL_HAS_RESULT;
    return succeeded ? PH_ADD(host, *reads, call->comm, call->bytes_read) : PH_CONTINUE;
}

static ph_status configure(ph_aggregate *reads, ph_host *host)
{
    *reads = PH_AGGREGATE(host, "reads", PH_BY_COMM("comm"), PH_COUNT("count"), PH_SUM("bytes", .unit = PH_UNIT_BYTES),
                          PH_PERCENTILE(50, "median", .of = "bytes", .unit = PH_UNIT_BYTES),
                          PH_HISTOGRAM("sizes", .of = "bytes", .unit = PH_UNIT_BYTES));
    return PH_ADD_CALL_HANDLER(host, on_read, .syscalls = "read", .flags = PH_CALLS_RESULT_ONLY);
}

PH_PLUGIN(ph_aggregate, .name = "read-sizes", .summary = "The sizes of reads", .flags = PH_PLUGIN_AGGREGATES,
          .configure = configure);
