#include "load/loader.h"

#include <ctype.h>
#include <dlfcn.h>
#include <unistd.h>

#include "load/compile.h"
#include "load/guard.h"
#include "load/inspect.h"
#include "util/os/files.h"

enum { MAX_OPTIONS = 256, MAX_STATE_SIZE = 1 << 30 };

char **plugin_folders(void)
{
    ARRAY(char *) folders = {0};
    const char *list = getenv("PERFHOST_PLUGIN_PATH");
    for (size_t length; list && *list; list += length + (list[length] == ':')) {
        length = strcspn(list, ":");
        if (length)
            *ARRAY_PUSH(&folders) = must_format("%.*s", (int)length, list);
    }
    *ARRAY_PUSH(&folders) = installed_path(PERFHOST_PLUGIN_DIR);
    *ARRAY_PUSH(&folders) = NULL;
    return folders.items;
}

/* Cargo calls its library libNAME.so, with '_' for '-'. */
static char *find_in_folder(const char *folder, const char *name)
{
    AUTO_FREE char *crate = crate_name_from(name);
    AUTO_FREE char *plain = must_format("%s/%s.so", folder, name);
    AUTO_FREE char *library = must_format("%s/lib%s.so", folder, crate);
    return access(plain, F_OK) == 0 ? must_copy(plain) : access(library, F_OK) == 0 ? must_copy(library) : NULL;
}

/* `*bundled` tells whether it came with the program, and so deserves the same trust. */
static struct error *find_by_name(const char *name, char **path, bool *bundled)
{
    AUTO_FREE char **folders = plugin_folders();
    for (char **folder = folders; *folder; folder++) {
        if (!*path && (*path = find_in_folder(*folder, name)))
            *bundled = !folder[1];
        free(*folder);
    }
    if (*path)
        return NULL;
    return error_failed(
        "there is no plugin called %s.\n`perfhost list` shows those there are. Name a file by its path, or "
        "add its folder to PERFHOST_PLUGIN_PATH.",
        name);
}

static struct error *locate(const char *wanted, bool force, char **path)
{
    bool trusted = force;
    if (ends_with(wanted, ".c") || ends_with(wanted, ".rs")) {
        TRY(force ? NULL : inspect_ownership(wanted));
        return compile_plugin(wanted, force, path);
    }
    if (ends_with(wanted, ".py") || ends_with(wanted, ".pl"))
        return error_failed("%s is a script for perf script -s, and perfhost runs C and Rust.\n"
                            "Start its port with: perfhost new DIR --lang c --from perf.data",
                            wanted);
    if (strpbrk(wanted, "/.")) {
        *path = must_copy(wanted);
    } else {
        bool bundled = false;
        TRY(find_by_name(wanted, path, &bundled));
        trusted |= bundled;
    }
    return trusted ? NULL : inspect_ownership(*path);
}

static bool is_reserved(const ph_option *option)
{
    static const char *const names[] = {"plugin", "new_script", "input",      "output",
                                        "force",  "help",       "save-state", "merge-state"};
    for (size_t at = 0; at < LENGTH_OF(names); at++)
        if (strcmp(option->name, names[at]) == 0)
            return true;
    return option->letter && strchr("iof", option->letter);
}

static const char *option_fault(const ph_option *option, const struct loaded_plugin *plugin)
{
    if (!isalnum((unsigned char)option->name[0]) || strpbrk(option->name, "= \t\n"))
        return "has a name that cannot be typed";
    if (option->kind > PH_OPTION_CHOICE)
        return "is of a kind that this perfhost does not know";
    if (!option->help || (option->kind != PH_OPTION_FLAG && !option->value_name))
        return "lacks its help or the name of its value";
    if (is_reserved(option))
        return "would hide one that every plugin needs: --plugin, -i, -o, -f, --help or those for states";
    for (size_t at = 0; at < plugin->options.count; at++) {
        const ph_option *earlier = &plugin->options.items[at];
        if (strcmp(earlier->name, option->name) == 0 || (option->letter && earlier->letter == option->letter))
            return "is declared twice";
    }
    return plugin->options.count == MAX_OPTIONS ? "is past the limit of 256 options" : NULL;
}

static struct error *copy_options(struct loaded_plugin *plugin)
{
    const char *next = (const char *)plugin->descriptor.options;
    const size_t size = plugin->descriptor.option_size;
    if (next && size < offsetof(ph_option, value_name))
        return error_failed("%s has options without their size.\nDeclare it with PH_PLUGIN.", plugin->path);
    for (; next && ((const ph_option *)next)->name; next += size) {
        ph_option option = {0};
        memcpy(&option, next, MIN(size, sizeof option));
        const char *fault = option_fault(&option, plugin);
        if (fault)
            return error_failed("%s: its option \"%s\" %s.\nCorrect the declaration.", plugin->path, option.name,
                                fault);
        *ARRAY_PUSH(&plugin->options) = option;
    }
    return NULL;
}

static struct error *copy_descriptor(struct loaded_plugin *plugin)
{
    const ph_plugin *exported = dlsym(plugin->handle, PH_ENTRY_NAME);
    ph_plugin *descriptor = &plugin->descriptor;
    if (exported)
        memcpy(descriptor, exported, MIN(descriptor->size, sizeof *descriptor));
    const ph_script *script = descriptor->script;
    if (!script || script->size < offsetof(ph_script, configure) || script->size % sizeof(void *))
        return error_failed("%s has no script vtable, or one without its size.\nDeclare it with PH_PLUGIN.",
                            plugin->path);
    memcpy(&plugin->script, script, MIN(script->size, sizeof plugin->script));
    if (descriptor->state_size > MAX_STATE_SIZE)
        return error_failed("%s has a state past the limit of 1 GiB.\nAllocate its tables with `resize`.",
                            plugin->path);
    if (!plugin->script.save != !plugin->script.merge)
        return error_failed("%s has only one of save and merge.\nGive it both, or neither.", plugin->path);
    if (!descriptor->summary)
        descriptor->summary = "";
    return copy_options(plugin);
}

static struct error *load(struct loaded_plugin *plugin, const char *wanted, bool force)
{
    TRY(locate(wanted, force, &plugin->path));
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
        error = copy_descriptor(plugin);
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
