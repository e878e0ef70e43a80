/* Why the kernel refused to open a counter, and what to do about it. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "counters/set.h"

/* The highest kernel.perf_event_paranoid that lets any user count each of these. */
enum { PARANOID_FOR_CPUS = 0, PARANOID_FOR_KERNEL = 1, PARANOID_FOR_USER_SPACE = 2 };

static ph_status no_permission(ph_counters *counters, const struct counted_event *event, int32_t tid)
{
    char paranoid[16];
    if (!counters_read_file(paranoid, sizeof paranoid, "/proc/sys/kernel/perf_event_paranoid"))
        strcpy(paranoid, "unknown");
    const int level = tid == UNBOUND                ? PARANOID_FOR_CPUS
                      : !event->attr.exclude_kernel ? PARANOID_FOR_KERNEL
                                                    : PARANOID_FOR_USER_SPACE;
    return counters_fail(counters,
                         "no permission to count %s%s: kernel.perf_event_paranoid is %s.\n"
                         "Run as root or with CAP_PERFMON, or: sudo sysctl kernel.perf_event_paranoid=%d\n"
                         "Another user's process needs root, and a container must allow perf_event_open.",
                         event->name, tid == UNBOUND ? " on whole CPUs" : "", paranoid, level);
}

static ph_status unsupported(ph_counters *counters, const struct counted_event *event, int cause)
{
    const uint32_t type = event->attr.type;
    const char *cure = "Try it without modifiers, outside a group, or on whole CPUs.";
    if (cause != EINVAL && (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW))
        cure = "Many virtual machines have no hardware counters: use a software event such as task-clock.";
    return counters_fail(counters, "the event %s is not supported here (%s).\n%s", event->name, strerror(cause), cure);
}

ph_status counters_refusal(ph_counters *counters, const struct counted_event *event, int32_t cpu, int32_t tid,
                           int cause)
{
    switch (cause) {
    case EACCES:
    case EPERM:
        return no_permission(counters, event, tid);
    case ESRCH:
        return counters_fail(counters, "there is no thread %d", tid);
    case EMFILE:
        return counters_fail(counters,
                             "too many open files to count %s: each event needs one for each CPU and thread.\n"
                             "Raise the limit with ulimit -n, or count fewer.",
                             event->name);
    case ENOSYS:
        return counters_fail(counters,
                             "this kernel or sandbox has no perf_event_open, so it cannot count %s.\n"
                             "It needs CONFIG_PERF_EVENTS.",
                             event->name);
    case EINVAL:
    case ENODEV:
        if (cpu != UNBOUND && (cause == ENODEV || cpu >= sysconf(_SC_NPROCESSORS_CONF)))
            return counters_fail(counters, "cannot count %s on CPU %d, which is not online.\nSee lscpu.", event->name,
                                 cpu);
        return unsupported(counters, event, cause);
    case ENOENT:
    case ENXIO:
    case EOPNOTSUPP:
        return unsupported(counters, event, cause);
    default:
        return counters_fail(counters, "cannot count %s: %s", event->name, strerror(cause));
    }
}
