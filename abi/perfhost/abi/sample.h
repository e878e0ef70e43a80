/* One sample, parsed. */
#ifndef PERFHOST_ABI_SAMPLE_H
#define PERFHOST_ABI_SAMPLE_H

#include "base.h"

/* The fields of a sample. Each equals the kernel's PERF_SAMPLE_ bit of the same name. */
#define PH_FIELD_IP 0x1ULL
#define PH_FIELD_TID 0x2ULL
#define PH_FIELD_TIME 0x4ULL
#define PH_FIELD_ADDR 0x8ULL
#define PH_FIELD_READ 0x10ULL
#define PH_FIELD_CALLCHAIN 0x20ULL
#define PH_FIELD_ID 0x40ULL
#define PH_FIELD_CPU 0x80ULL
#define PH_FIELD_PERIOD 0x100ULL
#define PH_FIELD_STREAM_ID 0x200ULL
#define PH_FIELD_RAW 0x400ULL
#define PH_FIELD_BRANCH_STACK 0x800ULL
#define PH_FIELD_REGS_USER 0x1000ULL
#define PH_FIELD_STACK_USER 0x2000ULL
#define PH_FIELD_WEIGHT 0x4000ULL
#define PH_FIELD_DATA_SRC 0x8000ULL
#define PH_FIELD_IDENTIFIER 0x10000ULL
#define PH_FIELD_TRANSACTION 0x20000ULL
#define PH_FIELD_REGS_INTR 0x40000ULL
#define PH_FIELD_PHYS_ADDR 0x80000ULL
#define PH_FIELD_AUX 0x100000ULL
#define PH_FIELD_CGROUP 0x200000ULL
#define PH_FIELD_DATA_PAGE_SIZE 0x400000ULL
#define PH_FIELD_CODE_PAGE_SIZE 0x800000ULL
#define PH_FIELD_WEIGHT_STRUCT 0x1000000ULL

/* Where the CPU was running. */
#define PH_MODE_UNKNOWN 0
#define PH_MODE_KERNEL 1
#define PH_MODE_USER 2
#define PH_MODE_HYPERVISOR 3
#define PH_MODE_GUEST_KERNEL 4
#define PH_MODE_GUEST_USER 5

/* What kind of branch a sample from a processor trace is. The values are those of perf's dlfilter interface. */
#define PH_BRANCH_TAKEN 0x1U
#define PH_BRANCH_CALL 0x2U
#define PH_BRANCH_RETURN 0x4U
#define PH_BRANCH_CONDITIONAL 0x8U
#define PH_BRANCH_SYSCALL 0x10U
#define PH_BRANCH_ASYNC 0x20U
#define PH_BRANCH_INTERRUPT 0x40U
#define PH_BRANCH_TX_ABORT 0x80U
#define PH_BRANCH_TRACE_BEGIN 0x100U
#define PH_BRANCH_TRACE_END 0x200U
#define PH_BRANCH_IN_TX 0x400U
#define PH_BRANCH_VM_ENTRY 0x800U
#define PH_BRANCH_VM_EXIT 0x1000U

/* An entry of a hardware branch stack, as the kernel lays it out. It never grows. */
typedef struct ph_branch {
    uint64_t from;
    uint64_t to;
    /* Not PH_BRANCH_ bits. From bit 0, whatever the writer's byte order: mispredicted (1 bit), predicted (1), in a
     * transaction (1), abort (1), cycles (16), type (4), speculation (2), new type (4), privilege (3). */
    uint64_t details;
} ph_branch;

/* A counter that was read with the sample. It never grows. */
typedef struct ph_read_value {
    ph_event_id event;
    uint32_t reserved;
    uint64_t value;
    uint64_t lost;
} ph_read_value;

/* Sampled registers. It never grows. */
typedef struct ph_registers {
    /* 0 when the sample has none, 1 for a 32-bit task, 2 for a 64-bit task. */
    uint64_t abi;
    /* Bit n stands for register n of the recording's architecture, as <asm/perf_regs.h> numbers them. */
    uint64_t mask;
    /* One value for each bit of `mask`, lowest first; NULL when `abi` is 0. */
    const uint64_t *values;
} ph_registers;

/* A sample and all that it points to are [call]. Numbers are in this machine's byte order. A field that `fields`
 * lacks is 0 or NULL, unless its comment says otherwise. */
typedef struct ph_sample {
    uint32_t size;
    ph_event_id event;
    ph_thread_id thread;
    /* The thread's name at the time of the sample. */
    ph_comm_id comm;
    /* The PH_FIELD_ bits that were recorded. */
    uint64_t fields;
    /* Nanoseconds on the recording's clock. */
    uint64_t time;
    /* The instruction; for a traced branch, its source. */
    uint64_t ip;
    /* The data address; for a traced branch, its target. */
    uint64_t addr;
    /* How many events the sample stands for. When not recorded, the event's fixed period. */
    uint64_t period;
    /* Each is -1 when not recorded. */
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    /* The record header's `misc`, and the PH_MODE_ in it. */
    uint16_t misc;
    uint16_t mode;
    uint64_t id;
    uint64_t stream_id;

    /* The raw call chain, leaf first, with the kernel's context markers. `sample_stack` resolves it. */
    const uint64_t *callchain;
    uint32_t callchain_count;
    /* A tracepoint's payload, in the writer's byte order and aligned to 4 bytes only. */
    uint32_t raw_size;
    const uint8_t *raw;

    /* The branch stack, newest first. `branch_counters` is NULL or has one word for each branch. */
    const ph_branch *branches;
    const uint64_t *branch_counters;
    uint64_t branch_hardware_index;
    uint32_t branch_count;

    /* The counters of the event, or of its whole group. */
    uint32_t read_count;
    const ph_read_value *reads;
    uint64_t time_enabled;
    uint64_t time_running;

    ph_registers user_registers;
    ph_registers interrupt_registers;
    /* The valid part of the copy of the user stack, from the stack pointer up. */
    const uint8_t *user_stack;
    uint64_t user_stack_size;
    const uint8_t *aux;
    uint64_t aux_size;

    /* With PH_FIELD_WEIGHT, or with PH_FIELD_WEIGHT_STRUCT, which also gives `weight2` and `weight3`. */
    uint64_t weight;
    uint64_t data_src;
    uint64_t transaction;
    uint64_t phys_addr;
    uint64_t cgroup;
    uint64_t data_page_size;
    uint64_t code_page_size;
    uint16_t weight2;
    uint16_t weight3;

    /* For a sample from a processor trace: PH_BRANCH_ bits, and the bytes of the instruction at `ip`. */
    uint32_t branch_flags;
    const uint8_t *instruction;
    uint32_t instruction_size;
    uint32_t reserved;
} ph_sample;

#endif
