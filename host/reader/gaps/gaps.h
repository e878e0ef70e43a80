/* The gaps of any number of recordings, which add up in any order. */
#ifndef PERFHOST_GAPS_GAPS_H
#define PERFHOST_GAPS_GAPS_H

#include "gaps/causes.h"
#include "util/arena.h"
#include "util/hash.h"

/* Zero is none. No text of a gap in the list is NULL. */
struct gaps {
    uint64_t recordings;
    /* Those that the filters kept. */
    uint64_t samples;
    ARRAY(struct gap) list;
    struct hash_index index;
    struct arena arena;
};

void gaps_free(struct gaps *gaps);

/* Copies the gap, or adds its numbers to those of the same gap. The result is good until the next is added. */
struct gap *gaps_add(struct gaps *gaps, const struct gap *gap);
/* The same, but a gap that is there stays as it is. */
void gaps_add_once(struct gaps *gaps, const struct gap *gap);
/* Adds to the gaps of the one recording called `label`. */
void gaps_add_of(struct gaps *gaps, const char *label, struct gap gap);
/* Counts recordings that are missing as a whole. `label` names one of them, or is "". */
void gaps_add_left_out(struct gaps *gaps, const char *label, uint64_t count);

/* Adds other recordings, with those of their gaps that spoil a result with these aspects. Past some thousand distinct
 * gaps, the least are only counted. */
void gaps_merge(struct gaps *total, const struct gaps *part, uint32_t aspects);
/* Adds the gaps that another result of the same recordings has. */
void gaps_unite(struct gaps *total, const struct gaps *other);

/* For sums that only grow: leaves what has come since they were `earlier`. */
void gaps_subtract(struct gaps *gaps, const struct gaps *earlier);

/* Whether its samples are absent from the recording. */
bool gap_is_loss(const struct gap *gap);
/* How many samples the losses come to. */
uint64_t gaps_missed_samples(const struct gaps *gaps);
/* From 0 to 1. A loss's is of the samples that there should have been. */
double gap_share(const struct gaps *gaps, const struct gap *gap);
/* Whether it has a share, and that is too small to be worth a line. A loss is always worth one. */
bool gap_is_negligible(const struct gaps *gaps, const struct gap *gap);
/* A copy of the list, the worst first. The caller frees the array alone. */
struct gap *gaps_sorted(const struct gaps *gaps);

#endif
