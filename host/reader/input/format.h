/* The numbers of the perf.data format. They stand here, not in the kernel's header, so that recordings newer than
 * the build machine can be read. */
#ifndef PERFHOST_INPUT_FORMAT_H
#define PERFHOST_INPUT_FORMAT_H

#include <perfhost/abi.h>

#include "util/cursor.h"

enum record_type {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_EXIT = 4,
    RECORD_THROTTLE = 5,
    RECORD_UNTHROTTLE = 6,
    RECORD_FORK = 7,
    RECORD_READ = 8,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_AUX = 11,
    RECORD_ITRACE_START = 12,
    RECORD_LOST_SAMPLES = 13,
    RECORD_SWITCH = 14,
    RECORD_SWITCH_CPU_WIDE = 15,
    RECORD_NAMESPACES = 16,
    RECORD_KSYMBOL = 17,
    RECORD_BPF_EVENT = 18,
    RECORD_CGROUP = 19,
    RECORD_TEXT_POKE = 20,
    RECORD_AUX_OUTPUT_HW_ID = 21,
    RECORD_CALLCHAIN_DEFERRED = 22,

    /* From here on perf writes the records, and they have no time. */
    RECORD_FIRST_OF_PERF = 64,
    RECORD_ATTR = 64,
    RECORD_EVENT_TYPE = 65,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_ID_INDEX = 69,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_AUXTRACE = 71,
    RECORD_AUXTRACE_ERROR = 72,
    RECORD_STAT_CONFIG = 75,
    RECORD_EVENT_UPDATE = 78,
    RECORD_TIME_CONV = 79,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_FINISHED_INIT = 82,
    RECORD_COMPRESSED2 = 83,
};

enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OS_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_CPU_COUNT = 7,
    FEATURE_CPU_DESCRIPTION = 8,
    FEATURE_CPU_ID = 9,
    FEATURE_TOTAL_MEMORY = 10,
    FEATURE_COMMAND = 11,
    FEATURE_EVENT_DESCRIPTIONS = 12,
    FEATURE_PMU_MAPPINGS = 16,
    FEATURE_GROUPS = 17,
    FEATURE_AUXTRACE = 18,
    FEATURE_STAT = 19,
    FEATURE_SAMPLE_TIME = 21,
    FEATURE_DIRECTORY = 24,
    FEATURE_COMPRESSED = 27,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_HYBRID_TOPOLOGY = 30,
    FEATURE_COUNT = 256,
};

/* Bits of a record header's `misc`. The high ones mean different things in different records. */
enum {
    MISC_MODE_MASK = 7,
    MISC_MMAP_DATA = 1 << 13,
    MISC_COMM_EXEC = 1 << 13,
    MISC_FORK_EXEC = 1 << 13,
    MISC_SWITCH_OUT = 1 << 13,
    MISC_SWITCH_PREEMPTED = 1 << 14,
    MISC_MMAP_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_SIZE = 1 << 15,
};

/* Markers in a call chain. Every value from CONTEXT_LOWEST up is one. */
#define CONTEXT_HYPERVISOR ((uint64_t)-32)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define CONTEXT_GUEST ((uint64_t)-2048)
#define CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define CONTEXT_GUEST_USER ((uint64_t)-2560)
#define CONTEXT_LOWEST ((uint64_t)-4095)

typedef ARRAY(uint64_t) address_list;

/* `perf record --off-cpu` ends with the sums of the short sleeps, and gives them made-up times from this one on. */
#define OFF_CPU_TOTALS_TIME (UINT64_MAX << 32)

/* The fields that an off-CPU sample has once its payload is unpacked. */
static inline uint64_t off_cpu_fields(uint64_t recorded)
{
    return (recorded & ~PH_FIELD_RAW) | PH_FIELD_IP | PH_FIELD_TID | PH_FIELD_PERIOD | PH_FIELD_CALLCHAIN;
}

enum { BUILD_ID_CAPACITY = 20 };

struct build_id {
    uint8_t bytes[BUILD_ID_CAPACITY];
    /* 0 when there is none. Old recordings pad a shorter id with zeros to 20 bytes. */
    uint8_t size;
};

/* Whether two ids are the same, taking that padding into account. Bytes past `size` must be zero. */
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return memcmp(a->bytes, b->bytes, BUILD_ID_CAPACITY) == 0;
}

/* A record in memory: aligned to 8 bytes, in this machine's byte order, with `size` bytes present. */
typedef ph_processed_event_header record_header;

/* A cursor over what follows the header. */
static inline struct cursor record_body(const record_header *record, bool swapped)
{
    return cursor_over(record + 1, (uint16_t)(record->size - sizeof *record), swapped);
}

/* The end of a round, as the relay of a live run makes it up. perf's own have no body. */
struct settled_round {
    record_header header;
    /* Of CLOCK_MONOTONIC. No later record is from before it. */
    uint64_t time;
};

#endif
