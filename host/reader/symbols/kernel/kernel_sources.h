/* The lists of symbols that the kernel and its modules have in common. */
#ifndef PERFHOST_SYMBOLS_KERNEL_KERNEL_SOURCES_H
#define PERFHOST_SYMBOLS_KERNEL_KERNEL_SOURCES_H

#include "symbols/kernel/kallsyms_file.h"
#include "symbols/provider.h"

/* The list given with --kallsyms, or else the recording's own copy, or NULL. */
struct kallsyms_file *given_kallsyms(const struct surroundings *around);
/* The list that `perf record` put in the build-id cache, or NULL. */
struct kallsyms_file *cached_kallsyms(const struct surroundings *around, const struct build_id *kernel_id);
/* Whether the kernel with a build id, if there is one, is the one that is running. */
enum likeness likeness_to_running_kernel(const struct surroundings *around, const struct build_id *kernel_id);

#endif
