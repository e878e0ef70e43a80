/* One-file plugins: compiling a .c or .rs file, and caching the result. */
#ifndef PERFHOST_PLUGIN_COMPILE_H
#define PERFHOST_PLUGIN_COMPILE_H

#include "util/error.h"

/* `*built` gets the path of the shared object, for the caller to free. */
MUST_USE struct error *compile_plugin(const char *source, char **built);

#endif
