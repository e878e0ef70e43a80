/* Finding a plugin by its name. */
#ifndef PERFHOST_LOAD_SEARCH_PATH_H
#define PERFHOST_LOAD_SEARCH_PATH_H

#include "util/error.h"
#include "util/memory.h"

/* The folders searched for NAME.so, in order: those of PERFHOST_PLUGIN_PATH, then the bundled one. The caller frees
 * the array, which ends with NULL, and its strings. */
char **plugin_folders(void);

/* `*path`, NULL at first, gets the file, for the caller to free: a shared object, or else a recipe's source.
 * `*bundled` tells whether it came with the program, and so deserves the same trust. */
MUST_USE struct error *find_plugin(const char *name, char **path, bool *bundled);

#endif
