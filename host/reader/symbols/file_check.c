#include "symbols/file_check.h"

#include <errno.h>
#include <unistd.h>

#include "util/os/files.h"
#include "util/os/inode.h"

/* How a file compares with a mapping record. */
enum inode_match {
    INODE_UNTOLD,
    INODE_SAME,
    /* The file system is the same, so the file that was mapped is gone from the path. */
    INODE_REPLACED,
    /* The mapping was of another file system, such as a container's. */
    INODE_ELSEWHERE,
};

static bool is_on_device(const struct inode_number *number, const struct file_identity *recorded)
{
    return number->device_major == recorded->device_major && number->device_minor == recorded->device_minor;
}

/* Files get new inodes when they are moved to a new disk. Containers have devices without a major number. */
static bool is_removed_disk(const struct surroundings *around, const struct file_identity *recorded)
{
    AUTO_FREE char *path = must_format("%s/sys/dev/block/%u:%u", around->binary_cache->system_root,
                                       recorded->device_major, recorded->device_minor);
    return recorded->device_major != 0 && access(path, F_OK) != 0 && errno == ENOENT;
}

static enum inode_match match_inode(const struct provider *provider, const char *path, const struct inode *inode)
{
    const struct file_identity *recorded = &provider->module->identity;
    const enum likeness host = provider->around->origin.host;
    if (!recorded->inode)
        return INODE_UNTOLD;
    const bool has_generations = recorded->generation && inode->generation;
    const bool has_number = inode->number.inode == recorded->inode;
    if (has_number && has_generations && inode->generation == recorded->generation)
        return INODE_SAME;
    /* Two machines may well give one number to different files. */
    if (host == DIFFERENT)
        return INODE_UNTOLD;
    if (has_number)
        return has_generations ? INODE_REPLACED : INODE_SAME;
    if (is_on_device(&inode->number, recorded))
        return INODE_REPLACED;
    if (is_removed_disk(provider->around, recorded))
        return INODE_UNTOLD;
    struct inode_number mapped = inode->number;
    if (inode_number_when_mapped(path, &mapped) && mapped.inode == recorded->inode)
        return INODE_SAME;
    return is_on_device(&mapped, recorded) ? INODE_REPLACED : host == SAME ? INODE_ELSEWHERE : INODE_UNTOLD;
}

bool is_recorded_inode(const struct provider *provider, const char *path)
{
    struct inode inode;
    return inode_at(path, &inode) && match_inode(provider, path, &inode) == INODE_SAME;
}

bool has_own_build_id(const struct module *module)
{
    return module->build_id.size > 0 && !(module->has_listed_id && module->shares_path);
}

/* The files that are installed together: those of the distribution, or those under one prefix. The caller frees it. */
static char *installation_of(const char *path)
{
    static const char *const system[] = {"/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/"};
    static const char *const parts[] = {"/bin", "/sbin", "/lib", "/lib64", "/libexec"};
    for (size_t at = 0; at < LENGTH_OF(system); at++) {
        if (starts_with(path, system[at]) && !starts_with(path, "/usr/local/"))
            return must_copy("/usr");
    }
    char *folder = folder_name(path);
    for (size_t at = 0; at < LENGTH_OF(parts); at++) {
        if (ends_with(folder, parts[at]))
            folder[strlen(folder) - strlen(parts[at])] = '\0';
    }
    return folder;
}

static enum likeness *likeness_of_installation(struct installations *known, const char *path)
{
    AUTO_FREE char *name = installation_of(path);
    return ARRAY_REACH(&known->likenesses, strings_intern(&known->names, name));
}

static void weigh_build_id(struct installations *known, const char *path, const struct build_id *id)
{
    if (path[0] != '/' || id->size == 0)
        return;
    struct elf_file *file = elf_file_open(path);
    if (!file && (errno == ENOENT || errno == ENOTDIR))
        return;
    enum likeness *likeness = likeness_of_installation(known, path);
    *likeness = *likeness != DIFFERENT && file && build_id_equal(&file->build_id, id) ? SAME : DIFFERENT;
    elf_file_close(file);
}

/* Whether other files of its installation have their recorded build ids here, and none has another. */
static bool has_same_installation(const struct provider *provider, const char *path)
{
    struct installations *known = &provider->around->installations;
    const struct recording *recording = provider->around->recording;
    const struct modules *modules = provider->module->table;
    for (; known->listed_files < recording->listed_files.count; known->listed_files++)
        weigh_build_id(known, recording->listed_paths.by_id.items[known->listed_files],
                       &recording->listed_files.items[known->listed_files].build_id);
    for (size_t id = known->modules; id < modules->by_id.count; id++) {
        const struct module *other = modules->by_id.items[id];
        bool *is_compared = ARRAY_REACH(&known->compared_modules, other->view.id);
        if (!other->has_listed_id && !*is_compared)
            weigh_build_id(known, other->file, &other->build_id);
        *is_compared = true;
    }
    known->modules = next_vacancy(&modules->vacant, modules->by_id.count);
    return *likeness_of_installation(known, path) == SAME;
}

static int64_t when_mapped(const struct provider *provider)
{
    const struct surroundings *around = provider->around;
    const uint64_t time = provider->module->first_code.time ?: around->recording->view.first_sample_time;
    return latest_wall_time(&around->origin, around->recording, time);
}

static int64_t when_last_sampled(const struct provider *provider)
{
    const struct surroundings *around = provider->around;
    return latest_wall_time(&around->origin, around->recording, around->recording->view.last_sample_time);
}

/* perf reads the build ids for its table at the end, from whatever then lies at each path. */
static bool came_during_recording(const struct provider *provider, enum inode_match match, const struct inode *inode)
{
    if (match == INODE_SAME)
        return inode->written >= provider->around->origin.began && inode->written <= provider->around->origin.ended &&
               inode->written > when_mapped(provider) && inode->written <= when_last_sampled(provider);
    return match == INODE_REPLACED && (inode->born ?: inode->changed) <= when_last_sampled(provider) &&
           inode->changed > when_mapped(provider);
}

static bool is_newer_than_mapping(const struct provider *provider, enum inode_match match, const struct inode *inode)
{
    /* A package's files keep the time of their making, so the time of their birth counts too. A new link or mode
     * changes neither. */
    const struct origin *origin = &provider->around->origin;
    const int64_t time = origin->host == DIFFERENT ? inode->written : MAX(inode->written, inode->born);
    return time > origin->ended || (match == INODE_SAME && is_since_boot(time) && time > when_mapped(provider));
}

bool is_unchanged_file(const struct provider *provider, const char *path)
{
    struct inode inode;
    return inode_at(path, &inode) && match_inode(provider, path, &inode) == INODE_SAME &&
           !is_newer_than_mapping(provider, INODE_SAME, &inode);
}

/* Why a file that has no build id to vouch for it is not to be used, or NULL. */
static char *doubt_without_id(const struct provider *provider, const char *path, const char *recorded_path)
{
    const struct surroundings *around = provider->around;
    const struct module *module = provider->module;
    struct inode inode;
    if (!inode_at(path, &inode))
        return must_format("%s cannot be read (%s)", path, strerror(errno));
    const enum inode_match match = match_inode(provider, path, &inode);
    if (match != INODE_SAME && module->shares_path)
        return must_format("several files had the path %s during the recording", module->file);
    /* With --symfs the user vouches for the files, and copying them has changed their inodes and times. */
    if (around->binary_cache->options.symfs && !module->shares_path)
        return NULL;
    /* `perf inject --jit` writes these after the recording, and makes up their generation. */
    if (module->is_injected && inode.number.inode == module->identity.inode)
        return NULL;
    if (match == INODE_REPLACED || (match != INODE_SAME && strcmp(recorded_path, module->file) != 0))
        return must_format("%s has been replaced since it was mapped", path);
    if (is_newer_than_mapping(provider, match, &inode))
        return must_format("%s has changed since it was mapped", path);
    if (match == INODE_ELSEWHERE && !has_same_installation(provider, recorded_path))
        return must_format("the recorded %s was on another file system, such as a container's", recorded_path);
    if (match == INODE_UNTOLD && around->origin.host == DIFFERENT && !has_same_installation(provider, recorded_path))
        return must_format("the recording is from the machine %s, and nothing shows that %s is the same file here",
                           around->recording->view.hostname, path);
    return NULL;
}

/* The same for a file that has the build id in the recording's table. */
static char *doubt_with_listed_id(const struct provider *provider, const char *path)
{
    struct inode inode;
    if (provider->around->binary_cache->options.symfs || provider->around->origin.host == DIFFERENT)
        return NULL;
    if (!inode_at(path, &inode))
        return must_format("%s cannot be read (%s)", path, strerror(errno));
    /* Anything that has not been touched since the recording began was there all along. */
    if (inode.changed < provider->around->origin.began ||
        !came_during_recording(provider, match_inode(provider, path, &inode), &inode))
        return NULL;
    return must_format("%s was replaced during the recording, and perf listed the later file's build id", path);
}

bool search_recorded_file(struct provider *provider, struct search *search, const char *root, const char *path)
{
    if (search->found.code)
        return true;
    const struct build_id wanted = search->build_id;
    search_at(search, root, path);
    const struct elf_file *file = found_layout(&search->found);
    if (!file || (wanted.size > 0 && !provider->module->has_listed_id))
        return true;
    char *doubt =
        wanted.size > 0 ? doubt_with_listed_id(provider, file->path) : doubt_without_id(provider, file->path, path);
    if (!doubt)
        return true;
    found_files_close(&search->found);
    search->build_id = wanted;
    free(search->failure);
    search->failure = doubt;
    return false;
}
