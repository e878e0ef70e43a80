/* The system call that glibc has no function for. */
#ifndef PERFHOST_UTIL_OS_PERF_EVENT_H
#define PERFHOST_UTIL_OS_PERF_EVENT_H

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The descriptor is closed on exec. -1 with errno set. */
static inline int open_perf_event(struct perf_event_attr *attr, pid_t task, int cpu, int group)
{
    return (int)syscall(SYS_perf_event_open, attr, task, cpu, group, PERF_FLAG_FD_CLOEXEC);
}

#endif
