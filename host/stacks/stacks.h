/* The stack table of one recording: from a sample to its stack, and from a stack to its frames. */
#ifndef PERFHOST_STACKS_STACKS_H
#define PERFHOST_STACKS_STACKS_H

#include "stacks/frames.h"

struct stack_options {
    /* The most frames in a stack. */
    uint32_t max_frames;
    bool inlines;
};

struct stacks;

struct stacks *stacks_new(struct machine *machine, struct symbolizer *symbolizer, struct frames *frames,
                          struct stack_options options);
void stacks_free(struct stacks *stacks);

/* It counts the sample, so call it once for each. */
ph_stack_id stacks_of_sample(struct stacks *stacks, const ph_sample *sample);

size_t stacks_count(const struct stacks *stacks);
/* The ids must be valid. The frames last as long as the table. */
const ph_frame_id *stacks_frames(struct stacks *stacks, ph_stack_id id, uint32_t view, uint32_t *count);
uint32_t stacks_end(const struct stacks *stacks, ph_stack_id stack);
uint64_t stacks_samples(const struct stacks *stacks, ph_stack_id stack);
/* The frames as they were found, which takes no symbols. */
const ph_frame_id *stacks_plain_frames(const struct stacks *stacks, ph_stack_id stack, uint32_t *count);

#endif
