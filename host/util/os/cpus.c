#include "util/os/cpus.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "util/memory.h"

/* The first two words of a file, as numbers. What is missing or no number is 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[static 2])
{
    AUTO_FREE char *path = must_format("%s/%s", folder, name);
    char line[64] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            *line = '\0';
        fclose(file);
    }
    char *rest;
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

/* Without a quota, version 1 has -1 and version 2 has "max". */
static unsigned quota_of_group(const char *folder, bool is_version_1)
{
    long long quota[2];
    long long period[2];
    read_numbers(folder, is_version_1 ? "cpu.cfs_quota_us" : "cpu.max", quota);
    if (quota[0] <= 0)
        return UINT_MAX;
    if (is_version_1)
        read_numbers(folder, "cpu.cfs_period_us", period);
    else
        period[0] = quota[1];
    return period[0] > 0 ? (unsigned)MIN((quota[0] - 1) / period[0] + 1, UINT_MAX) : UINT_MAX;
}

/* A line is like "0::/user.slice" or "4:cpu,cpuacct:/docker/1f". In a container the group's folder may be missing,
 * since the group itself is mounted as the top one. */
static unsigned quota_of_line(const char *root, char *line)
{
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":") ?: "";
    char *group = strsep(&line, "\n");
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
    AUTO_FREE char *path = must_format("%s/proc/self/cgroup", root);
    FILE *groups = fopen(path, "re");
    if (!groups)
        return UINT_MAX;
    unsigned least = UINT_MAX;
    AUTO_FREE char *line = NULL;
    for (size_t room = 0; getline(&line, &room, groups) > 0;) {
        const unsigned quota = quota_of_line(root, line);
        least = MIN(least, quota);
    }
    fclose(groups);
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
