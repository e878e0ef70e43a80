#include "output/access.h"

#include <endian.h>
#include <errno.h>
#include <linux/limits.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_ACL "system.posix_acl_access"
#define DEFAULT_ACL "system.posix_acl_default"

enum { ALL_RIGHTS = R_OK | W_OK | X_OK, GROUP_SHIFT = 3, OWNER_SHIFT = 6, ENTRIES_OF_MODE = 3 };

struct stored_acl {
    struct posix_acl_xattr_header header;
    struct posix_acl_xattr_entry entries[XATTR_SIZE_MAX / sizeof(struct posix_acl_xattr_entry)];
};

static bool is_masked(uint16_t tag)
{
    return tag == ACL_USER || tag == ACL_GROUP_OBJ || tag == ACL_GROUP;
}

static void add_mode(struct access *access, mode_t mode)
{
    *ARRAY_PUSH(&access->entries) = (struct access_entry){ACL_USER_OBJ, mode >> OWNER_SHIFT & ALL_RIGHTS};
    *ARRAY_PUSH(&access->entries) = (struct access_entry){ACL_GROUP_OBJ, mode >> GROUP_SHIFT & ALL_RIGHTS};
    *ARRAY_PUSH(&access->entries) = (struct access_entry){ACL_OTHER, mode & ALL_RIGHTS};
}

/* `mode` counts when there is no such ACL. */
static void add_acl(struct access *access, const char *path, const char *name, mode_t mode)
{
    AUTO_FREE struct stored_acl *acl = must_resize(NULL, 1, sizeof *acl);
    const ssize_t size = getxattr(path, name, acl, XATTR_SIZE_MAX);
    if (size < 0 && (errno == ENODATA || errno == ENOTSUP))
        add_mode(access, mode);
    if (size < (ssize_t)sizeof acl->header || le32toh(acl->header.a_version) != POSIX_ACL_XATTR_VERSION)
        return;
    uint16_t mask = ALL_RIGHTS;
    for (size_t at = 0; at < ((size_t)size - sizeof acl->header) / sizeof *acl->entries; at++) {
        const struct posix_acl_xattr_entry *stored = &acl->entries[at];
        const struct access_entry entry = {le16toh(stored->e_tag), le16toh(stored->e_perm), le32toh(stored->e_id)};
        if (entry.tag == ACL_MASK)
            mask = entry.rights;
        else
            *ARRAY_PUSH(&access->entries) = entry;
    }
    for (size_t at = 0; at < access->entries.count; at++)
        if (is_masked(access->entries.items[at].tag))
            access->entries.items[at].rights &= mask;
}

struct access access_of_file(const char *path, const struct stat *status)
{
    struct access access = {{status->st_uid, status->st_gid}, S_ISDIR(status->st_mode)};
    add_acl(&access, path, ACCESS_ACL, status->st_mode);
    return access;
}

struct access access_of_new_file(const char *folder)
{
    struct access access = {0};
    const mode_t mask = umask(ACCESSPERMS & ~S_IRWXU);
    umask(mask);
    add_acl(&access, folder, DEFAULT_ACL, ~mask);
    for (size_t at = 0; at < access.entries.count; at++)
        access.entries.items[at].rights &= R_OK | W_OK;
    return access;
}

void access_free(struct access *access)
{
    free(access->entries.items);
    *access = (struct access){0};
}

static bool is_for_group(const struct access *access, const struct access_entry *entry, gid_t group)
{
    return entry->tag == ACL_GROUP_OBJ ? access->owner.group == group : entry->tag == ACL_GROUP && entry->id == group;
}

/* The rights that all the entries with one of these tags share. Those for the group `*except` do not count. */
static unsigned least_rights(const struct access *access, unsigned tags, const gid_t *except)
{
    unsigned rights = access->entries.count ? ALL_RIGHTS : 0;
    for (size_t at = 0; at < access->entries.count; at++) {
        const struct access_entry *entry = &access->entries.items[at];
        if (entry->tag & tags && !(except && is_for_group(access, entry, *except)))
            rights &= entry->rights;
    }
    return rights;
}

/* Adds the rights of the entries for a group, and tells whether there is one. */
static bool add_rights_of_group(const struct access *access, gid_t group, unsigned *rights)
{
    bool found = false;
    for (size_t at = 0; at < access->entries.count; at++) {
        if (is_for_group(access, &access->entries.items[at], group)) {
            *rights |= access->entries.items[at].rights;
            found = true;
        }
    }
    return found;
}

static unsigned rights_in_unknown_groups(const struct access *access, const gid_t *except)
{
    return least_rights(access, ACL_GROUP_OBJ | ACL_GROUP | ACL_OTHER, except);
}

unsigned access_rights_of_user(const struct access *access, uid_t user)
{
    /* The owner can change the mode. */
    if (user == 0 || user == access->owner.user)
        return ALL_RIGHTS;
    for (size_t at = 0; at < access->entries.count; at++)
        if (access->entries.items[at].tag == ACL_USER && access->entries.items[at].id == user)
            return access->entries.items[at].rights;
    group_list groups = {0};
    if (!find_groups(user, &groups))
        return rights_in_unknown_groups(access, NULL);
    unsigned rights = 0;
    bool is_member = false;
    for (size_t at = 0; at < groups.count; at++)
        is_member |= add_rights_of_group(access, groups.items[at], &rights);
    free(groups.items);
    return is_member ? rights : least_rights(access, ACL_OTHER, NULL);
}

unsigned access_rights_of_entry(const struct access *access, const struct access_entry *entry, gid_t group)
{
    if (entry->tag == ACL_USER)
        return access_rights_of_user(access, entry->id);
    unsigned rights = 0;
    if (entry->tag == ACL_OTHER)
        rights = rights_in_unknown_groups(access, &group);
    else if (!add_rights_of_group(access, entry->tag == ACL_GROUP ? entry->id : group, &rights))
        rights = rights_in_unknown_groups(access, NULL);
    /* Any user with an entry of their own may be among them. */
    return rights & least_rights(access, ACL_USER, NULL);
}

static struct posix_acl_xattr_entry stored_entry(struct access_entry entry)
{
    return (struct posix_acl_xattr_entry){htole16(entry.tag), htole16(entry.rights), htole32(entry.id)};
}

void access_apply(const struct access *access, int descriptor)
{
    unsigned shared = 0;
    for (size_t at = 0; at < access->entries.count; at++)
        shared |= access->entries.items[at].tag == ACL_USER_OBJ ? 0 : access->entries.items[at].rights;
    const bool needs_acl = shared && access->entries.count > ENTRIES_OF_MODE;
    AUTO_FREE struct stored_acl *acl = must_resize(NULL, 1, sizeof *acl);
    acl->header.a_version = htole32(POSIX_ACL_XATTR_VERSION);
    size_t count = 0;
    mode_t mode = 0;
    for (size_t at = 0; at < access->entries.count; at++) {
        const struct access_entry entry = access->entries.items[at];
        /* With an empty mask the kernel would skip the entries that deny, so it has the rights of the others too. */
        if (entry.tag == ACL_OTHER && needs_acl)
            acl->entries[count++] = stored_entry((struct access_entry){ACL_MASK, (uint16_t)shared});
        if (entry.tag & (ACL_USER | ACL_GROUP) && !needs_acl)
            continue;
        acl->entries[count++] = stored_entry(entry);
        mode |= (mode_t)entry.rights << (entry.tag == ACL_USER_OBJ ? OWNER_SHIFT
                                         : entry.tag == ACL_OTHER  ? 0
                                                                   : GROUP_SHIFT);
    }
    /* An ACL of three entries sets the mode, and is not kept. */
    if (count && fsetxattr(descriptor, ACCESS_ACL, acl, sizeof acl->header + count * sizeof *acl->entries, 0) != 0 &&
        !needs_acl && (fremovexattr(descriptor, ACCESS_ACL) == 0 || errno == ENODATA || errno == ENOTSUP))
        fchmod(descriptor, mode);
}
