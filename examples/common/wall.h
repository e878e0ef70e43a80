/* Wall time: a thread's time on the CPU, from a clock's samples, and its time off it, from switch records.
 * The time off the CPU goes to the stack of the sample that the kernel took as it switched the thread out.
 * The host's filters drop samples and not switch records, so a sleep counts only if that sample came. */
#ifndef PERFHOST_EXAMPLES_WALL_H
#define PERFHOST_EXAMPLES_WALL_H

#include "tally.h"

struct sleeper {
    /* Where the thread is about to leave the CPU, or did, plus one; or 0. */
    uint32_t stack_plus_one;
    uint32_t actor;
    uint64_t since;
    bool off_cpu;
    bool preempted;
    bool exited;
};

struct wall_role {
    enum { ROLE_UNDECIDED, ROLE_OTHER, ROLE_CLOCK, ROLE_SWITCH } kind;
    /* What a sample stands for, if its period does not say. */
    uint64_t nanoseconds;
};

struct wall {
    /* Count the waits for a CPU too, and not only the sleeps. */
    bool with_preempted;
    /* Nanoseconds in the result, and those of waits for a CPU that are not. */
    uint64_t counted;
    uint64_t left_out;
    /* By thread, and by event. */
    PH_TABLE(struct sleeper) sleepers;
    PH_TABLE(struct wall_role) roles;
    bool has_clock;
    bool saw_switch_record;
    bool saw_switch_sample;
};

/* Asks a live run for the events and records that wall time needs. */
void wall_request(ph_host *host);
/* Fails on a recording that cannot give wall time. */
ph_status wall_begin(ph_host *host);
void wall_sample(ph_host *host, struct wall *wall, struct tally *tally, const ph_sample *sample);
void wall_switch(ph_host *host, struct wall *wall, struct tally *tally, const ph_switch_record *record);
void wall_exit(ph_host *host, struct wall *wall, struct tally *tally, const ph_task_record *record);
/* Charges the threads that are still off the CPU when the recording ends. */
void wall_finish(ph_host *host, struct wall *wall, struct tally *tally, uint64_t end_time);

#endif
