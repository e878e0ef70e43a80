/* What a jitdump says of the code that a runtime made. */
#ifndef PERFHOST_SYMBOLS_JIT_JITDUMP_PROVIDER_H
#define PERFHOST_SYMBOLS_JIT_JITDUMP_PROVIDER_H

#include "symbols/jit/jit_details.h"
#include "symbols/provider.h"

/* The records of a MODULE_JITDUMP, with any that were written since the last call. */
const struct jit_records *jitdump_records(struct provider *provider);
/* Samples up to this time get their code from the records that have been read. */
void jitdump_pass(struct provider *provider, uint64_t time);
/* When a placement was made, by the recording's clock; 0 if the runtime's clock cannot be compared with that. */
uint64_t jitdump_time_of(const struct provider *provider, const struct jit_placement *placement);

/* These are false for a module of another kind, and where the runtime did not say. */
bool jitdump_line_at(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                     struct jit_line *line);
bool jitdump_unwind_data_at(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                            struct jit_unwind_data *data);

/* The rest take the provider of a MODULE_PERF_MAP, and consult the jitdumps of its process. */
bool jitdump_is_written(const struct provider *map);
/* Runtimes buffer their jitdump, so a live run meets code before its record, and leaves it in anonymous memory. */
bool jitdump_find_late(const struct provider *map, uint64_t address, struct symbol_match *match);
/* How many pieces of code they have placed by now. */
size_t jitdump_count_placements(const struct provider *map);
/* If there is a jitdump, complains that it did not name all the code. */
void jitdump_explain_misses(struct provider *map);

#endif
