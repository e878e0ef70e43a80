/* Each function's own weight in each recording, read from the profile. */
#ifndef DIFF_WEIGHTS_H
#define DIFF_WEIGHTS_H

#include <perfhost/plugin.h>

#include "statistics.h"

/* The sum of some stacks. */
struct sum {
    double weight;
    double variance;
    /* The part of both that is ticks of a clock, and their number. */
    double tick_weight;
    double tick_variance;
    double ticks;
};

/* What one function has in one recording. The cells of a function are a list. */
struct cell {
    struct sum sum;
    enum side side;
    uint32_t recording;
    uint32_t next_plus_one;
};

struct weights_of_side {
    /* The recordings that have samples, and the total of each. */
    ph_dictionary recordings;
    PH_TABLE(struct sum) totals;
    /* Some of its recordings come summed, from an older state. Then all of them count as one. */
    bool is_pooled;
    uint64_t recording_count;
    PH_TABLE(struct run) scratch;
};

/* Zero is empty. */
struct weights {
    ph_dictionary names;
    /* By function. */
    PH_TABLE(uint32_t) first_cell_plus_one;
    PH_TABLE(struct cell) cells;
    struct weights_of_side sides[SIDES];
};

/* Stands for the sum of all functions. */
#define THE_TOTAL UINT32_MAX

void weights_read(struct weights *weights, ph_host *host, ph_profile profile);
/* Both sides must have samples. */
struct comparison weights_compare(struct weights *weights, ph_host *host, uint32_t function);
/* Over all the recordings of a side. */
double weights_sum(const struct weights *weights, uint32_t function, enum side side);

/* The caller under which a function's own weight grew most, and by how much, with the base scaled. */
struct caller {
    const char *name;
    double growth;
};

/* Its name is NULL if the function grew under none. */
struct caller weights_find_caller(ph_host *host, ph_profile profile, const char *function);

#endif
