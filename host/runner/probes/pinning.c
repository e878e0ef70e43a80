#include "probes/pinning.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "util/number_list.h"
#include "util/os/perf_event.h"

static bool hold(pins *held, struct perf_event_attr attr, pid_t task, int cpu)
{
    attr.size = sizeof attr;
    attr.disabled = true;
    const int descriptor = open_perf_event(&attr, task, cpu, -1);
    if (descriptor >= 0)
        *ARRAY_PUSH(held) = descriptor;
    return descriptor >= 0 || errno == ESRCH;
}

/* An inherited event whose samples have its count must stay with its task, so the kernel swaps no set that has one. */
static bool pin_thread(pins *held, pid_t thread)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
                                         .inherit = true};
    return hold(held, attr, thread, -1);
}

static bool pin_process(pins *held, pid_t process)
{
    AUTO_FREE char *path = must_format("/proc/%d/task", process);
    DIR *threads = opendir(path);
    int cause = 0;
    for (const struct dirent *entry; threads && !cause && (entry = readdir(threads));)
        if (*entry->d_name != '.' && !pin_thread(held, (pid_t)strtol(entry->d_name, NULL, 10)))
            cause = errno;
    if (threads)
        closedir(threads);
    errno = cause;
    return !cause;
}

bool pin_tasks(pins *held, const char *tasks)
{
    struct number_span task;
    while (tasks && *tasks && number_list_next(&tasks, false, &task))
        if (!pin_process(held, task.first))
            return false;
    return tasks || pin_thread(held, 0);
}

bool pin_everywhere(pins *held, uint64_t tracepoint)
{
    return hold(held, (struct perf_event_attr){.type = PERF_TYPE_TRACEPOINT, .config = tracepoint}, -1, sched_getcpu());
}

void pins_free(pins *held)
{
    for (size_t at = 0; at < held->count; at++)
        close(held->items[at]);
    free(held->items);
}
