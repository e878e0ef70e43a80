/* How many CPUs this process can keep busy. */
#ifndef PERFHOST_UTIL_OS_CPUS_H
#define PERFHOST_UTIL_OS_CPUS_H

/* The smaller of the two below. */
unsigned usable_cpu_count(void);
/* Those that it may run on. */
unsigned allowed_cpu_count(void);
/* The least time that its cgroup or one above it grants, in CPUs, rounded up; UINT_MAX without a quota. /proc and /sys
 * are looked for under `root`. */
unsigned cgroup_cpu_quota(const char *root);

#endif
