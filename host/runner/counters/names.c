/* The names that perf gives to hardware, software, cache and raw events. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "counters/set.h"

enum { LONGEST_RAW_CONFIG = 16, CACHE_OPERATION_SHIFT = 8, CACHE_RESULT_SHIFT = 16, SOFTWARE_CGROUP_SWITCHES = 11 };

static const struct named_event {
    const char *name;
    const char *alias;
    uint32_t type;
    uint32_t config;
} named_events[] = {
    {"cycles", "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", "branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"bus-cycles", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {"stalled-cycles-frontend", "idle-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", "idle-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"ref-cycles", NULL, PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"cpu-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"context-switches", "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", "migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"minor-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"alignment-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS},
    {"emulation-faults", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS},
    {"dummy", NULL, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY},
    {"cgroup-switches", NULL, PERF_TYPE_SOFTWARE, SOFTWARE_CGROUP_SWITCHES},
    {0},
};

static bool named_event(const char *name, struct perf_event_attr *attr)
{
    for (const struct named_event *event = named_events; event->name; event++) {
        if (strcmp(name, event->name) == 0 || (event->alias && strcmp(name, event->alias) == 0)) {
            attr->type = event->type;
            attr->config = event->config;
            return true;
        }
    }
    return false;
}

/* Such as L1-dcache-load-misses. The lists are in the order of the kernel's numbers. */
static bool cache_event(const char *name, struct perf_event_attr *attr)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node", NULL};
    static const char *const operations[][2] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}, {NULL}};
    for (unsigned cache = 0; caches[cache]; cache++) {
        const size_t length = strlen(caches[cache]);
        if (strncasecmp(name, caches[cache], length) != 0 || name[length] != '-')
            continue;
        for (unsigned operation = 0; operations[operation][0]; operation++) {
            const bool misses = strcmp(name + length + 1, operations[operation][1]) == 0;
            if (misses || strcmp(name + length + 1, operations[operation][0]) == 0) {
                attr->type = PERF_TYPE_HW_CACHE;
                attr->config = cache | operation << CACHE_OPERATION_SHIFT | (unsigned)misses << CACHE_RESULT_SHIFT;
                return true;
            }
        }
    }
    return false;
}

static bool raw_event(const char *name, struct perf_event_attr *attr)
{
    if (*name++ != 'r')
        return false;
    name += strncmp(name, "0x", 2) == 0 ? 2 : 0;
    const size_t digits = strspn(name, "0123456789abcdefABCDEF");
    if (digits == 0 || digits > LONGEST_RAW_CONFIG || name[digits])
        return false;
    attr->type = PERF_TYPE_RAW;
    attr->config = strtoull(name, NULL, 16);
    return true;
}

bool counters_generic_event(const char *name, struct perf_event_attr *attr)
{
    return named_event(name, attr) || cache_event(name, attr) || raw_event(name, attr);
}
