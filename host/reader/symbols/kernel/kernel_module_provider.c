/* Names for a kernel module, from a kallsyms list or from its .ko file; and for a function that the kernel made. */
#include "symbols/file_check.h"
#include "symbols/kernel/kernel_sources.h"

struct module_names {
    struct provider provider;
    /* As the kernel has it: "snd_hda" for snd-hda.ko.xz. NULL until the source is chosen. */
    char *name;
    const struct kallsyms *symbols;
    /* Added to a run-time address, it gives the address in the symbols or the binary. */
    uint64_t slide;
    struct binary *binary;
};

static char *kernel_name_of(const struct module *module)
{
    const char *name = module->view.name + (module->view.name[0] == '[');
    return must_format("%.*s", (int)strcspn(name, "./]"), name);
}

/* A module is at another address each time that it is loaded. */
static bool try_list(struct module_names *names, struct kallsyms_file *list, bool may_have_moved)
{
    enum { X86_PAGE_SIZE = 4096 };
    const struct module *module = names->provider.module;
    const char *arch = names->provider.around->recording->view.arch;
    if (!list || !*names->name)
        return false;
    const uint64_t listed = may_have_moved ? kallsyms_file_module_address(list, names->name) : 0;
    const uint64_t start = listed ? listed : module->start;
    /* On x86 the functions come first, and a boot moves a module by so little that it may overlap its old place. */
    const bool is_exact = !listed && arch && starts_with(arch, "x86");
    const struct kallsyms *symbols = kallsyms_file_symbols(list);
    if (!symbols || watch_sees_change(kallsyms_file_watch(list), LOOK_QUICKLY) ||
        !kallsyms_module_starts_in(symbols, names->name, start, is_exact ? X86_PAGE_SIZE : module->end - module->start))
        return false;
    names->symbols = symbols;
    names->provider.watch = kallsyms_file_watch(list);
    names->slide = start - module->start;
    return true;
}

static bool try_running_kernel(struct module_names *names, const struct build_id *kernel_id)
{
    const struct surroundings *around = names->provider.around;
    const struct build_id *recorded = &names->provider.module->build_id;
    const struct build_id running = running_module_id(around->binary_cache->system_root, names->name);
    const bool is_told = recorded->size > 0 && running.size > 0;
    const enum likeness kernel = likeness_to_running_kernel(around, kernel_id);
    if (is_told ? !build_id_equal(recorded, &running) : kernel == DIFFERENT)
        return false;
    /* Without any build id, only a module that is still in its place can be trusted. */
    return try_list(names, kallsyms_file_of(around->binary_cache, NULL), is_told || kernel == SAME);
}

/* Returns why it failed, or NULL. */
static char *try_file(struct module_names *names)
{
    struct provider *provider = &names->provider;
    const struct module *module = provider->module;
    struct search search = provider_search(provider, module->build_id);
    search.may_be_packed = true;
    if (module->file[0] == '/')
        search_recorded_file(provider, &search, search.binary_cache->symfs, module->file);
    search_elsewhere(&search, search.binary_cache->symfs, module->file);
    search_servers(&search, module->file);
    if (found_layout(&search.found))
        provider->binary_in_use = names->binary =
            binary_cache_intern(search.binary_cache, &search.found, BINARY_KERNEL_MODULE);
    names->slide = -module->start;
    return search.failure;
}

static void choose_source(struct module_names *names)
{
    struct provider *provider = &names->provider;
    const struct surroundings *around = provider->around;
    const struct build_id kernel_id = recorded_kernel_id(around->recording, provider->module->table);
    names->name = kernel_name_of(provider->module);
    if (try_list(names, given_kallsyms(around), true))
        return;
    const bool has_symfs = *around->binary_cache->symfs;
    AUTO_FREE char *failure = has_symfs ? try_file(names) : NULL;
    if (names->binary)
        return;
    if (try_running_kernel(names, &kernel_id) || try_list(names, cached_kallsyms(around, &kernel_id), false))
        return;
    if (!has_symfs)
        failure = try_file(names);
    if (!names->binary)
        provider_report(provider,
                        (struct gap){GAP_NO_KERNEL_MODULE, .subject = provider->module->file,
                                     .detail = failure ?: "the running kernel does not have the recorded module"});
}

static bool find_in_module(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    struct module_names *names = (struct module_names *)provider;
    if (!names->name)
        choose_source(names);
    const bool found = names->symbols ? kallsyms_find(names->symbols, names->name, address + names->slide, match)
                                      : names->binary && binary_find(names->binary, address + names->slide, match);
    if (found)
        match->start -= names->slide;
    return found;
}

static void review(struct provider *provider)
{
    const struct module_names *names = (struct module_names *)provider;
    if (names->binary)
        binary_report_failures(names->binary, provider->around->recording->account);
}

static void release(struct provider *provider)
{
    struct module_names *names = (struct module_names *)provider;
    binary_release(names->binary);
    free(names->name);
}

/* The code and the debug data of a .ko file are not relocated, so they are of no use. */
const struct provider_calls kernel_module_provider = {
    .size = sizeof(struct module_names),
    .find = find_in_module,
    .code = provider_kernel_memory,
    .review = review,
    .release = release,
};

static bool find_sole_function(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    const struct module *module = provider->module;
    if (address < module->start || address >= module->end)
        return false;
    *match = (struct symbol_match){module->file, module->file, module->start, module->end - module->start, STB_GLOBAL};
    return true;
}

const struct provider_calls kernel_symbol_provider = {
    .size = sizeof(struct provider),
    .find = find_sole_function,
    .code = provider_kernel_memory,
};
