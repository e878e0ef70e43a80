#include "live/build_id_cache.h"

#include <errno.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "binary/elf_file.h"
#include "binary/search.h"
#include "output/users.h"
#include "stacks/frames.h"
#include "system/messages.h"
#include "util/os/files.h"
#include "util/os/folders.h"
#include "util/temporary.h"

/* perf makes a hard link, which loses the old build when `cp` writes a new one over it. */
static bool add_copy(const char *entry, const char *name, const struct elf_file *file)
{
    AUTO_FREE char *target = must_format("%s/%s", entry, name);
    char *temporary;
    const int descriptor = temporary_create(entry, &temporary);
    if (descriptor < 0)
        return false;
    const bool is_written = write_all(descriptor, file->image.data, file->image.size);
    if (close(descriptor) == 0 && is_written && temporary_keep(temporary, target))
        return true;
    const int cause = errno;
    temporary_remove(temporary);
    errno = cause;
    return false;
}

/* An entry is the folder PATH/ID, and .build-id has a link to it. False, with errno set, on failure. */
static bool add_entry(const struct binary_cache *binary_cache, const struct module *module,
                      const struct found_files *found)
{
    AUTO_FREE char *inner = must_format("%s/%s", module->file, build_id_text(&module->build_id).digits);
    AUTO_FREE char *entry = must_format("%s%s", binary_cache->build_id_folder, inner);
    AUTO_FREE char *link = build_id_cache_path(binary_cache, &module->build_id, "");
    AUTO_FREE char *link_folder = folder_name(link);
    AUTO_FREE char *from_link = must_format("../..%s", inner);
    const bool has_own_debug_file =
        found->symbols && found->symbols != found->code && !starts_with(found->symbols->path, DEBUG_FOLDER "/");
    return make_folders(entry, S_IRWXU, NULL) && make_folders(link_folder, S_IRWXU, NULL) &&
           (!has_own_debug_file || add_copy(entry, "debug", found->symbols)) && add_copy(entry, "elf", found->code) &&
           (unlink(link) == 0 || errno == ENOENT) && (symlink(from_link, link) == 0 || errno == EEXIST);
}

static bool is_in_folder_of(const char *path, uid_t user)
{
    struct stat status;
    if (lstat(path, &status) == 0)
        return status.st_uid == user;
    AUTO_FREE char *folder = folder_name(path);
    return strcmp(folder, path) != 0 && is_in_folder_of(folder, user);
}

/* Under sudo, the cache may be the caller's. It is then written with the caller's rights. Returns an errno, or 0. */
static int add_entry_as_owner(const struct binary_cache *binary_cache, const struct module *module,
                              const struct found_files *found)
{
    struct owner_ids owner;
    if (!find_sudo_caller(&owner) || !is_in_folder_of(binary_cache->build_id_folder, owner.user))
        owner = (struct owner_ids){geteuid(), getegid()};
    setfsgid(owner.group);
    setfsuid(owner.user);
    const int failure = add_entry(binary_cache, module, found) ? 0 : errno;
    setfsuid(geteuid());
    setfsgid(getegid());
    return failure;
}

static unsigned richness_of(const struct elf_file *file)
{
    return !!elf_file_section_of_type(file, SHT_SYMTAB).index + !!debug_section(file, "info").index;
}

/* A hard link is no copy, and a stripped program has the build id of the whole one. */
static bool is_as_good(const char *cached, const struct elf_file *code)
{
    struct elf_file *entry = elf_file_open(cached);
    const bool is_good = entry && build_id_equal(&entry->build_id, &code->build_id) &&
                         (entry->status.st_nlink == 1 || entry->status.st_ino != code->status.st_ino) &&
                         richness_of(entry) >= richness_of(code);
    elf_file_close(entry);
    return is_good;
}

/* Returns an errno, or 0. A file that is gone already is no failure. */
static int add_module(struct binary_cache *binary_cache, const struct module *module)
{
    AUTO_FREE char *cached = build_id_cache_path(binary_cache, &module->build_id, "elf");
    if (!cached)
        return 0;
    struct search search = {.binary_cache = binary_cache, .account = account_new(), .build_id = module->build_id};
    AUTO_FREE char *root = must_format("/proc/%d/root", module->pid);
    search_at(&search, "", module->file);
    search_at(&search, root, module->file);
    search_elsewhere(&search, "", module->file);
    const bool is_wanted = search.found.code && !is_as_good(cached, search.found.code);
    const int failure = is_wanted ? add_entry_as_owner(binary_cache, module, &search.found) : 0;
    found_files_close(&search.found);
    free(search.failure);
    account_free(search.account);
    return failure;
}

static bool is_from_distribution(const char *path)
{
    return starts_with(path, "/usr/") && !starts_with(path, "/usr/local/");
}

void build_id_cache_fill(struct session *session, struct binary_cache *binary_cache, bool is_whole_system)
{
    const struct modules *modules = &session->machine->modules;
    AUTO_FREE bool *has_frame = must_allocate(modules->by_id.count, sizeof *has_frame);
    for (ph_frame_id frame = 0; frame < frames_count(session->frames); frame++)
        has_frame[frames_get(session->frames, frame)->module] = true;
    for (size_t id = 0; id < modules->by_id.count; id++) {
        const struct module *module = modules->by_id.items[id];
        if (module->kind != MODULE_FILE || module->file[0] != '/' || !module->first_code.end ||
            (is_whole_system && !has_frame[id] && is_from_distribution(module->file)))
            continue;
        const int failure = add_module(binary_cache, module);
        if (!failure)
            continue;
        note("cannot add %s to the build-id cache %s: %s.\n"
             "The kept recording loses its names once its programs are rebuilt. Name another cache with --buildid-dir.",
             module->file, binary_cache->build_id_folder, strerror(failure));
        return;
    }
}
