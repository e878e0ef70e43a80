/* The time in a trace, in ticks of the TSC, as its timing packets tell it. */
#ifndef PERFHOST_ITRACE_PT_CLOCK_H
#define PERFHOST_ITRACE_PT_CLOCK_H

#include "itrace/pt/setup.h"
#include "itrace/pt/stream.h"

/* Zero is a clock that knows nothing. */
struct clock {
    /* 0 until a TSC packet has come. */
    uint64_t now;
    uint64_t last_tsc;
    /* A time near the next TSC packet, which lacks the top byte. */
    uint64_t reference;

    /* MTC packets count from the time that a TMA packet ties to the crystal clock. */
    bool has_crystal;
    bool awaits_first_mtc;
    uint32_t last_mtc;
    uint64_t crystal_base;
    uint64_t crystal_count;

    /* CYC packets count from the last exact time. `measured_rate` is 0, or better than the ratio's. */
    bool after_cycles;
    uint64_t cycle_base;
    uint64_t cycle_count;
    double measured_rate;
    uint8_t ratio;
};

static inline bool is_timing_packet(const struct pt_packet *packet)
{
    return packet->type >= ppt_cbr && packet->type <= ppt_cyc;
}

/* Applies the CBR, TSC, TMA, MTC or CYC packet that was just read, and returns whether it told the time. The caller
 * clears `after_cycles` at every other packet. */
bool clock_apply(struct clock *clock, const struct setup *setup, const struct pt_packet *packet, struct stream *stream);

/* The trace starts afresh with the stream's current piece. */
void clock_restart(struct clock *clock, const struct stream *stream);

#endif
