/* What a recording says of itself and of its events. */
#ifndef PERFHOST_ABI_RECORDING_H
#define PERFHOST_ABI_RECORDING_H

#include "base.h"

#define PH_RECORDING_PIPE 0x1U
#define PH_RECORDING_DIRECTORY 0x2U
#define PH_RECORDING_COMPRESSED 0x4U
/* The writer had the other byte order. Only tracepoint payloads, stack copies and features still have it. */
#define PH_RECORDING_SWAPPED 0x8U
/* perf is recording it during this run. From 1.2, the blank recording that `configure` sees has this flag too. */
#define PH_RECORDING_LIVE 0x10U
/* A plugin with PH_PLUGIN_APPENDS reads others before it or after it. [since 1.1] */
#define PH_RECORDING_ONE_OF_SEVERAL 0x20U
/* It is read with --interval, so what one result lacks may be in another. `configure` sees this too. [since 1.2] */
#define PH_RECORDING_IN_INTERVALS 0x40U

/* It and its strings are [run]. What the recording does not say is "" or 0. */
typedef struct ph_recording {
    uint32_t size;
    uint32_t flags;
    /* As the user gave it; "-" for standard input and for a live run. */
    const char *path;
    const char *hostname;
    const char *os_release;
    const char *perf_version;
    /* As `uname -m` prints it. */
    const char *arch;
    const char *cpu_description;
    const char *cpu_id;
    /* The command line of `perf record`. */
    const char *const *command;
    uint32_t command_count;
    uint32_t cpus_online;
    uint32_t cpus_available;
    /* The clock chosen with `perf record -k`, or -1. */
    int32_t clock_id;
    /* The wall clock and the recording's clock, read together. */
    uint64_t wall_time_reference;
    uint64_t clock_time_reference;
    uint64_t first_sample_time;
    uint64_t last_sample_time;
    uint64_t memory_kilobytes;
    /* Losses in the part that has been read. */
    uint64_t lost_records;
    uint64_t lost_chunks;
    uint64_t lost_samples;
} ph_recording;

/* The `type` of an event; other values name a PMU. */
#define PH_EVENT_TYPE_HARDWARE 0
#define PH_EVENT_TYPE_SOFTWARE 1
#define PH_EVENT_TYPE_TRACEPOINT 2
#define PH_EVENT_TYPE_CACHE 3
#define PH_EVENT_TYPE_RAW 4
#define PH_EVENT_TYPE_BREAKPOINT 5

/* `period` holds a frequency in hertz. */
#define PH_EVENT_FREQUENCY 0x1U
#define PH_EVENT_EXCLUDES_USER 0x2U
#define PH_EVENT_EXCLUDES_KERNEL 0x4U
/* The event writes switch records. */
#define PH_EVENT_SWITCHES 0x8U
/* The host makes this event's samples by decoding a processor trace. */
#define PH_EVENT_SYNTHESIZED 0x10U
/* The event of `perf record --off-cpu`: a sample's period is nanoseconds spent off the CPU. [since 1.1] */
#define PH_EVENT_OFF_CPU 0x20U
/* The CPU has several kinds of core, and the event counts on the kind that its `pmu` names. [since 1.1] */
#define PH_EVENT_HYBRID 0x40U
/* A live run records it only because a plugin named it, in a request or a handler. [since 1.1] */
#define PH_EVENT_REQUESTED 0x80U

/* An event's `aux-action`: what it does to a processor trace. */
#define PH_AUX_ACTION_START_PAUSED 0x1U
#define PH_AUX_ACTION_PAUSE 0x2U
#define PH_AUX_ACTION_RESUME 0x4U

/* It and all that it points to are [run]. */
typedef struct ph_event {
    uint32_t size;
    ph_event_id id;
    const char *name;
    /* The name of its PMU, or "". */
    const char *pmu;
    uint32_t type;
    uint32_t flags;
    uint64_t config;
    uint64_t period;
    /* The PH_FIELD_ bits of its samples. */
    uint64_t fields;
    /* The first event of its group; itself when it is in none. */
    ph_event_id leader;
    uint32_t aux_action;
    /* Its struct perf_event_attr in this machine's byte order, padded with zeros to at least 256 bytes. */
    const uint8_t *attr;
    uint32_t attr_size;
    /* The ids that the kernel gave it, one for each CPU or thread. */
    uint32_t kernel_id_count;
    const uint64_t *kernel_ids;
} ph_event;

#endif
