#include "plugin/legacy.h"

#include <dlfcn.h>

#include <perfhost/new_script.h>

#include "input/format.h"
#include "load/inspect.h"
#include "output/output.h"
#include "plugin/instance.h"
#include "plugin/toolkit_parts.h"

struct legacy {
    struct new_script script;
    FILE *real_stdout;
    /* The interface hands out writable pointers, and the recording is mapped read-only. */
    uint64_t copy[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* Such a plugin prints with printf, so for the time of a call `stdout` is its output. */
static void enter(struct legacy *legacy, ph_host *host)
{
    struct output *output = instance_of(host)->output;
    output_before_stdio(output);
    legacy->real_stdout = stdout;
    stdout = output->stream;
}

static ph_status leave(struct legacy *legacy, ph_host *host, int result)
{
    stdout = legacy->real_stdout;
    output_after_stdio(instance_of(host)->output);
    instance_check_output(instance_of(host));
    return result < 0 ? PH_ERROR : PH_CONTINUE;
}

static ph_status configure(void *state, ph_host *host)
{
    struct legacy *legacy = state;
    const struct loaded_plugin *plugin = instance_of(host)->choice->plugin;
    void (*initialize)(struct new_script *) = dlsym(plugin->handle, LEGACY_ENTRY_NAME);
    if (!initialize)
        return host->fail(host, PH_ERROR, "its " LEGACY_ENTRY_NAME " cannot be found. Build it again.");
    legacy->script = (struct new_script){.file = plugin->path, .handle = plugin->handle};
    enter(legacy, host);
    initialize(&legacy->script);
    return leave(legacy, host, 0);
}

static ph_status call_plain(struct legacy *legacy, void (*slot)(void *, void *), ph_host *host)
{
    enter(legacy, host);
    if (slot)
        slot(NULL, &legacy->script);
    return leave(legacy, host, 0);
}

static ph_status begin(void *state, ph_host *host)
{
    return call_plain(state, ((struct legacy *)state)->script.begin, host);
}

static ph_status end(void *state, ph_host *host)
{
    return call_plain(state, ((struct legacy *)state)->script.end, host);
}

static ph_status call_with_header(struct legacy *legacy, int (*slot)(void *, void *), const void *header, size_t size,
                                  ph_host *host)
{
    if (!slot)
        return PH_UNSUBSCRIBE;
    enter(legacy, host);
    return leave(legacy, host, slot(memcpy(legacy->copy, header, size), &legacy->script));
}

static ph_status process_file_header(void *state, const ph_processed_file_header *header, ph_host *host)
{
    struct legacy *legacy = state;
    return call_with_header(legacy, legacy->script.process_file_header, header, sizeof *header, host);
}

static ph_status process_event_header(void *state, const ph_processed_event_header *header, ph_host *host)
{
    struct legacy *legacy = state;
    return call_with_header(legacy, legacy->script.process_event_header, header, sizeof *header, host);
}

static ph_status process_event_raw_data(void *state, const uint8_t *data, uint32_t size, ph_host *host)
{
    struct legacy *legacy = state;
    if (!legacy->script.process_event_raw_data)
        return PH_UNSUBSCRIBE;
    enter(legacy, host);
    /* Existing plugins fall off the end of this one without a value. */
    legacy->script.process_event_raw_data(memcpy(legacy->copy, data, size), (int)size, &legacy->script);
    return leave(legacy, host, 0);
}

static void adapt(struct loaded_plugin *plugin)
{
    plugin->descriptor.summary = "A plugin for the new_script interface";
    plugin->descriptor.state_size = sizeof(struct legacy);
    plugin->script = (ph_script){
        .size = sizeof(ph_script),
        .configure = configure,
        .begin = begin,
        .end = end,
        .process_file_header = process_file_header,
        .process_event_header = process_event_header,
        .process_event_raw_data = process_event_raw_data,
    };
}

struct error *plugin_load_adapted(const char *wanted, bool force, struct loaded_plugin **plugin)
{
    TRY(plugin_load(wanted, force, plugin));
    if ((*plugin)->descriptor.abi_major == 0)
        adapt(*plugin);
    toolkit_add_options(*plugin);
    return NULL;
}
