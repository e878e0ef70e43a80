#include "live/planner/kernel_limits.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/memory.h"
#include "util/os/files.h"
#include "util/os/perf_event.h"

enum { USUAL_LOCKED_BYTES = 256 << 20, LOCKED_PART_OF_MEMORY = 64 };

/* The errno of opening an event that does nothing, or 0. */
static int try_event(struct perf_event_attr attr)
{
    attr.type = PERF_TYPE_SOFTWARE;
    attr.size = sizeof attr;
    attr.config = PERF_COUNT_SW_DUMMY;
    attr.disabled = 1;
    const int descriptor = open_perf_event(&attr, 0, -1, -1);
    return descriptor < 0 ? errno : close(descriptor);
}

bool may_sample_kernel(void)
{
    return try_event((struct perf_event_attr){0}) != EACCES;
}

bool kernel_maps_build_ids(void)
{
    return try_event((struct perf_event_attr){.exclude_kernel = 1, .build_id = 1}) != EINVAL;
}

uint32_t highest_frequency(void)
{
    AUTO_FREE char *text = read_text("/proc/sys/kernel/perf_event_max_sample_rate", NULL, NULL);
    return text && *text ? (uint32_t)strtoul(text, NULL, 10) : UINT32_MAX;
}

/* The allowance of kernel.perf_event_mlock_kb is left out: every perf of this user shares it. */
static uint64_t lockable_bytes(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};
    struct rlimit limit = {0};
    const uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    const uint64_t most = MIN(MAX(memory / LOCKED_PART_OF_MEMORY, USUAL_LOCKED_BYTES), memory / 8);
    if (syscall(SYS_capget, &header, held) == 0 && held[0].effective & CAP_TO_MASK(CAP_IPC_LOCK))
        return most;
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return MIN(limit.rlim_cur, most);
}

uint64_t lockable_buffer_size(uint64_t wanted)
{
    const uint64_t share = lockable_bytes() / (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    /* Each buffer has a page of header besides. */
    while (wanted && wanted + (uint64_t)getpagesize() > share)
        wanted /= 2;
    return wanted;
}

/* perf raises its soft limit by itself, after it has forked the command. */
uint64_t allow_descriptors(uint64_t wanted)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return wanted;
    const bool is_raised =
        limit.rlim_max < wanted && setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_cur, wanted}) == 0;
    return is_raised ? wanted : limit.rlim_max;
}
