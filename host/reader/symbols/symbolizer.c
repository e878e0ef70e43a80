#include "symbols/symbolizer.h"

#include "symbols/provider.h"

struct module_state {
    struct provider *provider;
    bool prefetched;
};

struct symbolizer {
    struct surroundings around;
    bool knows_origin;
    /* By module id. */
    ARRAY(struct module_state) modules;
};

struct symbolizer *symbolizer_new(struct binary_cache *binary_cache, const struct recording *recording)
{
    struct symbolizer *symbolizer = NEW(struct symbolizer);
    symbolizer->around =
        (struct surroundings){.symbolizer = symbolizer, .binary_cache = binary_cache, .recording = recording};
    return symbolizer;
}

static void release_module(struct module_state *state)
{
    struct provider *provider = state->provider;
    *state = (struct module_state){0};
    if (!provider)
        return;
    if (provider->calls->release)
        provider->calls->release(provider);
    gaps_free(&provider->missing);
    free(provider);
}

static void installations_free(struct installations *known)
{
    strings_free(&known->names);
    free(known->likenesses.items);
    free(known->compared_modules.items);
    *known = (struct installations){0};
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    for (size_t id = symbolizer->modules.count; id-- > 0;)
        release_module(&symbolizer->modules.items[id]);
    elf_file_close(symbolizer->around.kernel_memory);
    free(symbolizer->around.jitdumps.items);
    number_map_free(&symbolizer->around.latest_jitdump);
    installations_free(&symbolizer->around.installations);
    free(symbolizer->modules.items);
    free(symbolizer);
}

static const struct provider_calls *calls_for(enum module_kind kind)
{
    switch (kind) {
    case MODULE_FILE:
    case MODULE_VDSO:
        return &file_provider;
    case MODULE_JITDUMP:
        return &jitdump_provider;
    case MODULE_PERF_MAP:
        return &perf_map_provider;
    case MODULE_KERNEL:
        return &kernel_provider;
    case MODULE_KERNEL_MODULE:
        return &kernel_module_provider;
    case MODULE_KERNEL_SYMBOL:
        return &kernel_symbol_provider;
    default:
        return NULL;
    }
}

struct provider *symbolizer_provider(struct symbolizer *symbolizer, const struct module *module)
{
    struct module_state *state = ARRAY_REACH(&symbolizer->modules, module->view.id);
    const struct provider_calls *calls = state->provider ? NULL : calls_for(module->kind);
    if (calls) {
        /* Not earlier, since a pipe tells its features in records. */
        if (!symbolizer->knows_origin)
            symbolizer->around.origin = origin_of(symbolizer->around.recording);
        symbolizer->knows_origin = true;
        state->provider = must_allocate(1, calls->size);
        *state->provider = (struct provider){.calls = calls, .around = &symbolizer->around, .module = module};
    }
    return state->provider;
}

void symbolizer_prefetch(struct symbolizer *symbolizer, const struct module *module)
{
    struct module_state *state = ARRAY_REACH(&symbolizer->modules, module->view.id);
    if (state->prefetched)
        return;
    state->prefetched = true;
    struct provider *provider = symbolizer_provider(symbolizer, module);
    if (provider && provider->calls->prefetch)
        provider->calls->prefetch(provider);
}

/* NULL also once a file of the module has changed. */
static struct provider *sound_provider(struct symbolizer *symbolizer, const struct module *module)
{
    struct provider *provider = symbolizer_provider(symbolizer, module);
    return provider && !provider_changed_file(provider, LOOK_QUICKLY) ? provider : NULL;
}

bool symbolizer_find(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                     struct symbol_match *match)
{
    struct provider *provider = sound_provider(symbolizer, module);
    return provider && provider->calls->find(provider, address, match) && !provider_changed_file(provider, LOOK_BACK);
}

struct binary *symbolizer_binary(struct symbolizer *symbolizer, const struct module *module)
{
    struct provider *provider = sound_provider(symbolizer, module);
    return provider && provider->calls->binary ? provider->calls->binary(provider) : NULL;
}

struct binary *symbolizer_binary_at_hand(struct symbolizer *symbolizer, const struct module *module)
{
    symbolizer_prefetch(symbolizer, module);
    const struct provider *provider = sound_provider(symbolizer, module);
    return provider && provider->binary_in_use ? symbolizer_binary(symbolizer, module) : NULL;
}

bool symbolizer_link_address(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                             uint64_t *link_address)
{
    struct provider *provider = symbolizer_provider(symbolizer, module);
    return provider && provider->calls->link_address && provider->calls->link_address(provider, address, link_address);
}

struct bytes symbolizer_code(struct symbolizer *symbolizer, const struct module *module, uint64_t address)
{
    struct provider *provider = sound_provider(symbolizer, module);
    return provider && provider->calls->code ? provider->calls->code(provider, address) : (struct bytes){0};
}

const struct gap *symbolizer_gap(struct symbolizer *symbolizer, const struct module *module)
{
    struct provider *provider = sound_provider(symbolizer, module);
    if (provider && provider->calls->review)
        provider->calls->review(provider);
    return provider && provider->missing.list.count ? provider->missing.list.items : NULL;
}

void symbolizer_report_changes(struct symbolizer *symbolizer)
{
    for (size_t id = 0; id < symbolizer->modules.count; id++) {
        const struct provider *provider = symbolizer->modules.items[id].provider;
        const struct watch *changed = provider ? provider_changed_file(provider, LOOK_CLOSELY) : NULL;
        if (changed)
            account_report(symbolizer->around.recording->account,
                           &(struct gap){GAP_MODULE_CHANGED, provider->module->view.name, watch_path(changed),
                                         watch_deed(changed)});
    }
}

enum names_news symbolizer_look_for_news(struct symbolizer *symbolizer, const struct module *module)
{
    struct provider *provider = symbolizer_provider(symbolizer, module);
    return provider && provider->calls->look_for_news ? provider->calls->look_for_news(provider) : 0;
}

size_t symbolizer_entries(const struct symbolizer *symbolizer)
{
    return symbolizer->around.perf_map_entries;
}

/* What the forgotten modules have shown still holds, unless they came from ever new folders. */
static void keep_installations(struct installations *known, const bool *module_marks)
{
    enum { MOST_INSTALLATIONS = 10000 };
    if (known->names.by_id.count > MOST_INSTALLATIONS)
        installations_free(known);
    for (size_t id = 0; id < known->compared_modules.count; id++)
        known->compared_modules.items[id] &= module_marks[id];
    known->modules = 0;
}

void symbolizer_keep(struct symbolizer *symbolizer, const bool *module_marks)
{
    jitdumps_keep(&symbolizer->around, module_marks);
    keep_installations(&symbolizer->around.installations, module_marks);
    symbolizer->around.perf_map_entries = 0;
    for (size_t id = 0; id < symbolizer->modules.count; id++) {
        struct module_state *state = &symbolizer->modules.items[id];
        if (!module_marks[id])
            release_module(state);
        else if (state->provider && state->provider->calls->trim)
            state->provider->calls->trim(state->provider);
    }
    binary_cache_trim(symbolizer->around.binary_cache);
}
