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
/* As unwinder_for_worker. */
struct chain_finder chain_finder_for_worker(const struct chain_finder *original);
void chain_finder_free(struct chain_finder *finder);

/* `space` is that of the sample's process. The words are the sample's, or last until the finder is next used. */
struct chain chain_of_sample(struct chain_finder *finder, const struct space *space, const ph_sample *sample);
/* The same before the sample's turn, as a speculation. False if that gave up. */
bool chain_ahead(struct chain_finder *finder, const struct space *space, const ph_sample *sample, code_addresses *met,
                 struct chain *chain);
/* Whether a record has the same chain as a sample of either event, as the members of a group may. */
bool chains_are_alike(const struct chain_finder *finder, ph_event_id a, ph_event_id b);

#endif
