/* Code that a runtime described in jitdump files, mapped into its process at the time when it was made. */
#ifndef PERFHOST_SYMBOLS_JIT_JITDUMP_H
#define PERFHOST_SYMBOLS_JIT_JITDUMP_H

#include "machine/machine.h"
#include "symbols/symbolizer.h"

struct jit_feed;

struct jit_feed *jit_feed_new(struct symbolizer *symbolizer, struct machine *machine);
void jit_feed_free(struct jit_feed *feed);

/* Gives back the code that machine_mmap said was covered, unless the process is a runtime that describes its own. */
void jit_settle_covered_code(struct symbolizer *symbolizer, struct machine *machine, const ph_mmap_record *record,
                             struct mapping covered);

/* A process mapped a MODULE_JITDUMP, which is how a runtime announces one. */
void jit_feed_add(struct jit_feed *feed, const struct module *module, int32_t pid);
/* Maps the code made up to `time`. Returns the time of the next piece, or UINT64_MAX. */
uint64_t jit_feed_advance(struct jit_feed *feed, uint64_t time);
/* Drops the jitdumps without a mark. */
void jit_feed_keep(struct jit_feed *feed, const bool *module_marks);

#endif
