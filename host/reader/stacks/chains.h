/* From a sample to its chain of run-time addresses, whichever way it was recorded. */
#ifndef PERFHOST_STACKS_CHAINS_H
#define PERFHOST_STACKS_CHAINS_H

#include "input/recording.h"
#include "unwind/unwinder.h"

/* Markers of our own: the rest of the chain was unwound, or only the next address was. */
#define CONTEXT_UNWOUND ((uint64_t)-4010)
#define CONTEXT_NEXT_UNWOUND ((uint64_t)-4011)

/* Small enough to be passed in registers. */
struct chain {
    const uint64_t *words;
    uint32_t count;
    uint32_t end;
};

/* Each thread needs one of its own. */
struct chain_finder {
    const struct recording *recording;
    struct unwinder *unwinder;
    uint32_t max_frames;
    ARRAY(uint64_t) room;
};

struct chain_finder chain_finder_new(struct symbolizer *symbolizer, const struct recording *recording,
                                     uint32_t max_frames);
void chain_finder_free(struct chain_finder *finder);

/* `space` is that of the sample's process. The words are the sample's, or last until the finder is next used. */
struct chain chain_of_sample(struct chain_finder *finder, const struct space *space, const ph_sample *sample);

#endif
