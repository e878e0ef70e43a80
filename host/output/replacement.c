#include "output/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/os/files.h"
#include "util/temporary.h"

enum { PRIVATE_MODE = S_IRUSR | S_IWUSR, GROUP_SHIFT = 3 };

/* Its owner may always write it, so that the next run can replace it. */
static mode_t mode_allowed_by(const char *input, gid_t group)
{
    struct stat status;
    AUTO_FREE char *inner = must_format("%s/data", input);
    if (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &status) != 0
                                : stat(inner, &status) != 0 && stat(input, &status) != 0)
        return PRIVATE_MODE;
    if (status.st_gid == group)
        return PRIVATE_MODE | status.st_mode;
    /* A member of either group may or may not be in the other. */
    const mode_t for_all = status.st_mode & status.st_mode >> GROUP_SHIFT & S_IRWXO;
    return PRIVATE_MODE | for_all << GROUP_SHIFT | for_all;
}

/* Under sudo it is for the user who called. Only root can give a file away, and the result is as good without. */
static void set_owner(int descriptor, const struct stat *existing)
{
    const char *user = getenv("SUDO_UID");
    const char *group = getenv("SUDO_GID");
    if (existing ? fchown(descriptor, existing->st_uid, existing->st_gid) != 0
                 : user && group && geteuid() == 0 &&
                       fchown(descriptor, (uid_t)strtoul(user, NULL, 10), (gid_t)strtoul(group, NULL, 10)) != 0)
        errno = 0;
}

static mode_t mode_of_new_file(int descriptor, const string_list *inputs)
{
    struct stat own;
    const mode_t mask = umask(0);
    umask(mask);
    if (!inputs || fstat(descriptor, &own) != 0)
        return PRIVATE_MODE & ~mask;
    mode_t mode = DEFFILEMODE & ~mask;
    for (size_t at = 0; at < inputs->count; at++)
        mode &= mode_allowed_by(inputs->items[at], own.st_gid);
    return mode;
}

int replacement_open(struct replacement *replacement, const char *path, const struct stat *existing,
                     const string_list *inputs)
{
    AUTO_FREE char *target = follow_links(path);
    AUTO_FREE char *relative = folder_name(target);
    AUTO_FREE char *folder = realpath(relative, NULL);
    if (!folder)
        return -1;
    int descriptor = temporary_create_linkable(folder);
    if (descriptor < 0 && (descriptor = temporary_create(folder, &replacement->temporary)) < 0)
        return -1;
    replacement->target = must_format("%s/%s", folder, base_name(target));
    set_owner(descriptor, existing);
    fchmod(descriptor, existing ? existing->st_mode & ACCESSPERMS : mode_of_new_file(descriptor, inputs));
    return descriptor;
}

bool replacement_give_name(struct replacement *replacement, int descriptor)
{
    AUTO_FREE char *folder = folder_name(replacement->target);
    return replacement->temporary || temporary_link(descriptor, folder, &replacement->temporary);
}

bool replacement_commit(struct replacement *replacement, int descriptor)
{
    /* Some file systems cannot sync. */
    if ((fsync(descriptor) != 0 && errno != EINVAL) || !replacement_give_name(replacement, descriptor) ||
        !temporary_keep(replacement->temporary, replacement->target))
        return false;
    replacement->temporary = NULL;
    return true;
}

void replacement_free(struct replacement *replacement)
{
    temporary_remove(replacement->temporary);
    free(replacement->target);
}
