/* The adapter that runs a new_script plugin (ABI 0) as one of today's. */
#ifndef PERFHOST_PLUGIN_LEGACY_H
#define PERFHOST_PLUGIN_LEGACY_H

#include "load/loader.h"

/* As plugin_load, and a new_script plugin gets the adapter as its `script`. */
MUST_USE struct error *plugin_load_adapted(const char *wanted, bool force, struct loaded_plugin **plugin);

#endif
