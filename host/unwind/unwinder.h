/* From a sample's registers and stack copy to its user call chain, for one recording. Use it from one thread. */
#ifndef PERFHOST_UNWIND_UNWINDER_H
#define PERFHOST_UNWIND_UNWINDER_H

#include "machine/space.h"
#include "symbols/symbolizer.h"

/* In a chain, it stands before an address at which the thread was interrupted, which is thus no return address. */
#define CONTEXT_INTERRUPTED ((uint64_t)-4000)

struct unwinder;

struct unwinder *unwinder_new(struct symbolizer *symbolizer, const struct recording *recording);
void unwinder_free(struct unwinder *unwinder);

/* Writes the user ip and then the return addresses to `chain`, at most `max_frames` of them and as many markers.
 * Returns the number of words, 0 when the sample cannot be unwound at all. `*end` gets a PH_END_ value. */
size_t unwind_sample(struct unwinder *unwinder, const struct space *space, const ph_sample *sample, uint64_t *chain,
                     size_t max_frames, uint32_t *end);

#endif
