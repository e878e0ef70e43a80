/* The frame and symbol tables of one recording. A frame's symbol, inlines and line are found when first asked for. */
#ifndef PERFHOST_STACKS_FRAMES_H
#define PERFHOST_STACKS_FRAMES_H

#include "machine/machine.h"
#include "symbols/symbolizer.h"

struct frames;

struct frames *frames_new(struct machine *machine, struct symbolizer *symbolizer, bool demangle);
void frames_free(struct frames *frames);
/* From now on, a module's symbols start loading as soon as it has a frame. The first look-up does this too. */
void frames_enable_prefetch(struct frames *frames);

/* Says that most frames will be looked up that deeply, so that workers start at the first. Otherwise they start once
 * the look-ups have shown that. */
void frames_expect_lookups(struct frames *frames, enum lookup_depth depth);
/* Gives the workers the frames that were kept back to fill a batch. */
void frames_flush_prefetch(struct frames *frames);

/* The most that has been looked up for any frame. */
enum lookup_depth frames_depth_asked(const struct frames *frames);

/* `flags` are PH_FRAME_RETURN and PH_FRAME_UNWOUND. */
ph_frame_id frames_intern(struct frames *frames, const struct module *module, uint64_t address, uint32_t flags);

enum { FRAME_FLAG_BITS = 4 };

struct frame_key {
    uint64_t address;
    uint32_t module_and_flags;
};

static inline struct frame_key frame_key_in(const struct module *module, uint64_t address, uint32_t flags)
{
    flags |= module->view.flags & PH_MODULE_KERNEL ? PH_FRAME_KERNEL : 0;
    return (struct frame_key){address, module->view.id << FRAME_FLAG_BITS | flags};
}

/* The key of a run-time address in `mapping`, which is NULL when nothing is mapped there. */
static inline struct frame_key frame_key_of(const struct mapping *mapping, unsigned mode, uint64_t address,
                                            uint32_t flags)
{
    if (mapping)
        return frame_key_in(mapping->module, address + mapping->bias, flags);
    return (struct frame_key){address,
                              PH_UNKNOWN << FRAME_FLAG_BITS | flags | (mode == PH_MODE_KERNEL ? PH_FRAME_KERNEL : 0)};
}

void frames_of_keys(struct frames *frames, const struct frame_key *keys, size_t count, ph_frame_id *ids);
/* The frame of a run-time address, as machine_find_mapping finds it. */
ph_frame_id frames_resolve(struct frames *frames, const struct thread *thread, unsigned mode, uint64_t address,
                           uint32_t flags);

size_t frames_count(const struct frames *frames);
/* The frames that are made from now on get this id and higher ones. */
ph_frame_id frames_next_id(const struct frames *frames);
size_t frames_symbol_count(const struct frames *frames);

/* The ids must be valid. What these return lasts as long as the table. */
const ph_frame *frames_get(const struct frames *frames, ph_frame_id frame);
/* Starts fetching a frame that is needed soon, and the way to one that will be named as `soon` later. */
void frames_prefetch(const struct frames *frames, ph_frame_id soon, ph_frame_id later);
const ph_symbol *frames_get_symbol(const struct frames *frames, ph_symbol_id symbol);
ph_symbol_id frames_symbol_of(struct frames *frames, ph_frame_id id);
/* The same, but an inlined function has the start and length of the one that holds it, so that it has offsets. */
ph_symbol_id frames_placed_symbol_of(struct frames *frames, ph_frame_id id);
const ph_frame_id *frames_inlines_of(struct frames *frames, ph_frame_id id, uint32_t *count);
const ph_source *frames_source_of(struct frames *frames, ph_frame_id id);
uint64_t frames_link_address_of(struct frames *frames, ph_frame_id id);
/* A frame like this one at `address`, which is then looked up as it is. */
ph_frame_id frames_as_no_return(struct frames *frames, ph_frame_id id, uint64_t address);
/* For a return address, the frame one byte back, unless that has another name. */
ph_frame_id frames_inside_call(struct frames *frames, ph_frame_id id);

/* Counts a sample that was taken in the frame. */
void frames_count_sample(struct frames *frames, ph_frame_id frame);
uint64_t frames_samples(const struct frames *frames, ph_frame_id frame);
void frames_restart_counts(struct frames *frames);

/* Whether a symbol has been looked up in a module. */
bool frames_module_was_searched(const struct frames *frames, ph_module_id module);

#endif
