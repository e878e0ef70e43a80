/* Names for a program, a library or the vdso. */
#include "symbols/provider.h"

#define DELETED_MARK " (deleted)"

struct file_names {
    struct provider provider;
    bool searched;
    struct binary *binary;
    /* Why there is no binary. */
    char *failure;
    bool missed;
};

static bool is_running_kernel(const struct surroundings *around)
{
    const struct build_id recorded = recorded_kernel_id(around->recording);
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
        (has_id || is_running_kernel(around))) {
        search_offer(search, running_vdso());
        search_elsewhere(search, around->binary_cache->symfs, "");
    }
    search->failure = must_copy("the recorded kernel's vdso was not found");
}

static void search_file(struct provider *provider, struct search *search)
{
    const char *symfs = provider->around->binary_cache->symfs;
    const char *file = provider->module->file;
    const bool has_id = search->build_id.size > 0;
    /* What now has the path of a deleted file may be a copy of it, but only a build id can tell. */
    const size_t mark = has_id && ends_with(file, DELETED_MARK) ? strlen(DELETED_MARK) : 0;
    AUTO_FREE char *path =
        must_format("%s%.*s", file[0] == '/' || !*symfs ? "" : "/", (int)(strlen(file) - mark), file);

    const struct container container = provider_container(provider);
    if (*container.root)
        search_at(search, container.root, path);
    /* A process that lacks the file is another one with the same pid, and not worth a mention. */
    free(search->failure);
    search->failure = NULL;
    search_at(search, symfs, path);
    if (!has_id && search->found.code)
        provider_judge_file(provider, search->found.code);
    if (*container.root)
        search_elsewhere(search, container.root, path);
    search_elsewhere(search, symfs, path);
}

static struct binary *binary_of(struct provider *provider)
{
    struct file_names *names = (struct file_names *)provider;
    if (names->searched)
        return names->binary;
    names->searched = true;
    struct search search = {.binary_cache = provider->around->binary_cache, .build_id = provider->module->build_id};
    (provider->module->kind == MODULE_VDSO ? search_vdso : search_file)(provider, &search);
    search_servers(&search);
    if (found_layout(&search.found))
        names->binary = binary_cache_intern(search.binary_cache, &search.found, BINARY_USER);
    names->failure = search.failure;
    return names->binary;
}

static void prefetch(struct provider *provider)
{
    /* The search itself may download. */
    if (!provider->around->binary_cache->debuginfod.enabled && binary_of(provider))
        binary_prefetch(binary_of(provider));
}

static bool find(struct provider *provider, uint64_t address, struct symbol_match *match)
{
    struct file_names *names = (struct file_names *)provider;
    const bool found = binary_of(provider) && binary_find(names->binary, address, LOOKUP_RIGHT, match);
    names->missed |= !found;
    return found;
}

static bool link_address(struct provider *provider, uint64_t address, uint64_t *linked)
{
    return binary_of(provider) && binary_link_address(binary_of(provider), address, linked);
}

static struct bytes code(struct provider *provider, uint64_t address)
{
    const struct elf_file *file = binary_of(provider) ? binary_layout(binary_of(provider)) : NULL;
    if (!file || !file->has_code || address >= file->image.size)
        return (struct bytes){0};
    return (struct bytes){file->image.data + address, file->image.size - address};
}

static void review(struct provider *provider)
{
    const struct file_names *names = (struct file_names *)provider;
    if (!binary_of(provider))
        provider_complain(
            provider, "no symbols: %s. Give the recorded file with --symfs, or unpack a `perf archive` in ~/.debug.",
            names->failure ? names->failure : "the file has neither code nor symbols");
    /* Nobody has more names for the vdso. */
    else if (names->missed && provider->module->kind != MODULE_VDSO && binary_is_stripped(names->binary))
        provider_complain(provider, "some names are missing: the file is stripped. Install its debug symbols, or set "
                                    "DEBUGINFOD_URLS.");
}

static void release(struct provider *provider)
{
    free(((struct file_names *)provider)->failure);
}

const struct provider_calls file_provider = {
    sizeof(struct file_names), prefetch, find, binary_of, link_address, code, review, release,
};
