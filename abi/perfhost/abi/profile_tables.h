/* All that a profile holds, as tables whose rows refer to each other by index. [since 1.2]
 *
 * A cost says how much was spent with some labels at one stack. A stack is a list of places, and places and labels
 * name strings. A table may have rows that nothing refers to. `tables` in profiles.h gives them. */
#ifndef PERFHOST_ABI_PROFILE_TABLES_H
#define PERFHOST_ABI_PROFILE_TABLES_H

#include "base.h"

/* How `tables` prepares them. */
/* Equal rows are joined, and each table is in the order of its contents: strings by their bytes, stacks by their places
 * and costs by their stacks. So equal profiles have equal tables, however they were put together. */
#define PH_TABLES_SORTED 0x1U
/* Each adds up the costs that differ only in one label, which is -1 from then on, and sorts. */
#define PH_TABLES_JOIN_CPUS 0x2U
#define PH_TABLES_JOIN_RECORDINGS 0x4U
#define PH_TABLES_JOIN_STEPS 0x8U
/* With `--weight auto`, samples that all have one period are counted, as for `summary`. The first reading decides. */
#define PH_TABLES_PREFER_COUNTS 0x10U
/* The output has room for only the main event, so a note names the others. */
#define PH_TABLES_NOTE_LEFT_OUT 0x20U

/* The plugin made it with `create_measure`. */
#define PH_PROFILE_EVENT_MEASURE 0x1U
/* Time on the CPU, from cpu-clock or task-clock. */
#define PH_PROFILE_EVENT_CPU_TIME 0x2U
/* Time on and off the CPU. */
#define PH_PROFILE_EVENT_WALL_TIME 0x4U

/* An event or a measure that has costs. */
typedef struct ph_profile_event {
    /* A string. */
    uint32_t name;
    uint32_t flags;
    /* Of its periods: PH_UNIT_NONE, PH_UNIT_NANOSECONDS or PH_UNIT_BYTES. */
    uint32_t unit;
    uint32_t reserved;
    /* Of both sides. The sum of the periods leaves out time off the CPU. */
    uint64_t samples;
    uint64_t sampled_period;
} ph_profile_event;

#define PH_PLACE_KERNEL 0x1U
/* The function was inlined into the place before it in the stack. */
#define PH_PLACE_INLINED 0x2U
/* The address is an offset in the module's file, and not a run-time address. */
#define PH_PLACE_IN_FILE 0x4U
/* The code has no name, so its function is "[unknown]". */
#define PH_PLACE_UNNAMED 0x8U

/* A function, or a mark such as "[truncated]". What is unknown is "" or 0. */
typedef struct ph_profile_place {
    /* What to show: the function, or for code without a name its module, such as "[libc.so.6]". */
    const char *label;
    uint32_t flags;
    /* Strings. The module is a whole path. */
    uint32_t function;
    uint32_t module;
    /* The rest need PH_PROFILE_BY_LINE. The first three are strings, and the build id is in hexadecimal. */
    uint32_t build_id;
    uint32_t linkage_name;
    uint32_t file;
    uint32_t line;
    uint32_t function_line;
    /* In a caller, it lies inside the call instruction. */
    uint64_t address;
    /* With PH_PLACE_IN_FILE: where the mapping of the module's code starts in its file. */
    uint64_t code_offset;
} ph_profile_place;

/* What is known of a cost besides its stack. */
typedef struct ph_profile_labels {
    /* Strings. The first is the `name` of an event, if any cost has these labels. */
    uint32_t event;
    uint32_t comm;
    /* PH_STACK_ bits. */
    uint32_t flags;
    /* Of the periods. */
    uint32_t unit;
    /* Each is -1 when it is unknown, or not grouped by. Recordings count from 0 on each side. */
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    int32_t step;
    int64_t recording;
} ph_profile_labels;

typedef struct ph_profile_cost {
    uint32_t labels;
    uint32_t stack;
    /* Time off the CPU has a period and no samples. */
    uint64_t samples;
    uint64_t period;
    /* Of the period, as in ph_profile_stack. It has a meaning only with PH_PROFILE_BY_RECORDING. */
    double variance;
} ph_profile_cost;

/* A later host may append to a row, so step through each table by its `_size`. */
typedef struct ph_profile_tables {
    uint32_t size;
    /* PH_PROFILE_COUNTS_SAMPLES and PH_PROFILE_WALL_TIME. */
    uint32_t flags;

    const char *const *strings;
    /* The main one is first. */
    const ph_profile_event *events;
    const ph_profile_place *places;
    const ph_profile_labels *labels;
    const ph_profile_cost *costs;
    /* The places of all stacks, end to end. Each stack has at least one, root first, and starts where the one before
     * it ends. */
    const uint32_t *stack_places;
    const uint64_t *stack_ends;

    uint32_t string_count;
    uint32_t event_count;
    uint32_t place_count;
    uint32_t labels_count;
    uint32_t cost_count;
    uint32_t stack_count;

    uint32_t event_size;
    uint32_t place_size;
    uint32_t labels_size;
    uint32_t cost_size;

    /* As in ph_profile_summary. */
    uint64_t recordings;
    uint64_t base_recordings;
    double missed_share;
    double base_missed_share;
    /* What the weights of the base are multiplied by, so that both sides stand for as many recordings. */
    double base_scale;
    /* Nanoseconds from the first sample to the last, summed over the recordings. */
    uint64_t duration;
    /* The length of a step in nanoseconds, or 0 for none, and the steps that --time and the recordings reach into, from
     * the first to before the end. */
    uint64_t step;
    uint32_t first_step;
    uint32_t end_step;
} ph_profile_tables;

#endif
