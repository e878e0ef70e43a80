/* Instructions per cycle, by function. A busy function with a low figure is waiting, most often for memory.
 *
 *   perf record -e cycles,instructions COMMAND */
#include <perfhost/plugin.h>

static ph_status on_sample(ph_aggregate *functions, const ph_sample *sample, ph_host *host)
{
    return PH_ADD(host, *functions, ph_sample_symbol(host, sample));
}

static ph_status configure(ph_aggregate *functions, ph_host *host)
{
    *functions = PH_AGGREGATE(host, "functions", PH_EVENT_SUM("cycles"), PH_EVENT_SUM("instructions"),
                              PH_RATIO("ipc", .of = "instructions:cycles"), PH_BY_SYMBOL("function"));
    return PH_CONTINUE;
}

PH_PLUGIN(ph_aggregate, .name = "ipc", .summary = "Instructions per cycle, by function",
          .flags = PH_PLUGIN_AGGREGATES | PH_PLUGIN_USES_SYMBOLS, .configure = configure, .sample = on_sample);
