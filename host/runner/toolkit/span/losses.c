#include "toolkit/span/losses.h"

#include <perfhost/abi/aggregates.h>

void losses_see(struct seen_losses *losses, const ph_lost_record *record, const ph_recording *recording)
{
    const ph_sample *origin = record->origin;
    const bool is_of_samples = record->flags & PH_LOST_SAMPLES;
    /* A filter drops samples on purpose, and perf ends a recording with totals that repeat the earlier reports. */
    if (is_of_samples && (recording->lost_samples == losses->lost_samples ||
                          (!origin->time && recording->lost_samples <= recording->lost_records)))
        return;
    losses->lost_samples = recording->lost_samples;
    const struct loss loss = {++losses->count, origin->time ?: UINT64_MAX};
    if (is_of_samples && origin->time)
        ARRAY_REACH(&losses->of_event, origin->event)->latest = loss;
    else if (is_of_samples || !(origin->fields & PH_FIELD_CPU))
        losses->unplaced = loss;
    else
        losses->on_any_cpu = losses->on_cpu[(uint32_t)origin->cpu % DISTINCT_CPUS] = loss;
}

void seen_losses_free(struct seen_losses *losses)
{
    free(losses->of_event.items);
    free(losses->cpus_of_task.items);
}

static bool is_since(struct loss loss, uint64_t earlier, uint64_t begin)
{
    return loss.number > earlier && (loss.time > begin || begin == PH_NO_VALUE);
}

bool losses_touch(const struct seen_losses *losses, uint64_t earlier, uint64_t begin, uint32_t task)
{
    for (size_t event = 0; event < losses->of_event.count; event++)
        if (losses->of_event.items[event].is_paired && is_since(losses->of_event.items[event].latest, earlier, begin))
            return true;
    if (is_since(losses->unplaced, earlier, begin))
        return true;
    if (task >= losses->cpus_of_task.count)
        return is_since(losses->on_any_cpu, earlier, begin);
    const struct cpu_set *cpus = &losses->cpus_of_task.items[task];
    for (uint32_t word = 0; word < LENGTH_OF(cpus->words); word++)
        for (uint64_t left = cpus->words[word]; left; left &= left - 1)
            if (is_since(losses->on_cpu[word * 64 + (uint32_t)__builtin_ctzll(left)], earlier, begin))
                return true;
    return false;
}
