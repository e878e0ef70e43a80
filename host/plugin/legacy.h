/* The adapter that runs a new_script plugin (ABI 0) as one of today's. */
#ifndef PERFHOST_PLUGIN_LEGACY_H
#define PERFHOST_PLUGIN_LEGACY_H

#include "plugin/loader.h"

#define LEGACY_ENTRY_NAME "initialize_new_script"

/* Completes a plugin that has its path, its handle and the head of its descriptor. */
void legacy_adapt(struct loaded_plugin *plugin);

#endif
