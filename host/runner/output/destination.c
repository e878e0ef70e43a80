#include "output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "output/access.h"
#include "util/os/files_read.h"

enum { MAX_LINKS = 40 };

struct walk {
    struct destination *destination;
    const char *label;
    /* What is left of the path, and the way to the destination's folder so far, without the links. */
    char *rest;
    char *way;
    uid_t link_owners[MAX_LINKS];
    size_t link_count;
};

struct error *cannot_write(const char *label, int cause)
{
    const char *cure = cause == ENOSPC || cause == EDQUOT ? "Free some space, or write elsewhere with -o."
                       : cause == EFBIG  ? "Raise the limit on file size (ulimit -f), or write elsewhere."
                       : cause == ENOENT ? "Make its folder first."
                                         : "Name a file that you may write, in a folder that you may write.";
    return error_failed("cannot write %s: %s.\n%s", label, strerror(cause), cure);
}

/* It takes over `folder`. */
static void enter(struct walk *walk, int folder, const char *name)
{
    if (walk->destination->folder >= 0)
        close(walk->destination->folder);
    walk->destination->folder = folder;
    append_format(&walk->way, "%s/", name);
}

static struct error *start_at(struct walk *walk, const char *name)
{
    const int folder = open(*name ? name : "/", O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return cannot_write(walk->label, errno);
    free(walk->way);
    walk->way = NULL;
    enter(walk, folder, name);
    return NULL;
}

/* The kernel has this rule too, for those who switch it on, but not for a file that is renamed into place. */
static struct error *check_not_planted(const struct walk *walk, const struct stat *entry)
{
    struct stat folder;
    if (fstat(walk->destination->folder, &folder) != 0)
        return cannot_write(walk->label, errno);
    if (!(folder.st_mode & S_ISVTX) || !(folder.st_mode & (S_IWGRP | S_IWOTH)) || entry->st_uid == folder.st_uid ||
        !user_is_stranger(entry->st_uid))
        return NULL;
    return error_failed("cannot write %s: %s%s belongs to another user (uid %u), in a folder that is shared.\n"
                        "Name another file, or one in a folder of your own.",
                        walk->label, starts_with(walk->way, "./") ? walk->way + 2 : walk->way, walk->destination->name,
                        entry->st_uid);
}

static struct error *follow(struct walk *walk, const struct stat *link)
{
    char target[PATH_MAX];
    if (walk->link_count == MAX_LINKS)
        return cannot_write(walk->label, ELOOP);
    walk->link_owners[walk->link_count++] = link->st_uid;
    /* The text must be that of the link whose owner was judged. */
    struct stat again;
    const int descriptor = openat(walk->destination->folder, walk->destination->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_write(walk->label, errno);
    const bool is_same = fstat(descriptor, &again) == 0 && again.st_uid == link->st_uid;
    const ssize_t length = is_same ? readlinkat(descriptor, "", target, sizeof target) : -1;
    close(descriptor);
    if (length <= 0)
        return cannot_write(walk->label, EAGAIN);
    AUTO_FREE char *after = walk->rest;
    walk->rest = must_format("%.*s%s", (int)length, target, after);
    return target[0] == '/' ? start_at(walk, "") : NULL;
}

static bool is_in_proc(int folder)
{
    struct statfs system;
    return fstatfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Takes the next name off the path. */
static struct error *step(struct walk *walk, bool *arrived)
{
    struct destination *destination = walk->destination;
    const char *start = walk->rest + strspn(walk->rest, "/");
    const size_t length = strcspn(start, "/");
    if (!length)
        return cannot_write(walk->label, EISDIR);
    free(destination->name);
    destination->name = must_format("%.*s", (int)length, start);
    memmove(walk->rest, start + length, strlen(start + length) + 1);

    /* The links in /proc are the kernel's own, and their text may be no path. */
    const bool in_proc = is_in_proc(destination->folder);
    struct stat *status = &destination->status;
    destination->exists =
        fstatat(destination->folder, destination->name, status, in_proc ? 0 : AT_SYMLINK_NOFOLLOW) == 0;
    if (!destination->exists && (errno != ENOENT || *walk->rest))
        return cannot_write(walk->label, errno);
    if (destination->exists && !S_ISDIR(status->st_mode))
        TRY(check_not_planted(walk, status));
    if (destination->exists && S_ISLNK(status->st_mode))
        return follow(walk, status);
    *arrived = !*walk->rest;
    destination->is_open_file = in_proc;
    if (*arrived)
        return NULL;
    const int folder =
        openat(destination->folder, destination->name, O_PATH | O_DIRECTORY | O_CLOEXEC | (in_proc ? 0 : O_NOFOLLOW));
    if (folder < 0)
        return cannot_write(walk->label, errno);
    enter(walk, folder, destination->name);
    return NULL;
}

static void list_folders(struct destination *destination)
{
    AUTO_FREE char *way_up = must_copy(".");
    for (struct stat status; fstatat(destination->folder, way_up, &status, 0) == 0; append_format(&way_up, "/..")) {
        if (destination_is_under(destination, &status))
            break;
        *ARRAY_PUSH(&destination->folders) = status;
    }
}

static bool leads_to_folder(const struct destination *destination, const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && is_same_inode(&status, destination->folders.items);
}

static struct error *find_paths(const struct walk *walk)
{
    struct destination *destination = walk->destination;
    list_folders(destination);
    if (!destination->folders.count)
        return cannot_write(walk->label, errno);
    AUTO_FREE char *plain = realpath(walk->way, NULL);
    AUTO_FREE char *held = must_format("/proc/self/fd/%d", destination->folder);
    if (leads_to_folder(destination, plain))
        destination->plain_folder_path = must_copy(plain);
    const char *path = leads_to_folder(destination, held) ? held : destination->plain_folder_path;
    if (!path)
        return cannot_write(walk->label, EACCES);
    destination->folder_path = must_copy(path);
    return NULL;
}

/* Root would lend the link's owner its rights. */
static struct error *check_link_owner(const struct walk *walk, uid_t owner)
{
    const struct destination *destination = walk->destination;
    if (geteuid() != 0 || user_is_self_or_system(owner))
        return NULL;
    AUTO_FREE char *path = destination_path(destination);
    struct access access = destination->exists ? access_of_file(path, &destination->status)
                                               : access_of_file(destination->folder_path, destination->folders.items);
    const bool may_write = access_rights_of_user(&access, owner) & W_OK;
    access_free(&access);
    if (may_write)
        return NULL;
    return error_failed("cannot write %s: a link of uid %u leads it to %s/%s, which that user may not write.\n"
                        "Remove the link, or name that file itself.",
                        walk->label, owner, destination->plain_folder_path ?: walk->way, destination->name);
}

static struct error *walk_to_end(struct walk *walk)
{
    TRY(start_at(walk, walk->rest[0] == '/' ? "" : "."));
    for (bool arrived = false; !arrived;)
        TRY(step(walk, &arrived));
    TRY(find_paths(walk));
    for (size_t at = 0; at < walk->link_count; at++)
        TRY(check_link_owner(walk, walk->link_owners[at]));
    return NULL;
}

struct error *destination_find(struct destination *destination, const char *path)
{
    *destination = (struct destination){must_copy(""), .folder = -1};
    struct walk walk = {destination, path, must_copy(path)};
    struct error *error = walk_to_end(&walk);
    free(walk.rest);
    free(walk.way);
    return error;
}

void destination_free(struct destination *destination)
{
    if (destination->name && destination->folder >= 0)
        close(destination->folder);
    free(destination->name);
    free(destination->folder_path);
    free(destination->plain_folder_path);
    free(destination->folders.items);
    *destination = (struct destination){0};
}

char *destination_path(const struct destination *destination)
{
    return must_format("%s/%s", destination->folder_path, destination->name);
}

bool destination_is_under(const struct destination *destination, const struct stat *folder)
{
    for (size_t at = 0; at < destination->folders.count; at++)
        if (is_same_inode(&destination->folders.items[at], folder))
            return true;
    return false;
}

int destination_own_descriptor(const struct destination *destination)
{
    const bool is_own = destination->is_open_file && (leads_to_folder(destination, "/proc/self/fd") ||
                                                      leads_to_folder(destination, "/proc/thread-self/fd"));
    char *end;
    const long number = strtol(destination->name, &end, 10);
    return is_own && !*end ? (int)number : -1;
}

static bool others_may_write(const char *path, const struct stat *status)
{
    struct access access = access_of_file(path, status);
    bool found = !access.entries.count;
    for (size_t at = 0; at < access.entries.count; at++) {
        const struct access_entry *entry = &access.entries.items[at];
        if (entry->rights & W_OK && entry->tag != ACL_USER_OBJ)
            found |= entry->tag != ACL_GROUP_OBJ || !group_is_private(status->st_gid, status->st_uid);
    }
    access_free(&access);
    return found;
}

bool destination_has_safe_path(const struct destination *destination)
{
    AUTO_FREE char *path = must_copy(destination->folder_path);
    for (size_t at = 0; at < destination->folders.count; at++, append_format(&path, "/..")) {
        const struct stat *folder = &destination->folders.items[at];
        if (user_is_stranger(folder->st_uid) || (!(folder->st_mode & S_ISVTX) && others_may_write(path, folder)))
            return false;
    }
    return destination->plain_folder_path;
}
