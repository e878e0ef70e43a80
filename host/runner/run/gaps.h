/* The account of any number of recordings: what their result lacks, in a form that can be summed, saved and printed. */
#ifndef PERFHOST_RUN_GAPS_H
#define PERFHOST_RUN_GAPS_H

#include "system/messages.h"
#include "util/cursor.h"
#include "util/hash.h"

/* In the order of printing. States store these numbers. */
enum gap_kind {
    /* A recording that could not be used, which means exit code 1. */
    GAP_LEFT_OUT = 0,
    /* It means exit code 3. */
    GAP_DAMAGE = 1,
    GAP_RECORDS = 2,
    GAP_MODULE = 3,
    GAP_STACKS = 4,
    GAP_OTHER = 5,
};

enum { GAP_AMOUNTS = 3 };

struct gap {
    enum gap_kind kind;
    /* Gaps of the same kind and pattern are summed. %n stands for the next amount, %s for an "s" unless that amount
     * is 1, %p for the first amount as a share of all samples, and %% for a percent sign. */
    char *pattern;
    uint64_t amounts[GAP_AMOUNTS];
    /* How many recordings have it, and the name of the first in the alphabet, which may be "". */
    uint64_t recordings;
    char *example;
};

/* Zero is the empty account. */
struct gaps {
    uint64_t recordings;
    uint64_t samples;
    ARRAY(struct gap) list;
    struct hash_index index;
};

void gaps_free(struct gaps *gaps);

/* `text` as a pattern that stands for itself. The caller frees it. */
char *gap_literal(const char *text);
/* Adds to the account of the one recording called `label`. `amounts` has GAP_AMOUNTS numbers, or is NULL. */
void gaps_add(struct gaps *gaps, const char *label, enum gap_kind kind, const char *pattern, const uint64_t *amounts);
/* Counts recordings that are missing as a whole. `label` names one of them, or is "". */
void gaps_add_left_out(struct gaps *gaps, const char *label, uint64_t count);
/* Past some thousand distinct gaps, the smallest are only counted. */
void gaps_merge(struct gaps *total, const struct gaps *part);

/* A line for each of the largest gaps, after a newline; NULL when there are none. The caller frees it. */
char *gaps_describe(const struct gaps *gaps, bool name_recordings);
/* The exit code that the recordings gave without --strict. */
enum exit_code gaps_exit_code(const struct gaps *gaps);
/* Damage and recordings that were left out have exit codes of their own, which --strict does not change. */
bool gaps_fail_strict(const struct gaps *gaps);

struct output;
void gaps_write(const struct gaps *gaps, struct output *output);
/* Fills the empty `gaps`. The cursor has overrun if the bytes were no account. */
void gaps_read(struct gaps *gaps, struct cursor *in);

#endif
