/* Hands a saved profile to collapse, flamegraph or pprof, and has the plugin write its result. The first byte chooses
 * the plugin, the second its options, and the rest is the state. The host is a stand-in with no recording. */
#include "fuzz.h"

#include <dlfcn.h>
#include <limits.h>
#include <unistd.h>

#include <perfhost/plugin.h>

enum { PLUGIN_COUNT = 3, SVG_BIT = 0x1, WALL_BIT = 0x2, FIRST_FLAG_BIT = 0x4 };

static const ph_plugin *plugins[PLUGIN_COUNT];

struct block {
    struct block *previous;
    struct block *next;
    _Alignas(16) uint64_t size;
};

struct stand_in {
    ph_host host;
    ph_output output;
    char buffer[PH_OUTPUT_ROOM];
    struct block blocks;
    uint8_t options;
};

/* Before main, so that libFuzzer sees the plugins' coverage. */
__attribute__((constructor)) static void load_plugins(void)
{
    static const char *const names[PLUGIN_COUNT] = {"collapse", "flamegraph", "pprof"};
    char folder[PATH_MAX] = "";
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) <= 0)
        abort();
    *strrchr(folder, '/') = '\0';
    for (size_t at = 0; at < PLUGIN_COUNT; at++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/../" PERFHOST_PLUGIN_DIR "/%s.so", folder, names[at]);
        void *handle = dlopen(path, RTLD_NOW);
        if (!handle) {
            fprintf(stderr, "%s\n", dlerror());
            abort();
        }
        plugins[at] = dlsym(handle, PH_ENTRY_NAME);
    }
}

static void *resize(ph_host *host, void *memory, uint64_t bytes)
{
    struct block *head = &((struct stand_in *)host)->blocks;
    struct block *fresh = bytes ? calloc(1, sizeof *fresh + bytes) : NULL;
    if (fresh) {
        *fresh = (struct block){head, head->next, bytes};
        head->next = head->next->previous = fresh;
    }
    if (memory) {
        struct block *old = (struct block *)memory - 1;
        if (fresh)
            memcpy(fresh + 1, memory, old->size < bytes ? old->size : bytes);
        old->previous->next = old->next;
        old->next->previous = old->previous;
        free(old);
    }
    return fresh ? fresh + 1 : NULL;
}

static void make_room(ph_host *host, uint64_t bytes)
{
    host->output->cursor = ((struct stand_in *)host)->buffer;
}

static void discard(ph_host *host, const void *bytes, uint64_t count)
{
}

static ph_status fail(ph_host *host, ph_status status, const char *message)
{
    return status;
}

static void note(ph_host *host, uint32_t flags, const char *message)
{
}

static void declare_fields(ph_host *host, uint64_t needs, uint64_t wants)
{
}

static uint32_t request(ph_host *host, uint32_t kind, const char *text)
{
    return 1;
}

static uint32_t event_count(ph_host *host)
{
    return 0;
}

static const char *option(ph_host *host, const char *name, uint32_t index)
{
    static const char *const flags[] = {"inverted", "include-pid", "include-tid", "no-comm", "kernel", "tidy-java"};
    const uint8_t options = ((struct stand_in *)host)->options;
    if (index)
        return NULL;
    for (size_t at = 0; at < sizeof flags / sizeof *flags; at++)
        if (strcmp(name, flags[at]) == 0)
            return options & FIRST_FLAG_BIT << at ? "" : NULL;
    if (strcmp(name, "format") == 0)
        return options & SVG_BIT ? "svg" : "html";
    if (strcmp(name, "weight") == 0)
        return options & WALL_BIT ? "wall" : "samples";
    if (strcmp(name, "include-preempted") == 0)
        return NULL;
    return "1200";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    struct stand_in self = {.options = data[1]};
    self.output = (ph_output){self.buffer, self.buffer + sizeof self.buffer};
    self.blocks = (struct block){&self.blocks, &self.blocks, 0};
    self.host = (ph_host){.output = &self.output,
                          .make_room = make_room,
                          .write = discard,
                          .fail = fail,
                          .note = note,
                          .resize = resize,
                          .option = option,
                          .declare_fields = declare_fields,
                          .request = request,
                          .event_count = event_count};
    ph_host *host = &self.host;
    const ph_plugin *plugin = plugins[data[0] % PLUGIN_COUNT];
    const ph_script *script = plugin->script;
    void *state = resize(host, NULL, plugin->state_size);
    ph_status status = script->configure(state, host);
    for (int copy = 0; copy < 2 && status == PH_CONTINUE; copy++)
        status = script->merge(state, data + 2, size - 2, plugin->state_version, host);
    if (status == PH_CONTINUE) {
        script->save(state, host);
        script->end(state, host);
    }
    for (struct block *block = self.blocks.next, *next; block != &self.blocks; block = next) {
        next = block->next;
        free(block);
    }
    return 0;
}
