#include "util/os/cache_files.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "util/os/files.h"
#include "util/temporary.h"

char *cache_folder_of_user(void)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache && cache[0] == '/')
        return must_format("%s/perfhost", cache);
    return home && home[0] == '/' ? must_format("%s/.cache/perfhost", home) : NULL;
}

int cache_file_open(const char *path, uint64_t *size)
{
    const int descriptor = peek_at_regular_file(path);
    struct stat status;
    if (descriptor < 0)
        return -1;
    if (fstat(descriptor, &status) != 0 || status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH)) {
        close(descriptor);
        return -1;
    }
    *size = (uint64_t)status.st_size;
    return descriptor;
}

/* Makes up to `missing` folders. Under sudo it leaves nothing in another user's home. */
static bool have_own_folder(const char *path, int missing)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && status.st_uid != geteuid() && status.st_uid != 0)
        return false;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) && (status.st_uid == geteuid() || status.st_mode & S_ISVTX);
    AUTO_FREE char *parent = folder_name(path);
    return missing > 0 && have_own_folder(parent, missing - 1) && (mkdir(path, S_IRWXU) == 0 || errno == EEXIST);
}

/* The run's own outputs may need the same disk, so a file takes only a small part of what is free. */
static bool has_room(const char *folder, uint64_t size)
{
    enum { LARGEST_SHARE = 8 };
    struct rlimit limit;
    struct statvfs disk;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur && statvfs(folder, &disk) == 0 &&
           size <= (uint64_t)disk.f_bavail * disk.f_frsize / LARGEST_SHARE;
}

bool cache_draft_begin(struct cache_draft *draft, const char *top, const char *path, uint64_t size)
{
    AUTO_FREE char *folder = folder_name(path);
    *draft = (struct cache_draft){.descriptor = -1};
    if (!have_own_folder(top, 2) || !have_own_folder(folder, 1) || !has_room(folder, size))
        return false;
    draft->descriptor = temporary_create_linkable(folder);
    if (draft->descriptor < 0)
        draft->descriptor = temporary_create(folder, &draft->temporary);
    return draft->descriptor >= 0;
}

void cache_draft_end(struct cache_draft *draft, const char *path, bool is_whole)
{
    AUTO_FREE char *folder = folder_name(path);
    if (!is_whole || !(draft->temporary || temporary_link(draft->descriptor, folder, &draft->temporary)) ||
        !temporary_keep(draft->temporary, path))
        temporary_remove(draft->temporary);
    draft->temporary = NULL;
}
