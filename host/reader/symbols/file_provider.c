/* Names for a program, a library or the vdso. */
#include <inttypes.h>
#include <unistd.h>

#include "symbols/file_check.h"
#include "symbols/layout.h"

#define DELETED_MARK " (deleted)"

struct file_names {
    struct provider provider;
    bool searched;
    /* Whether another file was then known to share the path. */
    bool knew_of_rival;
    struct binary *binary;
    /* What was found before that was known. Names may point into it. */
    struct binary *former;
    /* Added to an address in the module, it gives the offset in the binary. */
    uint64_t shift;
    /* Whether the search could go by a build id. */
    bool has_id;
    /* Why there is no binary. */
    char *failure;
    bool met_other_layout;
    bool missed;
};

static bool is_running_kernel(const struct provider *provider)
{
    const struct surroundings *around = provider->around;
    const struct build_id recorded = recorded_kernel_id(around->recording, provider->module->table);
    if (recorded.size == 0)
        return around->origin.release == SAME;
    const struct build_id running = running_kernel_id(around->binary_cache->system_root);
    return build_id_equal(&recorded, &running);
}

static void search_vdso(struct provider *provider, struct search *search)
{
    const struct surroundings *around = provider->around;
    const bool has_id = search->build_id.size > 0;
    search_elsewhere(search, around->binary_cache->symfs, "");
    /* A 32-bit process has another vdso than ours, and another name for it. */
    if (!found_layout(&search->found) && strcmp(provider->module->file, "[vdso]") == 0 &&
        (has_id || is_running_kernel(provider))) {
        search_offer(search, running_vdso());
        search_elsewhere(search, around->binary_cache->symfs, "");
    }
    search->failure = must_copy("the recorded kernel's vdso was not found");
}

/* Where the file lay. The caller frees it. */
static char *recorded_path(const struct provider *provider)
{
    const char *file = provider->module->file;
    const size_t mark = ends_with(file, DELETED_MARK) ? strlen(DELETED_MARK) : 0;
    const bool needs_slash = file[0] != '/' && *provider->around->binary_cache->symfs;
    return must_format("%s%.*s", needs_slash ? "/" : "", (int)(strlen(file) - mark), file);
}

/* For a place that is not worth a mention if the file is not there. */
static void search_quietly(struct provider *provider, struct search *search, const char *root, const char *path)
{
    AUTO_FREE char *whole = must_format("%s%s", root, path);
    char *failure = search->failure;
    const bool met_other_layout = search->met_other_layout;
    search->failure = NULL;
    if (!search->found.code && access(whole, R_OK) == 0)
        search_recorded_file(provider, search, root, path);
    free(search->failure);
    search->failure = failure;
    search->met_other_layout = met_other_layout;
}

/* A process that still runs holds on to a file that has been deleted or replaced. */
static void search_process(struct provider *provider, struct search *search)
{
    const struct module *module = provider->module;
    const struct surroundings *around = provider->around;
    if (around->origin.host == DIFFERENT || around->binary_cache->options.symfs)
        return;
    AUTO_FREE char *program = must_format("/proc/%d/exe", module->pid);
    AUTO_FREE char *mapped = must_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, module->pid,
                                         module->first_code.start, module->first_code.end);
    search_quietly(provider, search, around->binary_cache->system_root, program);
    search_quietly(provider, search, around->binary_cache->system_root, mapped);
}

static void search_file(struct provider *provider, struct search *search)
{
    const char *symfs = provider->around->binary_cache->symfs;
    AUTO_FREE char *path = recorded_path(provider);
    const struct container container = provider_container(provider);
    if (*container.root)
        search_quietly(provider, search, container.root, path);
    if (ends_with(provider->module->file, DELETED_MARK) && provider->module->file[0] == '/')
        search_quietly(provider, search, symfs, provider->module->file);
    /* The build id in perf's table is then that of the file which was refused. */
    if (!search_recorded_file(provider, search, symfs, path))
        search->build_id = (struct build_id){0};
    ((struct file_names *)provider)->has_id = search->build_id.size > 0;
    if (*container.root)
        search_elsewhere(search, container.root, path);
    search_elsewhere(search, symfs, path);
    if (!found_layout(&search->found)) {
        search_process(provider, search);
        search_elsewhere(search, symfs, path);
    }
}

/* Such as [uprobes] or [vsyscall]. The kernel makes them, and no file has names for them. */
static bool is_kernels_page(const struct module *module)
{
    return module->kind == MODULE_FILE && module->file[0] == '[' && module->build_id.size == 0;
}

static bool find_shift(const struct provider *provider, const struct elf_file *file, uint64_t *shift)
{
    const uint64_t in_place = -file->offset_in_archive;
    const bool fits = layout_shift(provider->module, file, shift);
    /* The file that was mapped is right, however a program chose to map it. */
    if ((fits && *shift == in_place) || !is_unchanged_file(provider, file->path))
        return fits;
    *shift = in_place;
    return true;
}

static bool fits_mapping(void *provider, const struct elf_file *file)
{
    return find_shift(provider, file, &(uint64_t){0});
}

/* Without `may_download`, a search that would have to ask a server is left for later. */
static struct binary *find_binary(struct provider *provider, bool may_download)
{
    struct file_names *names = (struct file_names *)provider;
    const struct module *module = provider->module;
    if ((names->searched && names->knew_of_rival == module->shares_path) || is_kernels_page(module))
        return names->binary;
    static const struct build_id no_id;
    names->has_id = has_own_build_id(module);
    struct search search = provider_search(provider, names->has_id ? module->build_id : no_id);
    search.code_offset = module->first_code.offset;
    search.fits_mapping = fits_mapping;
    search.context = provider;
    (module->kind == MODULE_VDSO ? search_vdso : search_file)(provider, &search);
    if (!may_download && !search.found.code && search.binary_cache->debuginfod.enabled) {
        found_files_close(&search.found);
        free(search.failure);
        return NULL;
    }
    names->searched = true;
    names->knew_of_rival = module->shares_path;
    names->former = names->binary;
    search_servers(&search, module->file);
    if (found_layout(&search.found))
        find_shift(provider, found_layout(&search.found), &names->shift);
    names->met_other_layout = search.met_other_layout;
    names->binary =
        found_layout(&search.found) ? binary_cache_intern(search.binary_cache, &search.found, BINARY_USER) : NULL;
    provider->binary_in_use = names->binary;
    free(names->failure);
    names->failure = search.failure;
    return names->binary;
}

static struct binary *binary_of(struct provider *provider)
{
    return find_binary(provider, true);
}

static void prefetch(struct provider *provider)
{
    struct binary *binary = find_binary(provider, false);
    if (binary)
        binary_prefetch(binary);
}

static bool find(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    struct file_names *names = (struct file_names *)provider;
    const bool found = binary_of(provider) && binary_find(names->binary, address + names->shift, match);
    if (found)
        match->start -= names->shift;
    names->missed |= !found;
    return found;
}

static struct module_file file_of(struct provider *provider)
{
    struct binary *binary = binary_of(provider);
    return (struct module_file){binary, ((struct file_names *)provider)->shift};
}

struct module_file symbolizer_file(struct symbolizer *symbolizer, const struct module *module)
{
    return symbolizer_binary(symbolizer, module) ? file_of(symbolizer_provider(symbolizer, module))
                                                 : (struct module_file){0};
}

bool module_file_link_address(struct module_file file, uint64_t address, uint64_t *link_address)
{
    return file.binary && binary_link_address(file.binary, address + file.shift, link_address);
}

struct bytes module_file_code(struct module_file file, uint64_t address)
{
    const struct elf_file *layout = file.binary ? binary_layout(file.binary) : NULL;
    address += file.shift;
    if (!layout || !layout->has_code || address >= layout->image.size)
        return (struct bytes){0};
    return (struct bytes){layout->image.data + address, layout->image.size - address};
}

static bool link_address(struct provider *provider, uint64_t address, uint64_t *linked)
{
    return module_file_link_address(file_of(provider), address, linked);
}

static struct bytes code(struct provider *provider, uint64_t address)
{
    return module_file_code(file_of(provider), address);
}

static void explain_absence(struct file_names *names)
{
    struct provider *provider = &names->provider;
    const char *cause = names->failure ?: "the file has neither code nor symbols";
    if (provider->module->kind == MODULE_VDSO) {
        const bool is_native = strcmp(provider->module->file, "[vdso]") == 0;
        provider_report(provider, (struct gap){is_native ? GAP_NO_VDSO : GAP_NO_32_BIT_VDSO,
                                               .subject = provider->module->file, .detail = cause});
    } else if (names->met_other_layout && !provider->around->binary_cache->options.symfs) {
        /* The build-id cache has room for only one file of a build. */
        provider_report(provider, (struct gap){GAP_OTHER_LAYOUT, .subject = provider->module->file, .detail = cause});
    } else if (provider->module->may_hold_jit_code && !names->has_id) {
        provider_report(provider, (struct gap){GAP_PRECOMPILED, .subject = provider->module->file, .detail = cause});
    } else {
        AUTO_FREE char *path = recorded_path(provider);
        provider_report_no_file(provider, path, names->has_id, cause);
    }
}

static void review(struct provider *provider)
{
    struct file_names *names = (struct file_names *)provider;
    if (is_kernels_page(provider->module))
        return;
    if (!binary_of(provider)) {
        explain_absence(names);
        return;
    }

    if (binary_report_failures(names->binary, provider->around->recording->account))
        return;
    /* Nobody has more names for the vdso. */
    if (!names->missed || provider->module->kind == MODULE_VDSO || !binary_is_stripped(names->binary))
        return;
    const uint32_t circumstances = (provider->around->binary_cache->debuginfod.enabled ? ASKS_SERVERS : 0) |
                                   (binary_build_id(names->binary)->size ? HAS_BUILD_ID : 0);
    provider_report(provider,
                    (struct gap){GAP_STRIPPED, .subject = provider->module->file, .circumstances = circumstances});
}

static void release(struct provider *provider)
{
    struct file_names *names = (struct file_names *)provider;

    binary_release(names->binary);
    binary_release(names->former);
    free(names->failure);
}

const struct provider_calls file_provider = {
    sizeof(struct file_names), prefetch, find, binary_of, link_address, code, review, release,
};
