/* How much each program gets from a read, as a histogram.
 *
 *   perf record -e syscalls:sys_exit_read COMMAND */
#include <perfhost/plugin.h>

PH_HANDLER(on_read, ph_aggregate *reads, const ph_sample *sample, ph_host *host, int64_t ret)
{
    return ret < 0 ? PH_CONTINUE : PH_ADD(host, *reads, sample->comm, ret);
}

static ph_status configure(ph_aggregate *reads, ph_host *host)
{
    *reads = PH_AGGREGATE(host, "reads", PH_BY_COMM("comm"), PH_COUNT("count"), PH_SUM("bytes", .unit = PH_UNIT_BYTES),
                          PH_PERCENTILE(50, "median", .of = "bytes", .unit = PH_UNIT_BYTES),
                          PH_HISTOGRAM("sizes", .of = "bytes", .unit = PH_UNIT_BYTES));
    return PH_ADD_HANDLER(host, "syscalls:sys_exit_read", on_read);
}

PH_PLUGIN(ph_aggregate, .name = "read-sizes", .summary = "The sizes of reads", .flags = PH_PLUGIN_AGGREGATES,
          .configure = configure);
