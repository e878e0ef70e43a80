#include "output/users.h"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

bool find_sudo_caller(struct owner_ids *caller)
{
    const char *user = getenv("SUDO_UID");
    const char *group = getenv("SUDO_GID");
    if (!user || !group || geteuid() != 0)
        return false;
    *caller = (struct owner_ids){(uid_t)strtoul(user, NULL, 10), (gid_t)strtoul(group, NULL, 10)};
    return true;
}

bool user_is_self_or_system(uid_t user)
{
    /* In a user namespace, root's files have another number. */
    struct stat root;
    return user == 0 || user == geteuid() || (stat("/", &root) == 0 && user == root.st_uid);
}

bool user_is_stranger(uid_t user)
{
    struct owner_ids caller;
    return !user_is_self_or_system(user) && !(find_sudo_caller(&caller) && user == caller.user);
}

bool find_groups(uid_t user, group_list *groups)
{
    const struct passwd *entry = getpwuid(user);
    if (!entry)
        return false;
    int count = 1;
    do
        ARRAY_RESERVE(groups, (size_t)count);
    while (getgrouplist(entry->pw_name, entry->pw_gid, groups->items, &count) < 0 && (size_t)count > groups->capacity);
    groups->count = (size_t)count;
    return true;
}

bool group_is_private(gid_t group, uid_t user)
{
    const struct passwd *person = getpwuid(user);
    const struct group *entry = person && person->pw_gid == group ? getgrgid(group) : NULL;
    return entry && strcmp(entry->gr_name, person->pw_name) == 0 && !entry->gr_mem[0];
}
