/* Has workers look up the frames that nobody has asked about yet, as deeply as earlier frames were asked about. */
#include "stacks/frames_private.h"

/* A plugin that lets this many frames pass without a question is likely to ask later. Any other would only wait for the
 * workers. */
enum { PATIENCE = 64 };

static void hand_over(struct frames *frames, const struct module *module, struct prefetch_batch *batch)
{
    struct binary *binary = batch->count ? symbolizer_binary_at_hand(frames->symbolizer, module) : NULL;
    size_t count = 0;
    for (size_t at = 0; binary && at < batch->count; at++)
        count += symbolizer_link_address(frames->symbolizer, module, batch->addresses[at], &batch->addresses[count]);
    if (count)
        source_prefetch(binary, batch->addresses, count, frames->depth_asked);
    batch->handed_over += batch->count;
    batch->count = 0;
}

bool frames_prefetch_address(struct frames *frames, const struct module *module, uint64_t address)
{
    /* Only a module that has a frame may have its file sought, since a search can leave a gap. */
    if (module->kind != MODULE_FILE || !*ARRAY_REACH(&frames->module_has_frames, module->view.id))
        return false;
    struct prefetch_batch **known = ARRAY_REACH(&frames->batches, module->view.id);
    struct prefetch_batch *batch = *known = *known ?: ARENA_NEW(&frames->arena, struct prefetch_batch);
    batch->addresses[batch->count++] = address;
    if (batch->count == PREFETCH_BATCH || batch->count > batch->handed_over / 8)
        hand_over(frames, module, batch);
    return true;
}

static void prefetch_new_frames(struct frames *frames)
{
    while (frames->prefetched < frames->next_id) {
        const struct frame *frame = frames->by_id.items[frames->prefetched++];
        const bool is_known = frames->depth_asked == LOOK_UP_LINES     ? frame->source != NULL
                              : frames->depth_asked == LOOK_UP_INLINES ? frame->inlines != NULL
                                                                       : frame->symbol != NO_ID;
        if (!is_known)
            frames_prefetch_address(frames, module_of(frames, frame), lookup_address(frame));
    }
}

void frames_catch_up(struct frames *frames)
{
    if (frames->is_asked_at_end || frames->next_id - frames->count_at_lookup > PATIENCE)
        prefetch_new_frames(frames);
}

void frames_flush_prefetch(struct frames *frames)
{
    for (size_t id = 0; id < frames->batches.count; id++)
        if (frames->batches.items[id])
            hand_over(frames, frames->machine->modules.by_id.items[id], frames->batches.items[id]);
}

void frames_prefetch_all(struct frames *frames)
{
    prefetch_new_frames(frames);
    frames_flush_prefetch(frames);
}

void frames_deepen(struct frames *frames, enum lookup_depth depth)
{
    frames->prefetch = true;
    frames->depth_asked = depth;
    frames->prefetched = frames->count_at_lookup = 0;
    frames_catch_up(frames);
    frames_flush_prefetch(frames);
}

void frames_expect_lookups(struct frames *frames, enum lookup_depth depth)
{
    frames->is_asked_at_end = true;
    frames_note_lookup(frames, depth);
}
