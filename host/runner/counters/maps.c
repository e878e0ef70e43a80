/* The CPU map and the thread map. Both are sorted, and hold nothing twice. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "counters/set.h"
#include "util/number_list.h"

/* Sets `chosen[cpu]` to 1 for each CPU of a list such as "0,2-3". Returns their number, or 0 for a bad list. */
static uint32_t mark_cpus(const char *list, int32_t *chosen)
{
    uint32_t count = 0;
    for (struct number_span span; *list;) {
        if (!number_list_next(&list, true, &span) || span.last >= MAX_COUNTED_CPUS)
            return 0;
        for (int32_t cpu = span.first; cpu <= span.last; cpu++) {
            count += !chosen[cpu];
            chosen[cpu] = 1;
        }
    }
    return count;
}

ph_status counters_parse_cpus(ph_counters *counters, const char *list)
{
    char online[CPU_LIST_SIZE];
    if (!list && !counters_read_file(online, sizeof online, "%s/devices/system/cpu/online", counters->sysfs))
        return counters_fail(counters, "cannot read %s/devices/system/cpu/online: %s.\nName the CPUs, as in 0,2-3.",
                             counters->sysfs, strerror(errno));
    list = list ? list : online;
    int32_t *cpus = calloc(MAX_COUNTED_CPUS, sizeof *cpus);
    if (!cpus)
        return counters_fail(counters, "out of memory");
    const uint32_t count = mark_cpus(list, cpus);
    if (count == 0) {
        free(cpus);
        return counters_fail(counters, "'%s' is not a list of CPUs.\nWrite it like 0,2-3, with numbers below %d.", list,
                             MAX_COUNTED_CPUS);
    }
    /* The marks are replaced by the numbers, which never overtake them. */
    for (uint32_t cpu = 0, found = 0; found < count; cpu++)
        if (cpus[cpu])
            cpus[found++] = (int32_t)cpu;
    free(counters->cpus);
    counters->cpus = cpus;
    counters->cpu_count = count;
    return PH_CONTINUE;
}

ph_status counters_add_thread(ph_counters *counters, int32_t tid, bool listed)
{
    if (tid < UNBOUND)
        return counters_fail(counters, "%d is not a thread id", tid);
    uint32_t at = counters->thread_count;
    while (at && counters->threads[at - 1].tid > tid)
        at--;
    if (at && counters->threads[at - 1].tid == tid)
        return PH_CONTINUE;
    struct counted_thread *threads =
        counters_grow(counters, counters->threads, counters->thread_count, sizeof *threads);
    if (!threads)
        return PH_ERROR;
    memmove(threads + at + 1, threads + at, (counters->thread_count++ - at) * sizeof *threads);
    threads[at] = (struct counted_thread){tid, listed};
    counters->threads = threads;
    return PH_CONTINUE;
}

ph_status counters_list_process(ph_counters *counters, int32_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = opendir(path);
    if (!folder && errno == ENOENT)
        return counters_fail(counters, "there is no process %d", pid);
    if (!folder)
        return counters_fail(counters, "cannot list the threads of process %d: %s", pid, strerror(errno));
    ph_status status = PH_CONTINUE;
    for (const struct dirent *entry; status == PH_CONTINUE && (entry = readdir(folder));)
        if (isdigit((unsigned char)entry->d_name[0]))
            status = counters_add_thread(counters, (int32_t)strtol(entry->d_name, NULL, 10), true);
    closedir(folder);
    return status;
}

bool counters_serves_cpu(const ph_counters *counters, const struct counted_event *event, int32_t cpu)
{
    /* The kernel takes any one CPU for its socket. */
    if (!event->cpus || cpu == UNBOUND || (event->is_uncore && counters->cpu_count == 1))
        return true;
    struct number_span span;
    for (const char *list = event->cpus; number_list_next(&list, true, &span);)
        if (span.first <= cpu && cpu <= span.last)
            return true;
    return false;
}
