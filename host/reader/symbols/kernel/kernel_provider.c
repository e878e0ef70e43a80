/* Names for the kernel itself, from a kallsyms list or from vmlinux. */
#include <errno.h>
#include <unistd.h>

#include "symbols/kernel/kernel_sources.h"

struct kernel_names {
    struct provider provider;

    bool searched;
    struct binary *vmlinux;
    char *vmlinux_failure;
    bool tried_to_place_vmlinux;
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
    return id->size > 0 ? *id : recorded_kernel_id(provider->around->recording, provider->module->table);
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
    struct search search = provider_search(provider, kernel_id(provider));
    const char *given = search.binary_cache->options.vmlinux;
    if (given)
        search_at(&search, "", given);
    else if (search.build_id.size > 0)
        search_usual_places(provider, &search);
    if (!given || search.found.code)
        search_elsewhere(&search, search.binary_cache->symfs, "");
    if (found_layout(&search.found))
        names->provider.binary_in_use = names->vmlinux =
            binary_cache_intern(search.binary_cache, &search.found, BINARY_KERNEL);
    names->vmlinux_failure = search.failure;
    return names->vmlinux;
}

/* The kernel's debug file is huge, so it is fetched only when nothing else has names. */
static void download_vmlinux(struct kernel_names *names)
{
    struct search search = provider_search(&names->provider, kernel_id(&names->provider));
    search_servers_for_debug_file(&search, "the kernel");
    if (found_layout(&search.found))
        names->provider.binary_in_use = names->vmlinux =
            binary_cache_intern(search.binary_cache, &search.found, BINARY_KERNEL);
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

/* The address of a symbol in a list or in vmlinux, or 0. */
static uint64_t address_in(const struct kallsyms *symbols, struct binary *vmlinux, const char *name)
{
    uint64_t address = 0;
    if (symbols)
        return kallsyms_landmark(symbols, name);
    return binary_address_of(vmlinux, name, &address) ? address : 0;
}

/* perf records the kernel from its anchor to the end of its code, or in newer versions of its data. */
static bool has_recorded_length(const struct module *module, const struct kallsyms *symbols, struct binary *vmlinux,
                                uint64_t anchor)
{
    const uint64_t end = anchor + module->end - module->start;
    return anchor && (end == address_in(symbols, vmlinux, "_etext") || end == address_in(symbols, vmlinux, "_edata"));
}

/* Each boot may put the kernel elsewhere. The symbols are a list, or else vmlinux. False if they cannot be placed. */
static bool find_slide(struct provider *provider, const struct kallsyms *symbols, struct binary *vmlinux,
                       const char *path, uint64_t *slide)
{
    static const char *const usual_anchors[] = {"_text", "_stext"};
    const struct module *module = provider->module;
    if (module->anchor_name && module->anchor_address) {
        const uint64_t anchor = address_in(symbols, vmlinux, module->anchor_name);
        *slide = anchor - module->anchor_address;
        if (!anchor)
            provider_report(provider, (struct gap){GAP_NO_ANCHOR, .subject = path, .detail = module->anchor_name});
        return anchor;
    }
    /* `perf inject -B` drops the anchor's name, but the mapping still starts there. */
    for (size_t at = 0; module->start && at < LENGTH_OF(usual_anchors); at++) {
        const uint64_t anchor = address_in(symbols, vmlinux, usual_anchors[at]);
        *slide = anchor - module->start;
        if (has_recorded_length(module, symbols, vmlinux, anchor))
            return true;
    }
    /* Who gives a list vouches that it is from the recorded boot. */
    *slide = 0;
    if (symbols && given_kallsyms(provider->around))
        return true;
    provider_report(provider, (struct gap){GAP_UNPLACED_KERNEL});
    return false;
}

static bool place_vmlinux(struct kernel_names *names)
{
    if (!names->tried_to_place_vmlinux)
        names->placed_vmlinux = find_slide(&names->provider, NULL, names->vmlinux, binary_layout(names->vmlinux)->path,
                                           &names->vmlinux_slide);
    names->tried_to_place_vmlinux = true;
    return names->placed_vmlinux;
}

/* The kernel's length differs from build to build. With an equal release it shows the same kernel, and else only with
 * an equal place. */
static bool is_proven(const struct provider *provider, const struct kallsyms *symbols)
{
    const struct module *module = provider->module;
    const struct origin *origin = &provider->around->origin;
    const uint64_t anchor = module->anchor_name ? kallsyms_landmark(symbols, module->anchor_name) : 0;
    const bool same_length = has_recorded_length(module, symbols, NULL, anchor);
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
    const struct kallsyms *symbols = kallsyms_file_symbols(names->list);
    const int cause = errno;
    provider->watch = kallsyms_file_watch(names->list);
    if (watch_sees_change(provider->watch, LOOK_QUICKLY))
        return;
    if (!symbols) {
        provider_report(provider, (struct gap){GAP_BAD_KALLSYMS, .subject = path, .detail = strerror(cause)});
    } else if (kallsyms_is_empty(symbols)) {
        provider_report(provider, (struct gap){GAP_HIDDEN_KALLSYMS, .subject = path,
                                               .circumstances = given_kallsyms(provider->around) ? HAS_KALLSYMS : 0});
    } else if (!names->needs_proof || is_proven(provider, symbols)) {
        names->symbols = find_slide(provider, symbols, NULL, path, &names->list_slide) ? symbols : NULL;
    } else {
        provider_report(provider, (struct gap){GAP_UNPROVEN_KERNEL});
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
        provider_report(provider, (struct gap){GAP_STRIPPED_VMLINUX, .subject = binary_layout(names->vmlinux)->path});
    else if (!names->vmlinux && given)
        provider_report(provider,
                        (struct gap){GAP_BAD_VMLINUX, .subject = given,
                                     .detail = names->vmlinux_failure ?: "--vmlinux has neither code nor symbols"});
    else if (!names->vmlinux)
        provider_report(provider, (struct gap){GAP_OTHER_KERNEL});
}

static bool find(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    struct kernel_names *names = (struct kernel_names *)provider;
    if (!names->opened)
        open_source(names);
    if (names->list ? !names->symbols : !names->vmlinux || !place_vmlinux(names))
        return false;
    const uint64_t slide = names->list ? names->list_slide : names->vmlinux_slide;
    if (!(names->list ? kallsyms_find(names->symbols, "", address + slide, match)
                      : binary_find(names->vmlinux, address + slide, match)))
        return false;
    match->start -= slide;
    return true;
}

static bool link_address(struct provider *provider, uint64_t address, uint64_t *linked)
{
    uint64_t offset;
    struct kernel_names *names = (struct kernel_names *)provider;
    if (!binary_of(provider) || !place_vmlinux(names))
        return false;
    *linked = address + names->vmlinux_slide;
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

static void review(struct provider *provider)
{
    const struct kernel_names *names = (struct kernel_names *)provider;
    if (names->vmlinux && !names->list)
        binary_report_failures(names->vmlinux, provider->around->recording->account);
}

static void release(struct provider *provider)
{
    struct kernel_names *names = (struct kernel_names *)provider;
    binary_release(names->vmlinux);
    free(names->vmlinux_failure);
}

const struct provider_calls kernel_provider = {
    sizeof(struct kernel_names), prefetch, find, binary_of, link_address, code, review, release,
};
