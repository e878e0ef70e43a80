/* The branches that are taken most, between functions, and how many of them were mispredicted.
 *
 *   perf record -b COMMAND */
#include <perfhost/plugin.h>

static ph_symbol_id function_at(ph_host *host, const ph_sample *sample, uint64_t address)
{
    return host->frame_symbol(host, host->address_frame(host, sample, address));
}

static ph_status on_sample(ph_aggregate *branches, const ph_sample *sample, ph_host *host)
{
    for (uint32_t at = 0; at < sample->branch_count; at++) {
        const ph_branch *branch = &sample->branches[at];
        PH_ADD(host, *branches, branch->details & 1, function_at(host, sample, branch->from),
               function_at(host, sample, branch->to));
    }
    return PH_CONTINUE;
}

static ph_status configure(ph_aggregate *branches, ph_host *host)
{
    *branches =
        PH_AGGREGATE(host, "branches", PH_COUNT("count"), PH_SHARE("share", .of = "count", .unit = PH_UNIT_PERCENT),
                     PH_SUM("mispredicted"), PH_BY_SYMBOL("from"), PH_BY_SYMBOL("to"));
    ph_aggregate_set_top(host, *branches, 30);
    return PH_CONTINUE;
}

PH_PLUGIN(ph_aggregate, .name = "hot-branches", .summary = "The branches that are taken most",
          .flags = PH_PLUGIN_AGGREGATES | PH_PLUGIN_USES_SYMBOLS, .needs = PH_FIELD_BRANCH_STACK,
          .configure = configure, .sample = on_sample);
