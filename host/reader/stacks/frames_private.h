/* The frame table, as frames.c and inlines.c share it. */
#ifndef PERFHOST_STACKS_FRAMES_PRIVATE_H
#define PERFHOST_STACKS_FRAMES_PRIVATE_H

#include "binary/dwarf/prefetch.h"
#include "stacks/frames.h"

struct frame {
    ph_frame view;
    /* NO_ID until asked for. */
    ph_symbol_id symbol;
    ph_frame_id inside_call;
    /* Which of the functions at its address it is, from the innermost. Only inlines.c makes others than 0. */
    uint32_t level;
    uint16_t inline_count;
    /* It had samples before their count was restarted, and since frames were last forgotten. */
    bool was_sampled;
    const ph_frame_id *inlines;
    const ph_source *source;
    uint64_t samples;
};

/* A module's new frames, until there are enough to hand to another thread. */
struct prefetch_batch {
    uint32_t count;
    /* The first frames go at once, and later ones in growing batches. */
    uint32_t handed_over;
    uint64_t addresses[PREFETCH_BATCH];
};

/* It holds the whole key, so that a lookup costs one cache line. */
struct frame_slot {
    uint64_t address;
    uint32_t module_and_flags;
    /* The frame's id plus one, so that zero is a free slot. */
    uint32_t occupant;
};

struct frames {
    struct machine *machine;
    struct symbolizer *symbolizer;
    bool demangle;
    bool prefetch;
    enum lookup_depth depth_asked;
    bool is_asked_at_end;
    /* Values of `next_id`: at the latest look-up, and up to which frames have been considered for the workers. */
    size_t count_at_lookup;
    size_t prefetched;
    /* Unless it is NULL, it is called before a look-up that must read debug data. */
    void (*before_reading)(void *context);
    void *reading_context;
    ARRAY(struct prefetch_batch *) batches;
    /* Frame 0 and symbol 0 stand at the ids of those that have been forgotten. */
    ARRAY(struct frame *) by_id;
    vacancies vacant;
    vacancies vacant_symbols;
    /* The id of the next new frame. It only grows, until frames are forgotten. */
    size_t next_id;
    struct frame_slot *slots;
    size_t slot_mask;
    size_t slots_used;
    ARRAY(ph_symbol *) symbols;
    struct hash_index symbol_index;
    /* By symbol. */
    ARRAY(enum folding) foldings;
    /* Frames are mostly named in the order of their addresses, so the next is likely to have it too. */
    ph_symbol_id latest_symbol;
    /* Its linkage name, where the symbolizer has it. */
    const char *latest_name;
    bool latest_is_alone;
    ARRAY(bool) module_has_frames;
    ARRAY(bool) module_was_searched;
    /* A perf map that has been searched may yet change. */
    bool names_may_change;
    /* Set once a look-up has shown that no other can find anything. */
    ARRAY(bool) module_lacks_source;
    /* From where the debug data holds an inlined function's name to its symbol. */
    struct number_map inlined_symbols;
    struct arena arena;
};

/* A frame that frames_intern does not find. */
struct frame *frames_add(struct frames *frames, ph_module_id module, uint64_t address, uint32_t flags);
/* The one that frames_intern gives for the same place as any other. */
struct frame *frames_plain_of(const struct frames *frames, const struct frame *frame);
/* Empties the slots of the frames without a mark. */
void frames_keep_slots(struct frames *frames, const bool *marks);
bool frames_have(const struct frames *frames, struct frame_key key);
/* Without a name, the symbol gets its linkage name, demangled. */
ph_symbol_id frames_intern_symbol(struct frames *frames, ph_module_id module, const struct symbol_match *match,
                                  uint16_t flags);

/* frame_prefetch.c: after a new frame, and after a deeper question than any before. */
void frames_catch_up(struct frames *frames);
void frames_deepen(struct frames *frames, enum lookup_depth depth);
/* Adds an address in a module to the next batch for the workers. False if it needs no look-up. */
bool frames_prefetch_address(struct frames *frames, const struct module *module, uint64_t address);
/* Gives them all the frames that have not been looked up, and all batches. */
void frames_prefetch_all(struct frames *frames);

static inline void frames_note_lookup(struct frames *frames, enum lookup_depth depth)
{
    if (UNLIKELY(depth > frames->depth_asked))
        frames_deepen(frames, depth);
    frames->count_at_lookup = frames->next_id;
}

static inline struct module *module_of(const struct frames *frames, const struct frame *frame)
{
    return frames->machine->modules.by_id.items[frame->view.module];
}

static inline uint64_t lookup_address(const struct frame *frame)
{
    return frame->view.address - (frame->view.flags & PH_FRAME_RETURN && frame->view.address);
}

#endif
