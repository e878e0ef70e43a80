/* How a trace was recorded: what its AUXTRACE_INFO record and its event say. */
#ifndef PERFHOST_ITRACE_PT_SETUP_H
#define PERFHOST_ITRACE_PT_SETUP_H

#include "input/recording.h"
#include "itrace/options.h"

#define KERNEL_START (1ULL << 63)

/* What tells which thread is on a CPU. The values are those of the record. */
enum switch_source { SWITCHES_NONE, SWITCHES_TRACEPOINT, SWITCHES_OF_TASK, SWITCHES_OF_CPU };

/* A range of an address filter: offsets in a file, or kernel addresses. */
struct filter_range {
    /* NULL for the kernel. */
    const char *file;
    uint64_t start;
    uint64_t size;
    bool stops;
};

struct setup {
    struct itrace_options options;
    /* Of the event that traced. */
    struct attr attr;

    /* From ticks of the TSC to the recording's clock. */
    uint64_t time_zero;
    uint32_t time_multiplier;
    uint8_t time_shift;
    /* The TSC runs at numerator / denominator times the crystal clock. The denominator is 0 when unknown. */
    uint32_t crystal_numerator;
    uint32_t crystal_denominator;
    /* Which bits of the crystal clock an MTC packet has. */
    uint8_t mtc_shift;
    /* The core-to-bus ratio at which the core runs as fast as the TSC. */
    uint32_t nominal_ratio;

    enum switch_source switches;
    bool per_cpu;
    bool timeless;
    /* Pieces are snapshots of a ring, so they may overlap or leave holes. */
    bool snapshots;
    /* Pieces come inside samples. */
    bool sampled;
    bool traces_branches;
    bool traces_power;
    bool compresses_returns;
    /* The period of instruction samples. One of them is set when there are such samples. */
    uint64_t period_instructions;
    uint64_t period_ticks;

    ARRAY(struct filter_range) filters;
    char *filter_text;
};

/* Fills in all but `options`, which must be set. On failure it returns the reason, and otherwise NULL. */
const char *setup_read(struct setup *setup, const record_header *info, const struct recording *recording);
void setup_free(struct setup *setup);

/* Whether the address filters keep an address out of the trace. */
bool setup_filters_out(const struct setup *setup, const char *file, uint64_t address);

static inline uint64_t ticks_of_duration(const struct setup *setup, uint64_t nanoseconds)
{
    return (uint64_t)(((__uint128_t)nanoseconds << setup->time_shift) / setup->time_multiplier);
}

static inline uint64_t ticks_of_time(const struct setup *setup, uint64_t time)
{
    return ticks_of_duration(setup, time - setup->time_zero);
}

static inline uint64_t time_of_ticks(const struct setup *setup, uint64_t ticks)
{
    return setup->time_zero + (uint64_t)((__uint128_t)ticks * setup->time_multiplier >> setup->time_shift);
}

#endif
