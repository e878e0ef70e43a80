#include "stacks/scout.h"

#include "record/sample.h"
#include "stacks/frames_private.h"

enum {
    MOST_BYTES = 4 << 20,
    /* A trip ends after so many records in a row without a new address. */
    MOST_FRUITLESS = 64,
    LONGEST_REST = 1024,
    SEEN_SLOTS = 1 << 12,
};

struct scout {
    struct frames *frames;
    struct window_feed feed;
    /* Parsing writes to a layout. */
    struct layouts layouts;
    struct read_values reads;

    /* The span being looked through, and its next record. */
    struct span span;
    uint64_t span_number;
    const record_header *next;
    /* A trip that finds nothing doubles the number of occasions that are let pass. */
    size_t rest;
    size_t rest_left;
    /* Hashes of the addresses that were handed over lately. */
    uint64_t seen[SEEN_SLOTS];
};

static bool lacks_source(const struct frames *frames, const struct module *module)
{
    return module->view.id < frames->module_lacks_source.count && frames->module_lacks_source.items[module->view.id];
}

static bool see_address(struct scout *scout, const struct space *space, uint64_t address, uint32_t flags)
{
    const struct mapping *mapping = space_find(space, address);
    if (!mapping || lacks_source(scout->frames, mapping->module))
        return false;
    const struct frame_key key = frame_key_of(mapping, PH_MODE_USER, address, flags);
    const uint64_t hash = hash_pair(key.address, key.module_and_flags);
    uint64_t *seen = &scout->seen[hash % SEEN_SLOTS];
    const bool is_new = *seen != hash && !frames_have(scout->frames, key);
    *seen = hash;
    return is_new && frames_prefetch_address(scout->frames, mapping->module, key.address - (flags != 0));
}

/* Returns whether it had a new address. */
static bool see_record(struct scout *scout, const record_header *record)
{
    struct layout *layout = record->type == RECORD_SAMPLE ? layouts_of_record(&scout->layouts, record) : NULL;
    if (!layout || !sample_parse(&scout->layouts, layout, record, &scout->reads))
        return false;
    const ph_sample *sample = &layout->sample;
    const struct thread *thread = machine_find_thread(scout->frames->machine, sample->pid);
    bool has_new = thread && see_address(scout, &thread->process->space, sample->ip, 0);
    for (uint32_t at = 1; thread && at < sample->callchain_count; at++)
        if (sample->callchain[at] < CONTEXT_LOWEST)
            has_new |= see_address(scout, &thread->process->space, sample->callchain[at],
                                   sample->callchain[at - 1] < CONTEXT_LOWEST ? PH_FRAME_RETURN : 0);
    return has_new;
}

static const record_header *take_record(struct scout *scout)
{
    if (scout->next >= scout->span.end) {
        if (!order_look_ahead(scout->feed.order, scout->feed.span, scout->span_number + 1, MOST_BYTES, &scout->span))
            return NULL;
        scout->span_number++;
        scout->next = scout->span.begin;
    }
    const record_header *record = scout->next;
    scout->next = record_after(record);
    return record;
}

static void make_trip(void *context)
{
    struct scout *scout = context;
    if (scout->rest_left) {
        scout->rest_left--;
        return;
    }
    const uint64_t now = order_span_number(scout->feed.order);
    if (scout->span_number < now || (scout->span_number == now && scout->next < *scout->feed.next)) {
        scout->span = *scout->feed.span;
        scout->span_number = now;
        scout->next = *scout->feed.next;
    }
    layouts_add_events(&scout->layouts, scout->frames->machine->recording, scout->layouts.all.count);
    bool was_fruitful = false;
    const record_header *record;
    for (size_t fruitless = 0;
         scout->feed.span->begin && fruitless < MOST_FRUITLESS && (record = take_record(scout));) {
        const bool has_new = see_record(scout, record);
        fruitless = has_new ? 0 : fruitless + 1;
        was_fruitful |= has_new;
    }
    frames_prefetch_all(scout->frames);
    scout->rest_left = scout->rest = was_fruitful ? 0 : MIN(2 * scout->rest + 1, LONGEST_REST);
}

struct scout *scout_new(struct frames *frames, struct background *background, struct window_feed feed)
{
    if (!background_spare_cpus(background))
        return NULL;
    struct scout *scout = NEW(struct scout);
    scout->frames = frames;
    scout->feed = feed;
    frames->before_reading = make_trip;
    frames->reading_context = scout;
    return scout;
}

void scout_free(struct scout *scout)
{
    if (!scout)
        return;
    scout->frames->before_reading = NULL;
    layouts_free(&scout->layouts);
    read_values_free(&scout->reads);
    free(scout);
}
