/* Sums periods by thread name and address: with an aggregate, or with the hash table that it must not be slower than.
 */
#include <perfhost/plugin.h>

enum { SLOT_BITS = 16, SLOTS = 1 << SLOT_BITS };

struct slot {
    uint64_t ip, comm, count, period;
};

struct grouping {
    bool by_hand;
    ph_aggregate table;
    uint32_t used;
    struct slot slots[SLOTS];
};

static ph_status configure(struct grouping *self, ph_host *host)
{
    self->by_hand = ph_option_flag(host, "by-hand");
    self->table =
        PH_AGGREGATE(host, "sums", PH_BY_COMM("comm"), PH_BY_ADDRESS("ip"), PH_COUNT("count"), PH_SUM("period"));
    return PH_CONTINUE;
}

static ph_status on_sample(struct grouping *self, const ph_sample *sample, ph_host *host)
{
    if (!self->by_hand)
        return PH_ADD(host, self->table, sample->comm, sample->ip, sample->period);
    uint64_t at = (sample->ip + sample->comm) * 0x9e3779b97f4a7c15ULL >> (64 - SLOT_BITS);
    while (self->slots[at].count && (self->slots[at].ip != sample->ip || self->slots[at].comm != sample->comm))
        at = (at + 1) % SLOTS;
    struct slot *slot = &self->slots[at];
    self->used += !slot->count;
    *slot = (struct slot){sample->ip, sample->comm, slot->count + 1, slot->period + sample->period};
    return self->used < SLOTS ? PH_CONTINUE : ph_fail(host, "the table is full.");
}

PH_PLUGIN(struct grouping, .name = "grouping", .summary = "Periods by thread name and address",
          .flags = PH_PLUGIN_AGGREGATES, .options = PH_OPTIONS(PH_FLAG("by-hand", "Use a hash table of its own")),
          .configure = configure, .sample = on_sample);
