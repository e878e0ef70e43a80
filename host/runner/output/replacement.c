#include "output/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/os/files.h"
#include "util/os/files_read.h"
#include "util/temporary.h"

/* SQLite takes paths of up to 512 bytes. */
enum { LONGEST_FOLDER_FOR_LIBRARIES = 400 };

int replacement_open(struct replacement *replacement)
{
    const char *folder = replacement->destination.folder_path;
    replacement->target = destination_path(&replacement->destination);
    if (replacement->destination.exists && faccessat(AT_FDCWD, replacement->target, W_OK, AT_EACCESS) != 0)
        return -1;
    /* A command may yet make the file, and run it. */
    if (replacement->destination.exists || replacement->audience.has_stream)
        files_read_make_wanted();
    const int descriptor = temporary_create_linkable(folder);
    return descriptor >= 0 ? descriptor : temporary_create(folder, &replacement->temporary);
}

static bool give_name(struct replacement *replacement, int descriptor)
{
    return replacement->temporary ||
           temporary_link(descriptor, replacement->destination.folder_path, &replacement->temporary);
}

bool replacement_can_have_path(const struct replacement *replacement)
{
    return replacement->plain_path ||
           (replacement->target && destination_has_safe_path(&replacement->destination) &&
            strlen(replacement->destination.plain_folder_path) < LONGEST_FOLDER_FOR_LIBRARIES);
}

const char *replacement_path(struct replacement *replacement, int descriptor)
{
    if (!replacement->plain_path && give_name(replacement, descriptor))
        replacement->plain_path =
            must_format("%s/%s", replacement->destination.plain_folder_path, base_name(replacement->temporary));
    return replacement->plain_path;
}

/* Under sudo a new file is for the user who called. Only root can give a file away, and the result is as good without.
 */
static void set_owner(const struct replacement *replacement, int descriptor, const struct access *old)
{
    struct owner_ids owner = {(uid_t)-1, (gid_t)-1};
    find_sudo_caller(&owner);
    if (old && audience_has_user(&replacement->audience, old->owner.user))
        owner.user = old->owner.user;
    if (old)
        owner.group = old->owner.group;
    if (fchown(descriptor, owner.user, owner.group) != 0)
        (void)!fchown(descriptor, (uid_t)-1, owner.group);
}

/* A file that was there keeps the rights of those who may read the inputs, and gives none to a group that is new to it.
 * The owner of a new file may always write it, so that the next run can replace it. */
static void set_access(struct replacement *replacement, int descriptor, const struct stat *existing)
{
    struct access old = existing ? access_of_file(replacement->target, existing) : (struct access){0};
    struct access access = existing ? access_of_file(replacement->target, existing)
                                    : access_of_new_file(replacement->destination.folder_path);
    set_owner(replacement, descriptor, existing ? &old : NULL);
    struct stat own;
    if (fstat(descriptor, &own) != 0)
        access_free(&access);
    for (size_t at = 0; at < access.entries.count; at++) {
        struct access_entry *entry = &access.entries.items[at];
        if (entry->tag == ACL_USER_OBJ)
            continue;
        const unsigned before = entry->rights;
        const unsigned allowed = audience_rights(&replacement->audience, entry, own.st_gid);
        entry->rights &= !existing ? allowed : allowed & R_OK ? before : 0;
        if (existing && own.st_gid != existing->st_gid)
            entry->rights &= access_rights_of_entry(&old, entry, own.st_gid);
        replacement->has_fewer_readers |= existing && before & ~entry->rights & R_OK;
    }
    access_apply(&access, descriptor);
    access_free(&access);
    access_free(&old);
}

static bool keep_as(struct replacement *replacement, const char *path)
{
    if (!temporary_keep(replacement->temporary, path))
        return false;
    replacement->temporary = NULL;
    return true;
}

static void keep_beside_target(struct replacement *replacement, int descriptor)
{
    AUTO_FREE char *suffix = must_format(".%08x", arc4random());
    AUTO_FREE char *path = must_format("%s%s", replacement->target, suffix);
    set_access(replacement, descriptor, NULL);
    if (keep_as(replacement, path))
        replacement->suffix = must_copy(suffix);
}

static bool find_target(const struct replacement *replacement, struct stat *status)
{
    return replacement->target && lstat(replacement->target, status) == 0 && S_ISREG(status->st_mode);
}

bool replacement_has_target(const struct replacement *replacement)
{
    return find_target(replacement, &(struct stat){0});
}

bool replacement_commit(struct replacement *replacement, int descriptor)
{
    /* Some file systems cannot sync. */
    if ((fsync(descriptor) != 0 && errno != EINVAL) || !give_name(replacement, descriptor))
        return false;
    struct stat target;
    const bool exists = find_target(replacement, &target);
    replacement->target_was_read = exists && files_read_have(&target);
    if (replacement->target_was_read) {
        if (replacement->audience.has_stream)
            keep_beside_target(replacement, descriptor);
        errno = EEXIST;
        return false;
    }
    /* A file that came during the run was not judged, so nothing is taken from it. */
    const struct destination *destination = &replacement->destination;
    const bool is_known = exists && destination->exists && target.st_uid == destination->status.st_uid;
    set_access(replacement, descriptor, is_known ? &target : NULL);
    return keep_as(replacement, replacement->target);
}

void replacement_free(struct replacement *replacement)
{
    temporary_remove(replacement->temporary);
    destination_free(&replacement->destination);
    audience_free(&replacement->audience);
    free(replacement->target);
    free(replacement->plain_path);
    free(replacement->suffix);
}
