/* A gap: one thing that a result lacks, as a record. It has no words; causes.c has those. */
#ifndef PERFHOST_GAPS_GAP_H
#define PERFHOST_GAPS_GAP_H

#include <stdbool.h>

#include <perfhost/abi/reader.h>

/* Each has a row in causes.c, whose sentence shows what its subject, detail and amounts are. */
enum gap_cause {
    GAP_NONE,

    /* Recordings as a whole. */
    GAP_LEFT_OUT,
    GAP_DAMAGED,
    GAP_DAMAGED_FEATURE,
    GAP_MODULE_CHANGED,

    /* Records. */
    GAP_LOST,
    GAP_THROTTLED,
    GAP_LATE_RECORDS,
    GAP_UNKNOWN_RECORDS,
    GAP_MAPS_TIMED_OUT,

    /* A file's names. */
    GAP_NO_FILE,
    GAP_NO_FILE_OF_BUILD,
    GAP_NO_FILE_IN_SYMFS,
    GAP_FILES_SHARE_PATH,
    GAP_OTHER_LAYOUT,
    GAP_NO_VDSO,
    GAP_NO_32_BIT_VDSO,
    GAP_PRECOMPILED,
    GAP_STRIPPED,
    GAP_BAD_SYMBOLS,
    GAP_BAD_UNWIND_DATA,
    GAP_BAD_SOURCE_DATA,
    GAP_BAD_CANDIDATE,
    GAP_CUT_CANDIDATE,

    /* The kernel's names. */
    GAP_OTHER_KERNEL,
    GAP_UNPROVEN_KERNEL,
    GAP_NO_ANCHOR,
    GAP_UNPLACED_KERNEL,
    GAP_BAD_KALLSYMS,
    GAP_HIDDEN_KALLSYMS,
    GAP_STRIPPED_VMLINUX,
    GAP_BAD_VMLINUX,
    GAP_NO_KERNEL_MODULE,

    /* The names of JIT code. */
    GAP_BAD_JIT_FILE,
    GAP_FOREIGN_JIT_FILE,
    GAP_NO_JIT_FILE,
    GAP_NO_JIT_FILE_IN_FOLDER,
    GAP_LATE_PERF_MAP,
    GAP_UTF16_PERF_MAP,
    GAP_EMPTY_PERF_MAP,
    GAP_PARTIAL_PERF_MAP,
    GAP_PERF_MAP_GONE,
    GAP_LATE_JITDUMP,
    GAP_REPLACED_LATE,
    GAP_JITDUMP_IN_CYCLES,
    GAP_OTHER_CLOCK,
    GAP_NOT_A_JITDUMP,
    GAP_DAMAGED_JITDUMP,
    GAP_PARTIAL_JITDUMP,

    /* Stacks. */
    GAP_END_OF_COPY,
    GAP_NO_UNWIND_FILE,
    GAP_NO_UNWIND_RULE,
    GAP_NO_UNWIND_IN_JIT,
    GAP_NO_UNWIND_MAPPING,
    GAP_MAX_STACK,
    GAP_OUT_OF_REACH,
    GAP_NO_VECTOR_LENGTH,
    GAP_GO_SWITCHED,
    GAP_GO_UNLINKED,
    GAP_EVENT_LIMIT,
    GAP_KERNEL_LIMIT,
    GAP_ABANDONED_CHAINS,
    GAP_GO_LEAF,
    GAP_NO_FRAME_POINTER,

    /* Processor traces. */
    GAP_NO_LIBIPT,
    GAP_OTHER_TRACE,
    GAP_BAD_TRACE_SETUP,
    GAP_TRUNCATED_TRACE,
    GAP_TRACE_FAULTS,

    /* Filters. */
    GAP_UNMATCHED_NAME,
    GAP_UNMATCHED_NAMES,
    GAP_NOTHING_KEPT,

    /* Plugins. */
    GAP_SHARED_CODE,
    GAP_UNFINISHED_SPANS,
    GAP_SHORT_PAYLOAD,
    GAP_UNRECORDED_CALLS,
    GAP_32_BIT_CALLS,
    GAP_UNMEASURED_DATA,
    GAP_UNFOLLOWED_DESCRIPTORS,
    GAP_UNKNOWN_DESCRIPTORS,
    GAP_UNRECORDED_PATHS,
    GAP_CUT_PATHS,
    GAP_PLUGIN_NOTE,

    /* From saved states. Those of 1.1 have only sentences, each of which is a `detail` with marks for its amounts. */
    GAP_NO_ROOM,
    GAP_OF_LATER_VERSION,
    GAP_SAID_OF_THROTTLING,
    GAP_SAID_OF_NAMES,
    GAP_SAID_OF_STACKS,
    GAP_SAID,
    GAP_CAUSES
};

/* What decides which cure is left to take. States store these bits. */
enum circumstance {
    IS_LIVE = 1 << 0,
    /* A live run with --keep. */
    IS_KEPT = 1 << 1,
    IS_ROOT = 1 << 2,
    /* How the events other than tracepoints were sampled. */
    HAS_FREQUENCY = 1 << 3,
    HAS_PERIOD = 1 << 4,
    COPIES_STACKS = 1 << 5,
    IS_MONOTONIC = 1 << 6,
    ASKED_FOR_BUILD_IDS = 1 << 7,
    HAS_SYMFS = 1 << 8,
    HAS_KALLSYMS = 1 << 9,
    ASKS_SERVERS = 1 << 10,
    /* Names or stacks chose the samples, so that every result depends on them. */
    FILTERS_BY_NAME = 1 << 11,
    FILTERS_BY_STACK = 1 << 12,
    /* Some event has the smaller stack copy that a live run gives to frequent events, or less. */
    COPIES_LITTLE = 1 << 13,

    /* Whoever reports the gap sets the rest. */
    HAS_BUILD_ID = 1 << 16,
    IS_IN_ARCHIVE = 1 << 17,
    IS_PERF_MAP = 1 << 18,
    LACKS_FILE = 1 << 19,
    LACKS_KERNEL = 1 << 20,
    /* This one follows from `place`. */
    HAS_PLACE = 1 << 21,
};

/* The parts of a result that a gap may spoil, and that not every result has. */
enum aspect {
    ASPECT_NAMES = 1 << 0,
    ASPECT_STACKS = 1 << 1,
    /* It is no part of a larger result. */
    ASPECT_ONE_RECORDING = 1 << 2,
    ALL_ASPECTS = (1 << 3) - 1,
};

enum { GAP_AMOUNTS = 3 };

/* A text that does not apply is NULL or "". Gaps with the same cause and texts are one gap, whose numbers add up. */
struct gap {
    enum gap_cause cause;
    /* The name of the module or of the plugin, if the cause has such an owner. */
    const char *owner;
    /* The file or name that it is about. */
    const char *subject;
    /* Text from elsewhere, such as strerror's. */
    const char *detail;
    /* A path or a name that the cure points to, or the cure that came with the detail. */
    const char *place;
    /* How many samples it affects, if `is_counted`. */
    uint64_t samples;
    bool is_counted;
    uint64_t amounts[GAP_AMOUNTS];

    uint32_t circumstances;
    /* The bytes of the largest buffer that proved too small, or 0. */
    uint64_t buffer_size;
    /* How many recordings have it, and the name of the first in the alphabet. */
    uint64_t recordings;
    const char *example;
};

#endif
