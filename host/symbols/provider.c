#include "symbols/provider.h"

#include "util/os/files.h"

void provider_complain(struct provider *provider, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!provider->complaint)
        provider->complaint = must_vformat(format, arguments);
    va_end(arguments);
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

void provider_judge_file(struct provider *provider, const struct elf_file *file)
{
    const struct surroundings *around = provider->around;
    /* With --symfs the user vouches for the files, and copying them has changed their times. */
    if (*around->binary_cache->symfs)
        return;
    if (around->origin.host == DIFFERENT)
        provider_complain(provider,
                          DOUBTFUL_NAMES ": the recording is from the machine %s and has no build id for it. "
                                         "Give that machine's files with --symfs, or record with --buildid-mmap.",
                          around->recording->view.hostname);
    /* A package's files keep the time of their making, so the time of the last change counts. */
    else if (is_later(file->status.st_ctim, around->origin.ended))
        provider_complain(provider, DOUBTFUL_NAMES ": the file changed after the recording, which has no build id "
                                                   "for it. Record again, with --buildid-mmap.");
}

struct container provider_container(const struct provider *provider)
{
    const struct surroundings *around = provider->around;
    /* A container has a host name of its own, so that says nothing here. */
    const bool may_be_here = around->origin.release != DIFFERENT && !*around->binary_cache->symfs;
    return container_of(around->binary_cache->system_root, may_be_here ? provider->module->pid : 0,
                        around->origin.ended.tv_sec);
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
    return around->kernel_memory ? elf_file_bytes_at(around->kernel_memory, address) : (struct bytes){0};
}
