/* The flow of control in one trace buffer, a step at a time. It can stop between any two packets for want of data. */
#ifndef PERFHOST_ITRACE_PT_FLOW_H
#define PERFHOST_ITRACE_PT_FLOW_H

#include "itrace/pt/alarm.h"
#include "itrace/pt/clock.h"
#include "itrace/pt/code.h"

/* What happened in a step; often several at once. */
enum {
    STEP_BRANCH = 1 << 0,
    STEP_INSTRUCTION = 1 << 1,
    STEP_TRANSACTION = 1 << 2,
    STEP_PTWRITE = 1 << 3,
    STEP_SYNC_POINT = 1 << 4,
    STEP_MWAIT = 1 << 5,
    STEP_POWER_ENTRY = 1 << 6,
    STEP_EXECUTION_STOP = 1 << 7,
    STEP_POWER_EXIT = 1 << 8,
    /* A packet gave the step's address. */
    STEP_EXACT_IP = 1 << 9,
};

/* The codes are perf's. */
enum fault {
    FAULT_BAD_PACKET = 3,
    FAULT_NO_CODE = 5,
    FAULT_MISMATCH = 6,
    FAULT_OVERFLOW = 7,
    FAULT_LOST = 8,
    FAULT_ENDLESS_LOOP = 10,
    FAULT_LIMIT,
};

struct step {
    uint32_t kinds;
    /* PH_BRANCH_ bits. */
    uint32_t flags;
    /* 0 outside the trace; `to` also for a step that is no branch. */
    uint64_t from;
    uint64_t to;
    const uint8_t *instruction;
    uint32_t instruction_size;
    enum fault fault;
};

/* The payloads of the last packets of each kind. */
struct payloads {
    uint64_t ptwrite;
    uint64_t mwait;
    uint64_t power_entry;
    uint64_t power_exit;
    uint64_t sync_offset;
};

enum phase {
    /* Packets are read: in search of a PSB, inside a PSB's header, in search of an address, in the normal way, for
     * the target of an interruption, and for the target of a branch among taken bits. */
    PHASE_SEEK_SYNC,
    PHASE_HEADER,
    PHASE_SEEK_IP,
    PHASE_PACKETS,
    PHASE_INTERRUPTED,
    PHASE_DEFERRED_TARGET,
    /* Code is walked: until the taken bits run out, to the branch to `goal`, to the branch that leaves the trace, and
     * up to `goal`, where an interruption, some event or a PSB comes. */
    PHASE_BITS,
    PHASE_TO_BRANCH,
    PHASE_TO_EXIT,
    PHASE_TO_INTERRUPTION,
    PHASE_TO_EVENT,
    PHASE_TO_SYNC,
};

enum flow_result {
    FLOW_STEP,
    /* `step.fault` happened at `step.from`. */
    FLOW_FAULT,
    FLOW_STARVED,
    /* Only inside the decoder: there is nothing to tell yet. */
    FLOW_BUSY,
};

/* The CPU remembers 64 calls for compressing returns. */
enum { RETURN_STACK_SIZE = 128 };

struct flow {
    const struct setup *setup;
    struct code *code;
    struct step step;
    enum phase phase;

    /* The next instruction, or 0; and where the current packet says that the walk ends, or 0. */
    uint64_t ip;
    uint64_t goal;
    /* What compressed addresses refer to. */
    uint64_t last_ip;
    bool has_last_ip;
    bool enabled;
    bool overflowed;
    /* The phase in which the PSB of the header being read came. */
    enum phase header_after;
    /* MODE.Exec and PIP packets take effect at the next target. */
    bool in_guest;
    bool next_in_guest;
    enum pt_exec_mode mode;
    enum pt_exec_mode next_mode;
    /* PH_BRANCH_IN_TX or 0. */
    uint32_t transaction_flags;
    /* The PH_BRANCH_ bits of the last instruction walked. */
    uint32_t instruction_flags;

    /* Taken bits, the next one highest. */
    uint64_t bits;
    uint8_t bit_count;
    bool bits_begun;

    /* Packets that wait for the FUP with their address: their STEP_ bits, and whether that FUP is no interruption. */
    uint32_t bound_kinds;
    bool fup_stands_alone;
    struct pt_packet_mode_tsx bound_transaction;

    /* Direct branches since a packet was last needed, and a target among them to recognize a loop by. */
    uint32_t direct_branches;
    uint64_t loop_mark;

    /* Instructions so far, and at the last timing packet and the last instruction sample. */
    uint64_t instructions;
    uint64_t instructions_at_tick;
    uint64_t instructions_at_sample;
    struct alarm alarm;

    /* A packet's time belongs to the branch that it stands for, so the steps before that keep the old one. */
    uint64_t time;
    uint64_t instructions_at_time;
    struct clock clock;
    uint8_t told_ratio;
    /* Goes up when the trace does not continue what came before. */
    uint32_t restarts;

    struct stream stream;
    struct payloads payloads;
    uint32_t return_top;
    uint32_t return_count;
    uint64_t returns[RETURN_STACK_SIZE];
};

void flow_init(struct flow *flow, const struct setup *setup, struct code *code, struct piece_store *store);
enum flow_result flow_next(struct flow *flow);

/* The fast way through the commonest steps: plain branches that follow the current step at the same time. It stops
 * before anything else, and before a branch to `avoid`; flow_next goes on from there. Returns how many it took. */
size_t flow_burst(struct flow *flow, uint64_t avoid, struct step *steps, size_t capacity);

/* The step's time plus what its instructions since then may have taken. */
uint64_t flow_estimated_time(const struct flow *flow);

#endif
