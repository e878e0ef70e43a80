/* The source of a plugin with a typed handler for each tracepoint of a recording, for `perfhost new --from`. */
#ifndef PERFHOST_SCAFFOLD_SKELETON_H
#define PERFHOST_SCAFFOLD_SKELETON_H

#include <stdbool.h>

#include "util/error.h"

/* `*source` and `*test` each get one whole file, in C or Rust, which the caller frees. `name` is the plugin's: letters,
 * digits, '-' and '_'. A recording without tracepoints gets a plugin that prints each sample. */
MUST_USE struct error *skeleton_sources(const char *recording_path, bool rust, const char *name, char **source,
                                        char **test);

#endif
