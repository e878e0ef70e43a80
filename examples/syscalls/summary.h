/* The figures for each system call, kept by name so that they can be saved and merged in any order. */
#ifndef PERFHOST_EXAMPLES_SYSCALLS_SUMMARY_H
#define PERFHOST_EXAMPLES_SYSCALLS_SUMMARY_H

#include <perfhost/plugin.h>

struct call_figures {
    uint64_t count;
    uint64_t errors;
    /* Of the calls whose exit was seen: how many, and their nanoseconds. */
    uint64_t timed;
    uint64_t total;
};

/* Durations that agree in their leading bits, for percentiles in bounded memory. */
struct bucket {
    uint32_t row;
    uint64_t count;
    uint64_t longest;
};

struct summary {
    /* Each row's key is its pid, then the names of its call and its comm, each with a NUL. */
    ph_dictionary keys;
    PH_TABLE(struct call_figures) figures;
    ph_dictionary bucket_keys;
    PH_TABLE(struct bucket) buckets;
    uint64_t lost;
};

/* The index in `figures` of a row, which is added if it is new. */
uint32_t summary_row(ph_host *host, struct summary *summary, const char *call, int32_t pid, const char *comm);
void summary_add_duration(ph_host *host, struct summary *summary, uint32_t row, uint64_t nanoseconds);

void summary_save(ph_host *host, const struct summary *summary);
void summary_merge(ph_host *host, struct summary *summary, ph_reader *reader);
/* Nothing can be added afterwards. */
void summary_print(ph_host *host, struct summary *summary, bool with_pid, bool with_comm);

#endif
