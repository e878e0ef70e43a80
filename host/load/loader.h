/* Finding a plugin, validating its file, and loading it. */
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

/* The folders searched for NAME.so, in order: those of PERFHOST_PLUGIN_PATH, then the bundled one. The caller frees
 * the array, which ends with NULL, and its strings. */
char **plugin_folders(void);

/* `wanted` is a plugin's name, or the path of a .so, .c or .rs file. `force` skips the check of who can write it. */
MUST_USE struct error *plugin_load(const char *wanted, bool force, struct loaded_plugin **plugin);
void plugin_unload(struct loaded_plugin *plugin);

#endif
