/* The users that an output has to do with: who runs perfhost, who asked for that with sudo, and everyone else. */
#ifndef PERFHOST_OUTPUT_USERS_H
#define PERFHOST_OUTPUT_USERS_H

#include <sys/types.h>

#include "util/memory.h"

struct owner_ids {
    uid_t user;
    gid_t group;
};

/* False unless perfhost runs as root under sudo. */
bool find_sudo_caller(struct owner_ids *caller);
/* Whether it is the user that perfhost runs as, or the system. */
bool user_is_self_or_system(uid_t user);
/* Whether it is none of those, nor the caller of sudo. */
bool user_is_stranger(uid_t user);

typedef ARRAY(gid_t) group_list;

/* False for a user whom the system does not list, and who may so be in any group. */
bool find_groups(uid_t user, group_list *groups);
/* Whether it is the group that many systems make for one user alone. */
bool group_is_private(gid_t group, uid_t user);

#endif
