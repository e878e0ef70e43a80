/* From a sample's registers and stack copy to its user call chain, for one recording. Each thread needs one of
 * its own. */
#ifndef PERFHOST_UNWIND_UNWINDER_H
#define PERFHOST_UNWIND_UNWINDER_H

#include "machine/space.h"
#include "symbols/symbolizer.h"
#include "unwind/ends.h"
#include "unwind/speculation.h"

/* A marker in a chain, beside the kernel's: no call precedes the next address. The thread was interrupted there, or it
 * is a signal's trampoline. */
#define CONTEXT_NO_RETURN ((uint64_t)-4000)

/* The most that `perf record --call-graph dwarf,N` takes. */
enum { LARGEST_STACK_COPY = 65528 };

/* The words that a chain of so many frames may take. */
#define UNWOUND_CHAIN_SIZE(frames) (2 * (frames))

struct unwinder;

struct unwinder *unwinder_new(struct symbolizer *symbolizer, const struct recording *recording);
/* It learns from `original`, which must outlive it, and may only speculate. Any thread may call this. */
struct unwinder *unwinder_for_worker(const struct unwinder *original);
void unwinder_free(struct unwinder *unwinder);

/* It holds for what is unwound from now on. NULL ends it. */
void unwinder_speculate(struct unwinder *unwinder, struct speculation *speculation);
/* Whether it has rules that come from the module's file. */
bool unwinder_knows_file(const struct unwinder *unwinder, const struct module *module);

/* Writes the user ip and then the return addresses to `chain`, at most `max_frames` of them, with their markers.
 * Returns the number of words, 0 when the sample cannot be unwound at all. `*end` gets the reason to stop. */
size_t unwind_sample(struct unwinder *unwinder, const struct space *space, const ph_sample *sample, uint64_t *chain,
                     size_t max_frames, uint32_t *end);

/* The caller of the function at the user address `ip`, while it is in arm64's link register alone, where a chain of
 * frame pointers misses it. Otherwise 0. */
uint64_t unwind_leaf_caller(struct unwinder *unwinder, const struct space *space, const ph_sample *sample, uint64_t ip);

/* Whether the unwind data shows that frame pointers lead past the caller of the code at `address` in the module. */
bool unwind_lacks_frame_pointer(struct unwinder *unwinder, const struct module *module, uint64_t address);

#endif
