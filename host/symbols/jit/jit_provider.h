/* Names for code that a runtime made, from its perf map or its jitdump. */
#ifndef PERFHOST_SYMBOLS_JIT_JIT_PROVIDER_H
#define PERFHOST_SYMBOLS_JIT_JIT_PROVIDER_H

#include "symbols/jit/jit_records.h"
#include "symbols/provider.h"

/* The records of a MODULE_JITDUMP, with any that were written since the last call. */
const struct jit_records *jitdump_records(struct provider *provider);
/* Samples up to this time get their code from the records that have been read. */
void jitdump_pass(struct provider *provider, uint64_t time);
/* Whether their times can be compared with the recording's. */
bool jitdump_is_timed(struct provider *provider);

#endif
