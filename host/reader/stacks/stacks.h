/* The stack table of one recording: from a sample to its stack, and from a stack to its frames. */
#ifndef PERFHOST_STACKS_STACKS_H
#define PERFHOST_STACKS_STACKS_H

#include "stacks/frames.h"

struct stack_options {
    /* The most frames in a stack. */
    uint32_t max_frames;
    bool inlines;
};

enum { KNOWN_VIEWS = PH_VIEW_NO_INLINES | PH_VIEW_PERF };

struct stacks;

struct stacks *stacks_new(struct machine *machine, struct symbolizer *symbolizer, struct frames *frames,
                          struct stack_options options);
void stacks_free(struct stacks *stacks);
/* For when the last sample has come: frees what only finding stacks needs. */
void stacks_end_searches(struct stacks *stacks);

/* A chain of frame pointers often ends in a word that is no address, and differs in each process. Whoever shows names
 * alone has them all taken as 0, so that they make no new frames and stacks. */
enum unmapped_addresses { UNMAPPED_KEPT, UNMAPPED_AS_ZERO };

ph_stack_id stacks_find(struct stacks *stacks, const ph_sample *sample, enum unmapped_addresses unmapped);
/* Call it once for each sample that a result has. */
void stacks_count_sample(struct stacks *stacks, ph_stack_id stack);

size_t stacks_count(const struct stacks *stacks);
/* The ids and the view must be valid. The frames last as long as the table. */
const ph_frame_id *stacks_frames(struct stacks *stacks, ph_stack_id id, uint32_t view, uint32_t *count);
/* The same frames, which are not kept: they last until the table is next used. */
const ph_frame_id *stacks_frames_briefly(struct stacks *stacks, ph_stack_id id, uint32_t view, uint32_t *count);
/* The run-time address of each of those frames. `id` is the stack that was found last, and its sample is current. */
const uint64_t *stacks_run_addresses(struct stacks *stacks, ph_stack_id id, uint32_t view);
/* A chain does not say which of its addresses were interrupted rather than called from. The names do: in the kernel it
 * is the one after an entry stub. This gives the frame to show for a plain one. */
ph_frame_id stacks_corrected_frame(struct stacks *stacks, ph_frame_id id, ph_frame_id callee);
bool stacks_is_entry_stub(struct stacks *stacks, ph_frame_id frame);

uint32_t stacks_end(const struct stacks *stacks, ph_stack_id stack);
uint64_t stacks_samples(const struct stacks *stacks, ph_stack_id stack);
/* The frames as they were found, which takes no symbols. */
const ph_frame_id *stacks_plain_frames(const struct stacks *stacks, ph_stack_id stack, uint32_t *count);

#endif
