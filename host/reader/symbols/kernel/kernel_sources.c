#include "symbols/kernel/kernel_sources.h"

#include <errno.h>
#include <unistd.h>

struct kallsyms_file *given_kallsyms(const struct surroundings *around)
{
    const char *path = around->binary_cache->options.kallsyms;
    path = path ? path : around->recording->kallsyms_copy;
    return path ? kallsyms_file_of(around->binary_cache, path) : NULL;
}

struct kallsyms_file *cached_kallsyms(const struct surroundings *around, const struct build_id *kernel_id)
{
    AUTO_FREE char *path = build_id_cache_path(around->binary_cache, kernel_id, "kallsyms");
    return path && (access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR && errno != EACCES))
               ? kallsyms_file_of(around->binary_cache, path)
               : NULL;
}

enum likeness likeness_to_running_kernel(const struct surroundings *around, const struct build_id *kernel_id)
{
    const struct build_id running = running_kernel_id(around->binary_cache->system_root);
    if (kernel_id->size > 0 && running.size > 0)
        return build_id_equal(kernel_id, &running) ? SAME : DIFFERENT;
    /* Two builds may have one release, so an equal one proves nothing. */
    return around->origin.release == DIFFERENT ? DIFFERENT : UNTOLD;
}
