#include "load/descriptor.h"

#include <ctype.h>
#include <inttypes.h>

#include <perfhost/sdk/durations.h>

enum {
    MAX_OPTIONS = 256,
    MAX_STATE_SIZE = 1 << 30,
    KNOWN_PLUGIN_FLAGS = PH_PLUGIN_USES_SYMBOLS | PH_PLUGIN_USES_LINES | PH_PLUGIN_BINARY_OUTPUT | PH_PLUGIN_APPENDS |
                         PH_PLUGIN_NEEDS_BASE | TOOLKIT_FLAGS,
    KNOWN_OPTION_FLAGS = PH_OPTION_SHAPES_STATE | PH_OPTION_RELATIVE_TIME,
    LAST_OPTION_KIND = PH_OPTION_DURATION,
};

struct error *error_unknown_to_host(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *deed = must_vformat(format, arguments);
    va_end(arguments);
    return error_failed("%s, which this perfhost (ABI %d.%d) does not know.\n"
                        "Upgrade perfhost, or build the plugin again with this one's SDK.",
                        deed, PH_ABI_MAJOR, PH_ABI_MINOR);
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
    if (!option->help || (option->kind != PH_OPTION_FLAG && !option->value_name))
        return "lacks its help or the name of its value";
    if (option->kind == PH_OPTION_DURATION && option->default_value &&
        !ph_parse_time(option->default_value, &(ph_time){0}))
        return "has a default that is not a time";
    if (is_reserved(option))
        return "would hide one that every plugin needs: --plugin, -i, -o, -f, --help or those for states";
    for (size_t at = 0; at < plugin->options.count; at++) {
        const ph_option *earlier = &plugin->options.items[at];
        if (strcmp(earlier->name, option->name) == 0 || (option->letter && earlier->letter == option->letter))
            return "is declared twice";
    }
    return plugin->options.count == MAX_OPTIONS ? "is past the limit of 256 options" : NULL;
}

static struct error *check_option(const ph_option *option, const struct loaded_plugin *plugin)
{
    if (option->kind > LAST_OPTION_KIND)
        return error_unknown_to_host("%s: its option \"%s\" is of the kind %" PRIu32, plugin->path, option->name,
                                     option->kind);
    if (option->flags & ~KNOWN_OPTION_FLAGS)
        return error_unknown_to_host("%s: its option \"%s\" has the flag 0x%x", plugin->path, option->name,
                                     option->flags & ~KNOWN_OPTION_FLAGS);
    const char *fault = option_fault(option, plugin);
    return fault
               ? error_failed("%s: its option \"%s\" %s.\nCorrect the declaration.", plugin->path, option->name, fault)
               : NULL;
}

static struct error *copy_options(struct loaded_plugin *plugin)
{
    const char *next = (const char *)plugin->descriptor.options;
    const size_t size = plugin->descriptor.option_size;
    if (next && (size < offsetof(ph_option, value_name) || size % sizeof(void *)))
        return error_failed("%s has options without their size.\nDeclare it with PH_PLUGIN.", plugin->path);
    for (; next && ((const ph_option *)next)->name; next += size) {
        ph_option option = {0};
        memcpy(&option, next, MIN(size, sizeof option));
        TRY(check_option(&option, plugin));
        *ARRAY_PUSH(&plugin->options) = option;
    }
    return NULL;
}

static struct error *check_flags(const char *path, const ph_plugin *descriptor)
{
    const uint64_t unknown_fields = (descriptor->needs | descriptor->wants) & ~KNOWN_SAMPLE_FIELDS;
    if (descriptor->flags & ~KNOWN_PLUGIN_FLAGS)
        return error_unknown_to_host("%s has the plugin flag 0x%" PRIx32, path,
                                     descriptor->flags & ~KNOWN_PLUGIN_FLAGS);
    if (descriptor->flags & PH_PLUGIN_AGGREGATES && descriptor->flags & PH_PLUGIN_PROFILES)
        return error_failed("%s would write both aggregates and a profile to its one output.\nMake it two plugins, "
                            "which can share a run.",
                            path);
    return unknown_fields ? error_unknown_to_host("%s asks for the sample field 0x%" PRIx64, path, unknown_fields)
                          : NULL;
}

struct error *descriptor_copy(struct loaded_plugin *plugin, const ph_plugin *exported)
{
    ph_plugin *descriptor = &plugin->descriptor;
    if (exported)
        memcpy(descriptor, exported, MIN(descriptor->size, sizeof *descriptor));
    TRY(check_flags(plugin->path, descriptor));
    const ph_script *script = descriptor->script;
    if (!script || script->size < offsetof(ph_script, configure) || script->size % sizeof(void *))
        return error_failed("%s has no script vtable, or one without its size.\nDeclare it with PH_PLUGIN.",
                            plugin->path);
    memcpy(&plugin->script, script, MIN(script->size, sizeof plugin->script));
    if (descriptor->state_size > MAX_STATE_SIZE)
        return error_failed("%s has a state past the limit of 1 GiB.\nAllocate its tables with `resize`.",
                            plugin->path);
    if (plugin->script.save ? !plugin->script.merge : plugin->script.merge && !(descriptor->flags & TOOLKIT_FLAGS))
        return error_failed("%s has only one of save and merge.\nGive it both, or neither.", plugin->path);
    if (plugin->script.interval && descriptor->flags & TOOLKIT_FLAGS)
        return error_failed("%s has the callback interval, and also aggregates or a profile.\n"
                            "Leave out the callback: the host gives those results for each interval by itself.",
                            plugin->path);
    if (!descriptor->summary)
        descriptor->summary = "";
    return copy_options(plugin);
}
