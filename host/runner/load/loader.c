#include "load/loader.h"

#include <dlfcn.h>

#include "load/compile.h"
#include "load/descriptor.h"
#include "load/guard.h"
#include "load/inspect.h"
#include "load/search_path.h"

static struct error *locate(const char *wanted, bool force, struct build_cache *cache, char **path)
{
    if (ends_with(wanted, ".py") || ends_with(wanted, ".pl"))
        return error_failed("%s is a script for perf script -s, and perfhost runs C and Rust.\n"
                            "Start its port with: perfhost new DIR --lang c --from perf.data",
                            wanted);
    AUTO_FREE char *found = strpbrk(wanted, "/.") ? must_copy(wanted) : NULL;
    bool bundled = false;
    TRY(found ? NULL : find_plugin(wanted, &found, &bundled));
    TRY(force || bundled ? NULL : inspect_ownership(found));
    if (is_plugin_source(found))
        return build_cache_open(cache, force) ?: compile_plugin(found, cache, path);
    *path = must_copy(found);
    return NULL;
}

static struct error *load(struct loaded_plugin *plugin, const char *wanted, bool force)
{
    __attribute__((cleanup(build_cache_close))) struct build_cache cache = {0};
    TRY(locate(wanted, force, &cache, &plugin->path));
    TRY(inspect_plugin(plugin->path, &plugin->descriptor));
    /* The path that was checked has no links, and dlopen would search the system's folders for a bare name. */
    AUTO_FREE char *real_path = realpath(plugin->path, NULL);
    guard_enter(plugin->descriptor.name, "that runs when it is loaded");
    plugin->handle = real_path ? dlopen(real_path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) : NULL;
    struct error *error = NULL;
    if (!plugin->handle)
        error = error_failed("cannot load %s: %s.\nLink it with the libraries that it uses, and install those.",
                             plugin->path, real_path ? dlerror() : "it is gone");
    else if (plugin->descriptor.abi_major != 0)
        error = descriptor_copy(plugin, dlsym(plugin->handle, PH_ENTRY_NAME));
    guard_leave();
    *ARRAY_PUSH(&plugin->options) = (ph_option){0};
    plugin->options.count--;
    return error;
}

struct error *plugin_load(const char *wanted, bool force, struct loaded_plugin **loaded)
{
    struct loaded_plugin *plugin = NEW(struct loaded_plugin);
    struct error *error = load(plugin, wanted, force);
    if (error)
        plugin_unload(plugin);
    else
        *loaded = plugin;
    return error;
}

void plugin_unload(struct loaded_plugin *plugin)
{
    if (!plugin)
        return;
    if (plugin->handle)
        dlclose(plugin->handle);
    free(plugin->options.items);
    free(plugin->path);
    free(plugin);
}
