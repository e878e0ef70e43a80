/* struct perf_event_attr, at any size and in either byte order. */
#ifndef PERFHOST_INPUT_ATTR_H
#define PERFHOST_INPUT_ATTR_H

#include "input/format.h"

enum { ATTR_OLDEST_SIZE = 64, ATTR_CAPACITY = 256 };

/* In this machine's byte order. A shorter attr is filled up with zeros. */
struct attr {
    uint32_t type;
    uint32_t size;
    uint64_t config;
    uint64_t period;
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    uint32_t wakeup;
    uint32_t breakpoint_type;
    uint64_t config1;
    uint64_t config2;
    uint64_t branch_sample_type;
    uint64_t user_register_mask;
    uint32_t user_stack_size;
    int32_t clock_id;
    uint64_t interrupt_register_mask;
    uint32_t aux_watermark;
    uint16_t max_stack;
    uint16_t reserved;
    uint32_t aux_sample_size;
    uint32_t aux_action;
    uint64_t later[17];
};
_Static_assert(sizeof(struct attr) == ATTR_CAPACITY, "the ABI promises this much");

#define ATTR_INHERIT (1ULL << 1)
#define ATTR_EXCLUDE_USER (1ULL << 4)
#define ATTR_EXCLUDE_KERNEL (1ULL << 5)
#define ATTR_EXCLUDE_HYPERVISOR (1ULL << 6)
#define ATTR_FREQUENCY (1ULL << 10)
#define ATTR_PRECISE_SHIFT 15
#define ATTR_SAMPLE_ID_ALL (1ULL << 18)
#define ATTR_EXCLUDE_HOST (1ULL << 19)
#define ATTR_EXCLUDE_GUEST (1ULL << 20)
#define ATTR_USE_CLOCK_ID (1ULL << 25)
#define ATTR_CONTEXT_SWITCH (1ULL << 26)

enum {
    READ_TIME_ENABLED = 1 << 0,
    READ_TIME_RUNNING = 1 << 1,
    READ_ID = 1 << 2,
    READ_GROUP = 1 << 3,
    READ_LOST = 1 << 4,
};

enum {
    BRANCH_SAMPLE_CALL_STACK = 1 << 11,
    BRANCH_SAMPLE_HARDWARE_INDEX = 1 << 17,
    BRANCH_SAMPLE_COUNTERS = 1 << 19,
};

static inline bool attr_is_dummy(const struct attr *attr)
{
    enum { SOFTWARE_DUMMY = 9 };
    return attr->type == PH_EVENT_TYPE_SOFTWARE && attr->config == SOFTWARE_DUMMY;
}

static inline bool attr_is_bpf_output(const struct attr *attr)
{
    enum { SOFTWARE_BPF_OUTPUT = 10 };
    return attr->type == PH_EVENT_TYPE_SOFTWARE && attr->config == SOFTWARE_BPF_OUTPUT;
}

/* Reads an attr that takes up all of `in`. */
void attr_read(struct cursor in, struct attr *attr);

/* A word of bit-fields as the other byte order lays them out, with each field moved to where this one has it.
 * `widths` ends with 0; the bits after the last field are single. */
uint64_t mirror_bit_fields(uint64_t word, const uint8_t *widths);

/* The name that perf would make up for an event that has none. The caller frees it. */
char *attr_name(const struct attr *attr);

#endif
