/* Who may do what with a file, by its owner, its mode and its POSIX ACL. Rights are R_OK, W_OK and X_OK. */
#ifndef PERFHOST_OUTPUT_ACCESS_H
#define PERFHOST_OUTPUT_ACCESS_H

#include <linux/posix_acl.h>
#include <sys/stat.h>

#include "output/users.h"

struct access_entry {
    /* ACL_USER_OBJ, ACL_USER, ACL_GROUP_OBJ, ACL_GROUP or ACL_OTHER. */
    uint16_t tag;
    /* The ACL's mask is already applied. */
    uint16_t rights;
    /* For ACL_USER and ACL_GROUP. */
    uint32_t id;
};

/* A mode alone is three entries. Without entries, nobody but the owner has any right. */
struct access {
    struct owner_ids owner;
    bool is_folder;
    ARRAY(struct access_entry) entries;
};

/* `status` is that of `path`. An ACL that cannot be read gives no entries. */
struct access access_of_file(const char *path, const struct stat *status);
/* What a file gets when it is made in `folder`: the folder's default ACL, or else what the umask leaves. */
struct access access_of_new_file(const char *folder);
void access_free(struct access *access);

/* The rights that a user is sure to have. */
unsigned access_rights_of_user(const struct access *access, uid_t user);
/* The rights that everyone is sure to have whom `entry` stands for, in a file whose group is `group`. */
unsigned access_rights_of_entry(const struct access *access, const struct access_entry *entry, gid_t group);

/* Gives a private file these entries, in place of any that it inherited. Where that fails, it stays private. */
void access_apply(const struct access *access, int descriptor);

#endif
