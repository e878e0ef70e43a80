/* The source of a plugin with a typed handler for each tracepoint of a recording, for `perfhost new --from`. */
#ifndef PERFHOST_SCAFFOLD_SKELETON_H
#define PERFHOST_SCAFFOLD_SKELETON_H

#include "util/error.h"

enum skeleton_language { SKELETON_C, SKELETON_RUST };

/* `*source` gets one whole file (NAME.c, or src/lib.rs), which the caller frees. `name` is the plugin's: letters,
 * digits, '-' and '_'. A recording without tracepoints gets a plugin that prints each sample. */
MUST_USE struct error *skeleton_source(const char *recording_path, enum skeleton_language language, const char *name,
                                       char **source);

#endif
