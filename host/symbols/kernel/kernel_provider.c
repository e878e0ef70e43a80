/* Names for the kernel itself, from a kallsyms list or from vmlinux. */
#include <errno.h>

#include "symbols/kernel/kernel_sources.h"

#define CURE "Give its symbols with --kallsyms or --vmlinux, or unpack a `perf archive` in ~/.debug."

struct kernel_names {
    struct provider provider;

    bool searched;
    struct binary *vmlinux;
    char *vmlinux_failure;
    bool placed_vmlinux;
    /* Added to a run-time address, a slide gives the address in the file. */
    uint64_t vmlinux_slide;

    bool chosen;
    /* NULL when the names are to come from vmlinux. */
    struct kallsyms_file *list;
    /* Whether the list is the running kernel's, and no build id says that this is the recorded one. */
    bool needs_proof;
    bool opened;
    const struct kallsyms *symbols;
    uint64_t list_slide;
};

static struct build_id kernel_id(const struct provider *provider)
{
    const struct build_id *id = &provider->module->build_id;
    return id->size > 0 ? *id : recorded_kernel_id(provider->around->recording);
}

static void search_usual_places(const struct provider *provider, struct search *search)
{
    static const char *const around_release[][2] = {
        {"/boot/vmlinux-", ""},
        {"/usr/lib/debug/boot/vmlinux-", ""},
        {"/usr/lib/debug/boot/vmlinux-", ".debug"},
        {"/lib/modules/", "/build/vmlinux"},
        {"/usr/lib/debug/lib/modules/", "/vmlinux"},
    };
    const char *symfs = search->binary_cache->symfs;
    const char *release = provider->around->recording->view.os_release;
    /* If perf found a vmlinux while recording, it lists the kernel under that path. */
    if (provider->module->file[0] == '/')
        search_at(search, symfs, provider->module->file);
    search_at(search, symfs, *symfs ? "/vmlinux" : "vmlinux");
    search_at(search, symfs, "/boot/vmlinux");
    for (size_t at = 0; release && at < LENGTH_OF(around_release); at++) {
        AUTO_FREE char *path = must_format("%s%s%s", around_release[at][0], release, around_release[at][1]);
        search_at(search, symfs, path);
    }
}

static struct binary *binary_of(struct provider *provider)
{
    struct kernel_names *names = (struct kernel_names *)provider;
    if (names->searched)
        return names->vmlinux;
    names->searched = true;
    struct search search = {.binary_cache = provider->around->binary_cache, .build_id = kernel_id(provider)};
    const char *given = search.binary_cache->options.vmlinux;
    if (given)
        search_at(&search, "", given);
    else if (search.build_id.size > 0)
        search_usual_places(provider, &search);
    if (!given || search.found.code)
        search_elsewhere(&search, search.binary_cache->symfs, "");
    if (found_layout(&search.found))
        names->vmlinux = binary_cache_intern(search.binary_cache, &search.found, BINARY_KERNEL);
    names->vmlinux_failure = search.failure;
    return names->vmlinux;
}

/* The kernel's debug file is huge, so it is fetched only when nothing else has names. */
static void download_vmlinux(struct kernel_names *names)
{
    struct search search = {.binary_cache = names->provider.around->binary_cache,
                            .build_id = kernel_id(&names->provider)};
    search_offer(&search, debuginfod_fetch(&search.binary_cache->debuginfod, &search.build_id, FETCH_DEBUG_FILE));
    if (found_layout(&search.found))
        names->vmlinux = binary_cache_intern(search.binary_cache, &search.found, BINARY_KERNEL);
}

/* In perf's order. It reads no symbols. */
static void choose_source(struct kernel_names *names)
{
    struct provider *provider = &names->provider;
    const struct surroundings *around = provider->around;
    const struct symbol_options *options = &around->binary_cache->options;
    if (names->chosen)
        return;
    names->chosen = true;
    names->list = options->vmlinux && !options->kallsyms ? NULL : given_kallsyms(around);
    if (names->list || options->vmlinux || (binary_of(provider) && binary_has_symbol_table(names->vmlinux)))
        return;
    const struct build_id id = kernel_id(provider);
    const enum likeness likeness = likeness_to_running_kernel(around, &id);
    names->list = likeness == SAME ? NULL : cached_kallsyms(around, &id);
    if (!names->list && likeness != DIFFERENT) {
        names->list = kallsyms_file_of(around->binary_cache, NULL);
        names->needs_proof = likeness != SAME;
    }
}

static void prefetch(struct provider *provider)
{
    struct kernel_names *names = (struct kernel_names *)provider;
    choose_source(names);
    if (names->list)
        kallsyms_file_prefetch(names->list);
    else if (binary_of(provider))
        binary_prefetch(names->vmlinux);
}

/* Each boot may put the kernel elsewhere. `anchor` is where a file has the recording's anchor symbol, or 0. */
static uint64_t slide_to(struct provider *provider, uint64_t anchor, const char *path)
{
    const struct module *module = provider->module;
    if (!module->anchor_name || module->anchor_address == 0)
        provider_complain(provider, DOUBTFUL_NAMES ": the recording does not say where the kernel lay. Record as "
                                                   "root, or with kernel.kptr_restrict=0.");
    else if (anchor == 0)
        provider_complain(provider, DOUBTFUL_NAMES ": %s lacks the symbol %s. Give a whole copy.", path,
                          module->anchor_name);
    else
        return anchor - module->anchor_address;
    return 0;
}

static uint64_t vmlinux_slide(struct kernel_names *names)
{
    const char *anchor_name = names->provider.module->anchor_name;
    uint64_t anchor = 0;
    if (!names->placed_vmlinux) {
        if (anchor_name)
            binary_address_of(names->vmlinux, anchor_name, &anchor);
        names->vmlinux_slide = slide_to(&names->provider, anchor, binary_layout(names->vmlinux)->path);
    }
    names->placed_vmlinux = true;
    return names->vmlinux_slide;
}

/* perf records the kernel from its anchor to the end of its code, or in newer versions of its data. That length
 * differs from build to build. With an equal release it shows the same kernel, and else only with an equal place. */
static bool is_proven(const struct provider *provider, const struct kallsyms *symbols)
{
    const struct module *module = provider->module;
    const struct origin *origin = &provider->around->origin;
    const uint64_t anchor = module->anchor_name ? kallsyms_landmark(symbols, module->anchor_name) : 0;
    const uint64_t end = anchor + module->end - module->start;
    const bool same_length = end == kallsyms_landmark(symbols, "_etext") || end == kallsyms_landmark(symbols, "_edata");
    const bool same_place = anchor == module->anchor_address;
    if (anchor == 0)
        return false;
    if (origin->release != SAME)
        return same_length && same_place;
    /* Older versions of perf let the kernel reach to the next module, or to the end of memory. */
    const bool tells_length = module->end - module->start < 1ULL << 28;
    return same_length || (!tells_length && same_place && origin->host == SAME);
}

static void open_list(struct kernel_names *names)
{
    struct provider *provider = &names->provider;
    const char *path = kallsyms_file_path(names->list);
    const char *anchor_name = provider->module->anchor_name;
    const struct kallsyms *symbols = kallsyms_file_symbols(names->list);
    if (!symbols) {
        provider_complain(provider, "no symbols: %s cannot be read (%s). " CURE, path, strerror(errno));
    } else if (kallsyms_is_empty(symbols)) {
        provider_complain(provider,
                          "no symbols: %s shows no addresses. Run as root, or give a copy made by root with "
                          "--kallsyms.",
                          path);
    } else if (!names->needs_proof || is_proven(provider, symbols)) {
        names->symbols = symbols;
        names->list_slide = slide_to(provider, anchor_name ? kallsyms_landmark(symbols, anchor_name) : 0, path);
    } else {
        provider_complain(provider, "no symbols: the recording has no build id for its kernel, which does not seem to "
                                    "be the running one. " CURE);
    }
}

static void open_source(struct kernel_names *names)
{
    struct provider *provider = &names->provider;
    const char *given = provider->around->binary_cache->options.vmlinux;
    names->opened = true;
    choose_source(names);
    if (names->list) {
        open_list(names);
        return;
    }
    if (!binary_of(provider) && !given)
        download_vmlinux(names);
    if (names->vmlinux && binary_is_stripped(names->vmlinux))
        provider_complain(provider, "no symbols: %s is stripped. " CURE, binary_layout(names->vmlinux)->path);
    else if (!names->vmlinux && given)
        provider_complain(provider, "no symbols: %s. Give the recorded kernel's vmlinux, unpacked.",
                          names->vmlinux_failure ? names->vmlinux_failure : "--vmlinux has neither code nor symbols");
    else if (!names->vmlinux)
        provider_complain(provider, "no symbols: the recorded kernel is not the running one. " CURE);
}

static bool find(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    struct kernel_names *names = (struct kernel_names *)provider;
    if (!names->opened)
        open_source(names);
    if (names->list ? !names->symbols : !names->vmlinux)
        return false;
    const uint64_t slide = names->list ? names->list_slide : vmlinux_slide(names);
    if (!(names->list ? kallsyms_find(names->symbols, "", address + slide, match)
                      : binary_find(names->vmlinux, address + slide, LOOKUP_RIGHT, match)))
        return false;
    match->start -= slide;
    return true;
}

static bool link_address(struct provider *provider, uint64_t address, uint64_t *linked)
{
    uint64_t offset;
    if (!binary_of(provider))
        return false;
    *linked = address + vmlinux_slide((struct kernel_names *)provider);
    return elf_file_offset_of(binary_layout(binary_of(provider)), *linked, &offset);
}

static struct bytes code(struct provider *provider, uint64_t address)
{
    /* The kernel patches itself, so a copy of its memory is truer than vmlinux. */
    const struct bytes copied = provider_kernel_memory(provider, address);
    uint64_t linked;
    if (copied.size > 0 || !link_address(provider, address, &linked))
        return copied;
    return elf_file_bytes_at(binary_layout(binary_of(provider)), linked);
}

static void release(struct provider *provider)
{
    free(((struct kernel_names *)provider)->vmlinux_failure);
}

const struct provider_calls kernel_provider = {
    sizeof(struct kernel_names), prefetch, find, binary_of, link_address, code, NULL, release,
};
