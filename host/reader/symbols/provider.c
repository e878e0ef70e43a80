#include "symbols/provider.h"

#include "util/os/files.h"

struct search provider_search(const struct provider *provider, struct build_id build_id)
{
    const struct surroundings *around = provider->around;
    return (struct search){
        .binary_cache = around->binary_cache, .account = around->recording->account, .build_id = build_id};
}

const struct watch *provider_changed_file(const struct provider *provider, enum look look)
{
    if (provider->watch && watch_sees_change(provider->watch, look))
        return provider->watch;
    return provider->binary_in_use ? binary_changed_file(provider->binary_in_use, look) : NULL;
}

void provider_report(struct provider *provider, struct gap gap)
{
    if (!provider->missing.list.count)
        gaps_add(&provider->missing, &gap);
}

/* The file may be gone, so its name counts too. */
static bool is_archive(const struct module *module, const char *path)
{
    struct elf_file *file = elf_file_open_mapped(path, module->first_code.offset);
    const bool has_member = file && file->offset_in_archive;
    elf_file_close(file);
    return has_member || ends_with(path, ".apk") || ends_with(path, ".zip") || ends_with(path, ".jar");
}

void provider_report_no_file(struct provider *provider, const char *path, bool has_build_id, const char *failure)
{
    const struct binary_cache *binary_cache = provider->around->binary_cache;
    AUTO_FREE char *in_symfs = must_format("%s%s", binary_cache->symfs, path);
    struct gap gap = {GAP_NO_FILE, .subject = path, .detail = failure,
                      .circumstances = !has_build_id && is_archive(provider->module, path) ? IS_IN_ARCHIVE : 0};
    if (provider->module->shares_path && !has_build_id) {
        gap.cause = GAP_FILES_SHARE_PATH;
    } else if (binary_cache->options.symfs) {
        gap.cause = GAP_NO_FILE_IN_SYMFS;
        gap.place = in_symfs;
    } else if (has_build_id) {
        gap.cause = GAP_NO_FILE_OF_BUILD;
        gap.place = binary_cache->options.build_id_folder;
    }
    provider_report(provider, gap);
}

struct container provider_container(const struct provider *provider)
{
    const struct surroundings *around = provider->around;
    /* A container has a host name of its own, so that says nothing here. */
    const bool may_be_here = around->origin.release != DIFFERENT && !*around->binary_cache->symfs;
    return container_of(around->binary_cache->system_root, may_be_here ? provider->module->pid : 0,
                        around->origin.ended / 1000000000);
}

struct bytes provider_kernel_memory(struct provider *provider, uint64_t address)
{
    struct surroundings *around = provider->around;
    if (!around->tried_kernel_memory && around->recording->kallsyms_copy) {
        AUTO_FREE char *folder = folder_name(around->recording->kallsyms_copy);
        AUTO_FREE char *path = must_format("%s/kcore", folder);
        around->kernel_memory = elf_file_open(path);
    }
    around->tried_kernel_memory = true;
    /* Only a processor trace needs it, whose decoder reports code that it cannot get. */
    return around->kernel_memory && !watch_sees_change(around->kernel_memory->watch, LOOK_QUICKLY)
               ? elf_file_bytes_at(around->kernel_memory, address)
               : (struct bytes){0};
}
