/* What a ph_counters holds, shared by the files of this folder. As a library it reports a lack of memory, and never
 * ends the program. */
#ifndef PERFHOST_COUNTERS_SET_H
#define PERFHOST_COUNTERS_SET_H

#include <linux/perf_event.h>
#include <stdbool.h>

#include "counters/counters.h"

/* A format, which takes the path of sysfs. */
#define PMU_FOLDER "%s/bus/event_source/devices/"

enum {
    MAX_COUNTED_EVENTS = 1 << 14,
    MAX_COUNTED_CPUS = 1 << 16,
    COUNTED_NAME_SIZE = 256,
    UNIT_SIZE = 32,
    CPU_LIST_SIZE = 8192,
    COUNTERS_MESSAGE_SIZE = 1024,
    /* In a map: any CPU, or every thread. */
    UNBOUND = -1,
};

struct counted_event {
    /* It has room for a ":u". */
    char name[COUNTED_NAME_SIZE + sizeof ":u"];
    struct perf_event_attr attr;
    /* The index of the first event of its group; its own when it is in none. */
    uint32_t leader;
    /* Whether the user chose among user space, the kernel and the hypervisor. */
    bool levels_chosen;
    /* The allocated list of the CPUs that its PMU counts on, or NULL for any. */
    char *cpus;
    /* Each of those CPUs stands for a whole socket or the like, so no task can be counted. */
    bool is_uncore;
    /* Those CPUs are one of several kinds of core. */
    bool on_one_kind;
    /* What one count is worth in `unit`. */
    double scale;
    char unit[UNIT_SIZE];
};

struct counted_thread {
    int32_t tid;
    /* It was found by listing a process, so it is no error if it has ended since. */
    bool listed;
};

struct ph_counters {
    struct counted_event **events;
    uint32_t event_count;
    /* An empty map stands for its default: any CPU, the calling thread. */
    int32_t *cpus;
    uint32_t cpu_count;
    struct counted_thread *threads;
    uint32_t thread_count;
    /* Indexed by event, then CPU, then thread; -1 for a thread that has ended. NULL while closed. */
    int *descriptors;
    /* The thread that called `open`. */
    int32_t opener;
    /* Where sysfs is mounted. */
    const char *sysfs;
    char message[COUNTERS_MESSAGE_SIZE];
};

/* Sets the message, and returns PH_ERROR. */
__attribute__((format(printf, 2, 3))) ph_status counters_fail(ph_counters *counters, const char *format, ...);
/* `items` with room for one more than `count`, or NULL with the message set. */
void *counters_grow(ph_counters *counters, void *items, uint32_t count, size_t item_size);
/* Reads a small file, without its last newline. On failure it sets errno. */
__attribute__((format(printf, 3, 4))) bool counters_read_file(char *text, size_t size, const char *path_format, ...);

/* Adds a copy of the event, and takes over its `cpus` whatever the result. */
ph_status counters_append(ph_counters *counters, const struct counted_event *event);
void counters_free_event(struct counted_event *event);

ph_status counters_parse_list(ph_counters *counters, const char *list);
/* Fills in the attr of a hardware, software, cache or raw event. False for any other name. */
bool counters_generic_event(const char *name, struct perf_event_attr *attr);
/* Fills in the attr, the CPUs and the unit of "PMU/TERMS/". It overwrites `terms`. */
ph_status counters_pmu_event(ph_counters *counters, const char *pmu, char *terms, struct counted_event *event);
/* Gives the PMU's type, and fills in what an event has to know of its CPUs. */
ph_status counters_read_pmu(ph_counters *counters, const char *pmu, uint32_t *type, struct counted_event *event);
/* Whether an event is to be opened on a CPU of the map. */
bool counters_serves_cpu(const ph_counters *counters, const struct counted_event *event, int32_t cpu);

bool counters_are_hybrid(const ph_counters *counters);
/* On a hybrid CPU, replaces the event or group from `first` on with a copy for each kind of core, if it needs that. */
ph_status counters_spread_over_kinds(ph_counters *counters, uint32_t first);

/* `list` may be NULL. */
ph_status counters_parse_cpus(ph_counters *counters, const char *list);
ph_status counters_add_thread(ph_counters *counters, int32_t tid, bool listed);
ph_status counters_list_process(ph_counters *counters, int32_t pid);

/* Explains the errno of a failed perf_event_open, and returns PH_ERROR. */
ph_status counters_refusal(ph_counters *counters, const struct counted_event *event, int32_t cpu, int32_t tid,
                           int cause);

/* What the event would have counted in `enabled`, having counted `value` in `running`. */
uint64_t counters_scale(uint64_t value, uint64_t enabled, uint64_t running);

#endif
