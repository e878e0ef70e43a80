#include "util/os/cpus.h"

#include <limits.h>
#include <sched.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/os/files.h"

/* Without a quota, version 1 has -1 and version 2 has "max". Version 2 has the period after the quota. */
static unsigned quota_of_group(const char *folder, bool is_version_1)
{
    AUTO_FREE char *limit = read_under(folder, is_version_1 ? "/cpu.cfs_quota_us" : "/cpu.max", NULL);
    char *after_quota;
    const long long quota = strtoll(limit ?: "", &after_quota, 10);
    if (quota <= 0)
        return UINT_MAX;
    AUTO_FREE char *period_file = is_version_1 ? read_under(folder, "/cpu.cfs_period_us", NULL) : NULL;
    const long long period = strtoll(is_version_1 ? period_file ?: "" : after_quota, NULL, 10);
    return period > 0 ? (unsigned)MIN((quota - 1) / period + 1, UINT_MAX) : UINT_MAX;
}

/* A line is like "0::/user.slice" or "4:cpu,cpuacct:/docker/1f". In a container the group's folder may be missing,
 * since the group itself is mounted as the top one. */
static unsigned quota_of_line(const char *root, char *line)
{
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":") ?: "";
    char *group = line;
    AUTO_FREE char *list = must_format(",%s,", controllers);
    if (!group || (*controllers && !strstr(list, ",cpu,")))
        return UINT_MAX;
    unsigned least = UINT_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        AUTO_FREE char *folder = must_format("%s/sys/fs/cgroup/%s%s", root, controllers, group);
        const unsigned quota = quota_of_group(folder, *controllers);
        least = MIN(least, quota);
    }
    return least;
}

unsigned cgroup_cpu_quota(const char *root)
{
    AUTO_FREE char *groups = read_under(root, "/proc/self/cgroup", NULL);
    unsigned least = UINT_MAX;
    for (char *rest = groups; rest;) {
        const unsigned quota = quota_of_line(root, strsep(&rest, "\n"));
        least = MIN(least, quota);
    }
    return least;
}

unsigned allowed_cpu_count(void)
{
    cpu_set_t allowed;
    const long count =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)MAX(count, 1);
}

unsigned usable_cpu_count(void)
{
    const unsigned allowed = allowed_cpu_count();
    const unsigned quota = cgroup_cpu_quota("");
    return MIN(allowed, quota);
}
