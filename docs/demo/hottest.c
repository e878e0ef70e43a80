/* A whole plugin: the functions in which the samples were taken, most first. */
#include <perfhost/plugin.h>

struct hottest {
    ph_counts by_symbol;
};

static ph_status on_sample(struct hottest *self, const ph_sample *sample, ph_host *host)
{
    return ph_counts_add(host, &self->by_symbol, ph_sample_symbol(host, sample), 1);
}

static ph_status on_end(struct hottest *self, ph_host *host)
{
    PH_EACH_LARGEST_FIRST(host, row, &self->by_symbol)
        ph_printf(host, "%8" PRIu64 "  %s\n", row->count, ph_symbol_name(host, row->id));
    return PH_CONTINUE;
}

PH_PLUGIN(struct hottest, .name = "hottest", .summary = "Functions by samples", .sample = on_sample, .end = on_end);
