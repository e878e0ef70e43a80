/* Working out the time from timing packets: see "Estimating TSC" in Intel's manual, volume 3. */
#include "itrace/pt/clock.h"

/* What a TSC packet can count. */
#define TSC_RANGE (1ULL << 56)

enum { TMA_BITS = 16, MTC_RANGE = 256, LONGEST_LOOKAHEAD = 1 << 20 };

/* A measured length of a cycle that is this much above the nominal one includes a halt. */
static const double SLOWEST_PLAUSIBLE = 1.25;

void clock_restart(struct clock *clock, const struct stream *stream)
{
    clock->now = 0;
    clock->has_crystal = false;
    clock->reference = stream->current->reference;
}

static uint64_t crystal_ticks(const struct setup *setup, uint64_t count)
{
    const uint64_t numerator = setup->crystal_numerator;
    const uint64_t denominator = setup->crystal_denominator;
    return count <= UINT32_MAX ? count * numerator / denominator
                               : (uint64_t)((__uint128_t)count * numerator / denominator);
}

/* The time that is nearest to `near` and has these low bytes. */
static uint64_t widen(uint64_t tsc, uint64_t near)
{
    const uint64_t ahead = (tsc - near) & (TSC_RANGE - 1);
    return ahead < TSC_RANGE / 2 || near < TSC_RANGE - ahead ? near + ahead : near + ahead - TSC_RANGE;
}

static uint64_t apply_tsc(struct clock *clock, uint64_t tsc)
{
    clock->has_crystal = false;
    clock->last_tsc = widen(tsc, clock->now ? clock->now : clock->reference);
    return MAX(clock->last_tsc, clock->now);
}

static void apply_tma(struct clock *clock, const struct setup *setup, const struct pt_packet_tma *tma)
{
    if (!setup->crystal_denominator)
        return;
    clock->has_crystal = clock->awaits_first_mtc = true;
    clock->last_mtc = (tma->ctc >> setup->mtc_shift) % MTC_RANGE;
    clock->crystal_base = clock->last_tsc - tma->fc - crystal_ticks(setup, tma->ctc % (1U << setup->mtc_shift));
    clock->crystal_count = 0;
}

static uint64_t apply_mtc(struct clock *clock, const struct setup *setup, uint32_t mtc)
{
    /* With a long period, a TMA packet lacks the high bits of an MTC packet. */
    const uint32_t range = clock->awaits_first_mtc ? MIN(1U << (TMA_BITS - setup->mtc_shift), MTC_RANGE) : MTC_RANGE;
    const uint64_t periods = (mtc - clock->last_mtc - 1) % range + 1;
    clock->awaits_first_mtc = false;
    clock->last_mtc = mtc;
    clock->crystal_count += periods << setup->mtc_shift;
    return clock->crystal_base + crystal_ticks(setup, clock->crystal_count);
}

static double nominal_rate(const struct setup *setup, uint8_t ratio)
{
    return (double)setup->nominal_ratio / ratio;
}

/* The trace from one exact time to the next. A time is exact when a CYC packet comes right before its packet. */
struct span {
    uint64_t ticks;
    uint64_t cycles;
    /* 0 if the span has no CBR packet. */
    uint8_t ratio;
};

/* False for a packet after which the cycles no longer add up to the time: counting stops, changes its pace, or gets a
 * new origin. */
static bool span_absorb(struct span *span, const struct pt_packet *packet)
{
    const enum pt_packet_type type = packet->type;
    const uint8_t ratio_before = span->ratio;
    span->cycles += type == ppt_cyc ? packet->payload.cyc.value : 0;
    span->ratio = type == ppt_cbr ? packet->payload.cbr.ratio : ratio_before;
    const bool stops = type == ppt_ovf || type == ppt_stop || type == ppt_tip_pgd;
    return !stops && type != ppt_tsc && type != ppt_tma && (!ratio_before || span->ratio == ratio_before);
}

/* The span from the packet that was just read to a later one of the same `kind`; empty if there is none. */
static struct span span_ahead(const struct clock *clock, const struct setup *setup, struct stream *stream,
                              enum pt_packet_type kind)
{
    struct clock scout = *clock;
    struct span span = {0};
    struct pt_packet packet;
    for (size_t distance = 0; distance < LONGEST_LOOKAHEAD && stream_peek(stream, &distance, &packet);) {
        const bool exact = scout.after_cycles;
        scout.after_cycles = packet.type == ppt_pad ? exact : packet.type == ppt_cyc;
        if (packet.type != kind) {
            if (!span_absorb(&span, &packet))
                break;
            continue;
        }
        const uint64_t reached = clock->now + span.ticks;
        const uint64_t time =
            kind == ppt_mtc ? apply_mtc(&scout, setup, packet.payload.mtc.ctc) : widen(packet.payload.tsc.tsc, reached);
        if (time < reached || (kind == ppt_tsc && !exact))
            break;
        span.ticks = time - clock->now;
        if (exact)
            return span;
    }
    return (struct span){0};
}

/* The ticks that a cycle lasts in a span; 0 if unknown. */
static double rate_in(struct span span, const struct clock *clock, const struct setup *setup)
{
    const uint8_t ratio = span.ratio ? span.ratio : clock->ratio;
    const double rate = span.cycles ? (double)span.ticks / (double)span.cycles : 0;
    return ratio && rate / nominal_rate(setup, ratio) > SLOWEST_PLAUSIBLE ? 0 : rate;
}

static bool apply_cyc(struct clock *clock, const struct setup *setup, uint64_t cycles)
{
    clock->cycle_count += cycles;
    if (!clock->cycle_base || (clock->measured_rate == 0 && !clock->ratio))
        return false;
    const double rate = clock->measured_rate == 0 ? nominal_rate(setup, clock->ratio) : clock->measured_rate;
    const double time = (double)clock->cycle_base + (double)clock->cycle_count * rate;
    if (time < (double)UINT64_MAX)
        clock->now = MAX(clock->now, (uint64_t)time);
    return true;
}

static void count_cycles_from(struct clock *clock, uint64_t time)
{
    clock->cycle_base = time;
    clock->cycle_count = 0;
}

bool clock_apply(struct clock *clock, const struct setup *setup, const struct pt_packet *packet, struct stream *stream)
{
    const bool after_cycles = clock->after_cycles;
    uint64_t time;
    clock->after_cycles = packet->type == ppt_cyc;
    switch (packet->type) {
    case ppt_cyc:
        return apply_cyc(clock, setup, packet->payload.cyc.value);
    case ppt_tma:
        apply_tma(clock, setup, &packet->payload.tma);
        return false;
    case ppt_cbr:
        if (clock->ratio != packet->payload.cbr.ratio)
            count_cycles_from(clock, clock->now);
        clock->ratio = packet->payload.cbr.ratio;
        return false;
    case ppt_tsc:
        time = apply_tsc(clock, packet->payload.tsc.tsc);
        break;
    default:
        if (!clock->has_crystal)
            return false;
        time = apply_mtc(clock, setup, packet->payload.mtc.ctc);
    }
    /* An estimate from cycles may have run ahead. */
    clock->now = MAX(clock->now, time);
    if (after_cycles) {
        count_cycles_from(clock, time);
        clock->measured_rate = rate_in(span_ahead(clock, setup, stream, packet->type), clock, setup);
    }
    return true;
}
