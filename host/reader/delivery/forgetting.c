#include "delivery/forgetting.h"

#include "delivery/steps.h"
#include "machine/forgetting.h"
#include "stacks/forgetting.h"
#include "symbols/jit/jitdump.h"

/* A process has mappings, and a module may have a file with its symbols. */
enum { THREAD_WEIGHT = 2, MODULE_WEIGHT = 128 };

bool reader_can_forget(ph_recording_reader *reader)
{
    return !delivery_of(reader)->itrace && !filter_has_extra_stages(reader->session->filter);
}

size_t reader_weight(const ph_recording_reader *reader)
{
    const struct session *session = reader->session;
    const struct machine *machine = session->machine;
    return THREAD_WEIGHT * (machine->threads.count - machine->vacant_threads.count) + strings_in_use(&machine->comms) +
           MODULE_WEIGHT * (machine->modules.by_id.count - machine->modules.vacant.count) +
           stacks_entries(session->stacks) + symbolizer_entries(session->symbolizer);
}

static void list_suspended(const struct delivery *delivery, struct number_map *kept)
{
    const ph_sample *const samples[] = {delivery->suspended.current, delivery->suspended.origin};
    for (size_t at = 0; at < LENGTH_OF(samples); at++) {
        if (!samples[at])
            continue;
        number_map_set(kept, samples[at]->thread, 0);
        number_map_set(kept, samples[at]->comm, 0);
    }
    number_map_add_words(kept, &delivery->typed, sizeof delivery->typed);
}

static void forget_counters_of_ended_threads(struct delivery *delivery)
{
    struct latest_values all = delivery->last_values;
    AUTO_FREE int32_t *tids = delivery->counted_tids.items;
    delivery->last_values = (struct latest_values){0};
    memset(&delivery->counted_tids, 0, sizeof delivery->counted_tids);
    for (size_t at = 0; all.index.slots && at <= all.index.mask; at++) {
        const struct number_slot slot = all.index.slots[at];
        if (!slot.occupant || !machine_find_thread(delivery->reader.session->machine, tids[slot.occupant - 1]))
            continue;
        latest_values_exchange(&delivery->last_values, slot.key, all.values.items[slot.occupant - 1]);
        *ARRAY_PUSH(&delivery->counted_tids) = tids[slot.occupant - 1];
    }
    latest_values_free(&all);
}

void reader_forget(ph_recording_reader *reader, struct number_map *kept)
{
    struct delivery *delivery = delivery_of(reader);
    struct session *session = reader->session;
    struct modules *modules = &session->machine->modules;
    list_suspended(delivery, kept);
    filter_forget_ids(session->filter);
    losses_forget_ended_pauses(&reader->counts.losses);
    deferred_forget_threads(&delivery->deferred);
    machine_forget_threads(session->machine, kept);
    memset(delivery->recent_threads, 0, sizeof delivery->recent_threads);
    forget_counters_of_ended_threads(delivery);

    AUTO_FREE bool *module_marks = marks_of(kept, &modules->vacant, modules->by_id.count);
    machine_mark_modules(session->machine, module_marks);
    stacks_forget(session->stacks, kept, module_marks);
    if (delivery->jit_feed)
        jit_feed_keep(delivery->jit_feed, module_marks);
    symbolizer_keep(session->symbolizer, module_marks);
    modules_keep(modules, module_marks);
}

void reader_refresh_names(ph_recording_reader *reader)
{
    if (frames_refresh_names(reader->session->frames))
        filter_forget_ids(reader->session->filter);
}
