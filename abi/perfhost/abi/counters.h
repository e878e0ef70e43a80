/* Counting events through perf_event_open. The table needs no host: libperfhost-counters offers it too. */
#ifndef PERFHOST_ABI_COUNTERS_H
#define PERFHOST_ABI_COUNTERS_H

#include "base.h"

/* A list of events on a map of CPUs and a map of threads. Use one from one thread at a time. */
typedef struct ph_counters ph_counters;

/* Count the threads' future children too. */
#define PH_COUNT_CHILDREN 0x1U
/* Start counting when the thread calls exec. */
#define PH_COUNT_FROM_EXEC 0x2U

/* The caller sets `size`. */
typedef struct ph_counter_value {
    uint32_t size;
    uint32_t reserved;
    uint64_t value;
    uint64_t time_enabled;
    uint64_t time_running;
    /* `value` scaled up for the time that the event had no counter. A thread's count on one CPU, or on one kind of
     * core, is not scaled, as its `time_enabled` includes the thread's time on other CPUs. */
    uint64_t scaled;
} ph_counter_value;

/* A call that returns PH_ERROR leaves its cause and cure in `error`. A NULL `counters` is an error, or gives 0. */
typedef struct ph_counter_api {
    uint32_t size;
    uint32_t reserved;

    /* No events, any CPU, the calling thread. The caller owns it until `destroy`. NULL when memory runs out. */
    ph_counters *(*create)(void);
    void (*destroy)(ph_counters *counters);
    /* Valid until the next call on `counters`. */
    const char *(*error)(const ph_counters *counters);

    /* Before `open`. A list as `perf stat -e` spells it: "cycles:u,{r01c2,task-clock},sched:sched_switch".
     * On a CPU with several kinds of core, a hardware event or its group is added once for each kind. */
    ph_status (*add_events)(ph_counters *counters, const char *list);
    /* Before `open`. A list such as "0,2-3", or NULL for every online CPU. */
    ph_status (*set_cpus)(ph_counters *counters, const char *list);
    /* Before `open`. The first call replaces the calling thread. A tid of -1 is all that runs on the CPUs. */
    ph_status (*add_thread)(ph_counters *counters, int32_t tid);
    /* As `add_thread`, for each thread that the process has now. */
    ph_status (*add_process)(ph_counters *counters, int32_t pid);

    /* Opens every event on every CPU and thread, disabled. `flags` are PH_COUNT_ bits. Where the user may not count
     * the kernel, an event without a modifier counts user space alone, and its name gains ":u". */
    ph_status (*open)(ph_counters *counters, uint32_t flags);
    ph_status (*enable)(ph_counters *counters);
    ph_status (*disable)(ph_counters *counters);
    /* The events and maps stay, and may be opened again. */
    void (*close)(ph_counters *counters);

    uint32_t (*event_count)(const ph_counters *counters);
    /* Valid until `destroy`; "" past the last. */
    const char *(*event_name)(const ph_counters *counters, uint32_t event);
    uint32_t (*cpu_count)(const ph_counters *counters);
    /* -1 for any CPU. */
    int32_t (*cpu_at)(const ph_counters *counters, uint32_t index);
    uint32_t (*thread_count)(const ph_counters *counters);
    /* -1 for all that runs on the CPUs. */
    int32_t (*thread_at)(const ph_counters *counters, uint32_t index);
    /* `cpu` and `thread` are indexes into the maps. All is 0 on a CPU that the event's PMU does not count on. */
    ph_status (*read)(ph_counters *counters, uint32_t event, uint32_t cpu, uint32_t thread, ph_counter_value *count);

    /* A count times the scale is an amount of the unit, such as "Joules". They are "" and 1 unless the PMU says
     * otherwise. The unit is valid until `destroy`. [since 1.1] */
    const char *(*event_unit)(const ph_counters *counters, uint32_t event);
    double (*event_scale)(const ph_counters *counters, uint32_t event);
} ph_counter_api;

#endif
