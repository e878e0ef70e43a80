#include "symbols/jit/jit_file.h"

#include <errno.h>
#include <signal.h>

#include "symbols/file_check.h"
#include "util/os/files.h"

/* Only a file that is not there lets the search go on. Any other failure is for its reader to meet. */
static bool try_path(struct jit_file *file, const char *folder, const char *separator, const char *name)
{
    char *path = must_format("%s%s%s", folder, separator, name);
    struct stat status;
    if (stat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR))
        free(path);
    else
        file->path = path;
    return file->path;
}

static void search(struct jit_file *file, const struct provider *provider)
{
    const struct surroundings *around = provider->around;
    const struct symbol_options *options = &around->binary_cache->options;
    const struct module *module = provider->module;
    if ((options->jit_folder && try_path(file, options->jit_folder, "/", base_name(module->file))) ||
        (options->symfs && try_path(file, around->binary_cache->symfs, "/", module->file)))
        return;
    const struct container container = provider_container(provider);
    AUTO_FREE char *inner_map = must_format("/tmp/perf-%d.map", container.inner_pid);
    if (*container.root &&
        try_path(file, container.root, "", module->kind == MODULE_PERF_MAP ? inner_map : module->file))
        return;
    file->is_foreign = try_path(file, "", "", module->file) && around->origin.host == DIFFERENT &&
                       !is_recorded_inode(provider, file->path);
    if (file->is_foreign) {
        free(file->path);
        file->path = NULL;
    }
}

bool jit_file_is_due(struct jit_file *file, const struct provider *provider)
{
    if (file->searched && !provider->around->origin.is_stream)
        return false;
    file->searched = true;
    if (!file->path)
        search(file, provider);
    return file->path;
}

void jit_file_review(const struct jit_file *file, struct provider *provider)
{
    struct gap gap = {.subject = provider->module->file,
                      .place = provider->around->binary_cache->options.jit_folder,
                      .circumstances = provider->module->kind == MODULE_PERF_MAP ? IS_PERF_MAP : 0};
    if (file->failure) {
        gap.cause = GAP_BAD_JIT_FILE;
        gap.subject = file->path;
        gap.detail = file->failure == EINVAL ? "not a regular file" : strerror(file->failure);
    } else if (file->is_foreign) {
        gap.cause = GAP_FOREIGN_JIT_FILE;
        gap.detail = provider->around->recording->view.hostname;
    } else if (!file->path) {
        gap.cause = gap.place ? GAP_NO_JIT_FILE_IN_FOLDER : GAP_NO_JIT_FILE;
    }
    if (gap.cause)
        provider_report(provider, gap);
}

bool jit_writer_is_alive(const struct provider *provider)
{
    /* Signal 0 sends nothing. */
    const int32_t pid = provider->module->pid;
    return provider->around->origin.is_stream && pid > 0 && (kill(pid, 0) == 0 || errno == EPERM);
}
