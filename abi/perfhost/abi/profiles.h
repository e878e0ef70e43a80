/* Profiles: weights by stack, written as folded text, a flame graph or pprof, or read back. [since 1.1]
 *
 * A plugin has one profile. It holds the weights that the plugin adds, and with PH_PLUGIN_SAMPLE_PROFILE the samples
 * of the recording. Unlike events and measures are never added together: an output with room for one shows the main
 * one, and names the others in a note. */
#ifndef PERFHOST_ABI_PROFILES_H
#define PERFHOST_ABI_PROFILES_H

#include "aggregates.h"
#include "profile_tables.h"

#define PH_EXTENSION_PROFILES "profiles/1"

/* What a profile can be grouped by, besides the names of threads and the functions in stacks. */
#define PH_PROFILE_BY_THREAD 0x1U
/* Addresses, with their files and lines. */
#define PH_PROFILE_BY_LINE 0x2U
#define PH_PROFILE_BY_CPU 0x4U
/* Keeps the recordings apart, in saved states too, and gives each weight a variance. [since 1.2] */
#define PH_PROFILE_BY_RECORDING 0x8U
/* Unless `set_step` fixes them, steps of a millisecond, doubled until a recording has at most 128. [since 1.2] */
#define PH_PROFILE_BY_TIME 0x10U
/* With `set_step`, for a plugin that reads its profile with `stack`, and neither writes it nor asks for its `tables`.
 * Steps count from the summary's `step_origin`, so PH_MAX_PROFILE_STEPS limits only what --time leaves of a recording.
 * A long time off the CPU is one stack with a `step_count`, and not a stack for each step. [since 1.2] */
#define PH_PROFILE_STEP_RANGES 0x20U
/* These two group nothing. They say that the result shows no names of code, or nothing of the callers, so that what
 * those lack is no gap in it. [since 1.2] */
#define PH_PROFILE_HIDES_NAMES 0x100U
#define PH_PROFILE_HIDES_CALLERS 0x200U

#define PH_PROFILE_FORMAT_FOLDED 1
#define PH_PROFILE_FORMAT_HTML 2
#define PH_PROFILE_FORMAT_SVG 3
#define PH_PROFILE_FORMAT_PPROF 4

/* Styles of folded text. The first two need PH_PROFILE_BY_THREAD. */
#define PH_FOLDED_PID 0x1U
#define PH_FOLDED_TID 0x2U
#define PH_FOLDED_NO_COMM 0x4U
/* The kernel's functions end in "_[k]". */
#define PH_FOLDED_MARK_KERNEL 0x8U
#define PH_FOLDED_TIDY_JAVA 0x10U
/* Code without a name is called after its module, such as "[libc.so.6]". */
#define PH_FOLDED_MODULES 0x20U

/* The most steps that `set_step` may divide a recording into. */
#define PH_MAX_PROFILE_STEPS 0x1000000

/* The weights are numbers of samples. */
#define PH_PROFILE_COUNTS_SAMPLES 0x1U
/* Only in ph_profile_tables: the user passed `--weight wall`. [since 1.2] */
#define PH_PROFILE_WALL_TIME 0x2U

/* The main event of a profile. */
typedef struct ph_profile_summary {
    uint32_t size;
    /* Of the weights: PH_UNIT_NONE, PH_UNIT_NANOSECONDS or PH_UNIT_BYTES. */
    uint32_t unit;
    /* "" when the profile is empty. */
    const char *event;
    /* How many there are for `stack` and for `frame`. */
    uint64_t stack_count;
    uint64_t frame_count;
    /* These two leave out --base. */
    uint64_t weight;
    uint64_t recordings;
    uint64_t base_weight;
    uint64_t base_recordings;
    /* With `set_step`: the steps that --time and the recordings cover, from the first to before the end. */
    uint32_t first_step;
    uint32_t end_step;
    uint32_t flags;
    uint32_t reserved;
    /* From 0 to 1: the share of each side's samples, of any event, that were lost or that throttling left out. All of
     * those count as if they would have passed the filters. [since 1.2] */
    double missed_share;
    double base_missed_share;
    /* With PH_PROFILE_STEP_RANGES: the nanoseconds from a recording's first sample to step 0. Otherwise 0. [since 1.2]
     */
    uint64_t step_origin;
} ph_profile_summary;

/* It comes from --base. */
#define PH_STACK_IN_BASE 0x1U
/* The thread was asleep, or waiting for a CPU. */
#define PH_STACK_OFF_CPU 0x2U
/* With PH_PROFILE_BY_RECORDING: its samples are ticks of a clock, and no filter has chosen among those. Chance decides
 * which stack a tick finds, but a recording's number of ticks is exact. [since 1.2] */
#define PH_STACK_PERIODIC 0x4U
/* With PH_STACK_OFF_CPU: the thread was waiting for a CPU. [since 1.2] */
#define PH_STACK_PREEMPTED 0x8U
/* The plugin added it to a measure. [since 1.2] */
#define PH_STACK_OF_MEASURE 0x10U

/* A weight at a stack. Several may have the same frames and thread. */
typedef struct ph_profile_stack {
    uint32_t size;
    uint32_t flags;
    const char *comm;
    /* Indexes for `frame`, root first. There is at least one. */
    const uint32_t *frames;
    uint32_t frame_count;
    /* Each is -1 when it is unknown, or not grouped by. */
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    int32_t step;
    uint32_t reserved;
    /* Time off the CPU has a weight and no samples. */
    uint64_t samples;
    uint64_t weight;
    /* With PH_PROFILE_BY_RECORDING: how far chance alone moves the weight, in the square of its unit. It is the sum of
     * the squares of the samples' weights; for sleeps, which are measured, it comes from how their lengths vary.
     * Otherwise 0. [since 1.2] */
    double variance;
    /* Counts from 0 on each side. -1 when not grouped by, or when it is the sum of several, from a state that was not.
     * [since 1.2] */
    int64_t recording;
    /* The weight is shared evenly by so many steps, from `step` on. It is 1 without PH_PROFILE_STEP_RANGES. [since 1.2]
     */
    uint64_t step_count;
} ph_profile_stack;

/* What is unknown, or not grouped by, is "" or 0. */
typedef struct ph_profile_frame {
    uint32_t size;
    /* PH_FRAME_KERNEL and PH_FRAME_INLINED. */
    uint32_t flags;
    /* "[unknown]" for code without a name. With --base, a function has one name on both sides, which lacks what differs
     * from build to build. [since 1.2] */
    const char *function;
    /* The same, but code without a name is called after its module. */
    const char *label;
    /* Without the folder. */
    const char *module;
    const char *file;
    uint32_t line;
    uint32_t function_line;
} ph_profile_frame;

typedef uint32_t ph_measure_id;

/* The plugin must have one of the PH_PLUGIN_ flags for profiles. */
typedef struct ph_profiles_api {
    uint32_t size;
    uint32_t reserved;

    /* Something to weigh stacks by, such as "futex wait". `unit` is PH_UNIT_NONE, PH_UNIT_NANOSECONDS or
     * PH_UNIT_BYTES. Ids count from 1. [configure] */
    ph_measure_id (*create_measure)(ph_host *host, const char *name, uint32_t unit);
    /* A weight of PH_NO_VALUE adds nothing. */
    void (*add)(ph_host *host, ph_measure_id measure, ph_thread_id thread, ph_comm_id comm, ph_stack_id stack,
                uint64_t weight);

    /* Adds PH_PROFILE_BY_ bits. An option that changes them should have PH_OPTION_SHAPES_STATE. [configure] */
    void (*group_by)(ph_host *host, uint32_t keys);
    /* Groups by time too, in steps of so many nanoseconds from a recording's first sample. [configure] */
    void (*set_step)(ph_host *host, uint64_t nanoseconds);
    /* For PH_PLUGIN_PROFILES: the format when neither --format nor the name of the output chooses. [configure] */
    void (*set_default_format)(ph_host *host, uint32_t format);

    /* The rest are for `end`. */
    /* Writes the profile now, and not after `end`. `style` has PH_FOLDED_ bits. */
    void (*write)(ph_host *host, uint32_t format, uint32_t style);
    /* What these three point to is [call], but lasts only until the profile is written, or `tables` sorts it. */
    const ph_profile_summary *(*summary)(ph_host *host);
    /* Each of these structs is valid until the next call of the same service. */
    const ph_profile_stack *(*stack)(ph_host *host, uint64_t index);
    const ph_profile_frame *(*frame)(ph_host *host, uint64_t index);

    /* All of the profile, where the three above give its main event. `flags` has PH_TABLES_ bits. A `shortest_step`
     * other than 0 doubles the steps until they have so many nanoseconds, and sorts. What was joined stays joined.
     * The tables are [call], but last only until this is next called or the profile is written. [since 1.2] */
    const ph_profile_tables *(*tables)(ph_host *host, uint32_t flags, uint64_t shortest_step);
    /* For an output that is no profile and has room for one event, so it needs no PH_PLUGIN_ flag. `samples` has the
     * plugin's number of samples for each of the first `count` events. Only those of the event that a profile would
     * show are left as they are, and the rest become 0. On a hybrid CPU, that is one event for each kind of core.
     * `flags` is 0 or PH_TABLES_NOTE_LEFT_OUT. [any callback] [since 1.2] */
    void (*keep_main_event)(ph_host *host, uint64_t *samples, uint32_t count, uint32_t flags);
} ph_profiles_api;

#endif
