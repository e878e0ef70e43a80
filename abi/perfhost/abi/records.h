/* The processed headers, and the records that are not samples. All are [call].
 *
 * A record's `origin` says where and when it was written: a sample with only `event`, `thread`, `comm`, `time`,
 * `pid`, `tid`, `cpu`, `misc`, `mode`, `id` and `stream_id`, as far as its `fields` says they were recorded. */
#ifndef PERFHOST_ABI_RECORDS_H
#define PERFHOST_ABI_RECORDS_H

#include "sample.h"

/* The two processed headers have the layout of the new_script interface, and never grow. */
typedef struct ph_processed_file_header {
    /* The size of the header in the file: 104, or 16 for pipe layout, where `data_size` is 0. */
    uint64_t size;
    uint64_t data_size;
    uint64_t data_offset;
} ph_processed_file_header;

typedef struct ph_processed_event_header {
    /* A PERF_RECORD_ value: the kernel's below 64, perf's own from 64. */
    uint32_t type;
    uint16_t misc;
    /* The size of the record, this header included. */
    uint16_t size;
} ph_processed_event_header;

/* The name came from an exec. */
#define PH_COMM_EXEC 0x1U

/* A thread took a name. */
typedef struct ph_comm_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    int32_t pid;
    int32_t tid;
    ph_thread_id thread;
    ph_comm_id comm;
} ph_comm_record;

/* A thread began or ended. */
typedef struct ph_task_record {
    uint32_t size;
    ph_thread_id thread;
    const ph_sample *origin;
    int32_t pid;
    int32_t tid;
    int32_t parent_pid;
    int32_t parent_tid;
    uint64_t time;
} ph_task_record;

/* The record is an MMAP2: it has `protection` and `map_flags`, and either a build id or a device and an inode. */
#define PH_MMAP_DETAILED 0x1U
/* The mapping is not executable. */
#define PH_MMAP_DATA 0x2U

/* Memory was mapped. */
typedef struct ph_mmap_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    int32_t pid;
    int32_t tid;
    uint64_t start;
    uint64_t length;
    uint64_t file_offset;
    const char *path;
    ph_module_id module;
    /* PROT_ and MAP_ bits. */
    uint32_t protection;
    uint32_t map_flags;
    uint32_t build_id_size;
    /* NULL when the record has none. */
    const uint8_t *build_id;
    uint32_t device_major;
    uint32_t device_minor;
    uint64_t inode;
    uint64_t inode_generation;
} ph_mmap_record;

#define PH_SWITCH_OUT 0x1U
/* The thread left the CPU while it could still run. */
#define PH_SWITCH_PREEMPTED 0x2U
/* The record names the other thread of the switch. */
#define PH_SWITCH_CPU_WIDE 0x4U

/* The thread of `origin` came onto a CPU, or left it. */
typedef struct ph_switch_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    /* The thread that comes next or came before; -1 without PH_SWITCH_CPU_WIDE. */
    int32_t other_pid;
    int32_t other_tid;
} ph_switch_record;

/* Samples were dropped before they reached the buffer. Without this flag, records were lost to a full buffer. */
#define PH_LOST_SAMPLES 0x1U

typedef struct ph_lost_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    uint64_t id;
    uint64_t count;
} ph_lost_record;

/* Sampling resumed. Without this flag, the kernel paused it for being too frequent. */
#define PH_THROTTLE_ENDED 0x1U

typedef struct ph_throttle_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    uint64_t time;
    uint64_t id;
    uint64_t stream_id;
} ph_throttle_record;

#define PH_AUX_UNKNOWN 0
#define PH_AUX_INTEL_PT 1
#define PH_AUX_INTEL_BTS 2
#define PH_AUX_CORESIGHT 3
#define PH_AUX_ARM_SPE 4

/* A piece of a hardware trace, undecoded. It has no time, so it comes as soon as it is read. */
typedef struct ph_aux_record {
    uint32_t size;
    /* A PH_AUX_ value. */
    uint32_t kind;
    const uint8_t *data;
    uint64_t data_size;
    /* Where the piece lies in the stream of its buffer. */
    uint64_t offset;
    uint64_t reference;
    uint32_t buffer;
    /* Each is -1 when the buffer is not bound to one. */
    int32_t tid;
    int32_t cpu;
    uint32_t reserved;
} ph_aux_record;

/* Decoding of a processor trace broke off, and resumes further on in it. `origin` also has the `ip`. */
typedef struct ph_decode_error {
    uint32_t size;
    /* The code that perf prints for the same fault. */
    uint32_t code;
    const ph_sample *origin;
    const char *message;
} ph_decode_error;

#endif
