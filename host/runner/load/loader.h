/* Loading a plugin, once its file has been validated. */
#ifndef PERFHOST_LOAD_LOADER_H
#define PERFHOST_LOAD_LOADER_H

#include <perfhost/abi.h>

#include "util/error.h"
#include "util/memory.h"

struct loaded_plugin {
    char *path;
    void *handle;
    /* Copies at this host's size, so that what an older plugin lacks is zero. `abi_major` is 0 for a new_script
     * plugin, whose `script` is left empty. */
    ph_plugin descriptor;
    ph_script script;
    /* They are followed by one whose name is NULL. */
    ARRAY(ph_option) options;
};

/* `wanted` is a plugin's name, or the path of a shared object or a source. `force` skips the check of who can write it.
 */
MUST_USE struct error *plugin_load(const char *wanted, bool force, struct loaded_plugin **plugin);
void plugin_unload(struct loaded_plugin *plugin);

/* The flags of the plugins whose results the toolkit keeps. */
#define PROFILE_FLAGS (PH_PLUGIN_PROFILES | PH_PLUGIN_SAMPLE_PROFILE | PH_PLUGIN_BASE_PROFILE)
#define TOOLKIT_FLAGS (PH_PLUGIN_AGGREGATES | PROFILE_FLAGS)

/* Whether it takes many recordings, and saved states. */
static inline bool plugin_can_merge(const struct loaded_plugin *plugin)
{
    return plugin->script.merge || (plugin->descriptor.flags & TOOLKIT_FLAGS && !plugin->script.run);
}

#endif
