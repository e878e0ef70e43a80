/* A note that would come in each interval is printed once. */
#ifndef PERFHOST_RUN_INTERVAL_NOTES_H
#define PERFHOST_RUN_INTERVAL_NOTES_H

#include "util/number_map.h"
#include "util/words.h"

/* Zero is none. */
struct interval_notes {
    /* It counts the intervals. */
    uint32_t round;
    /* From the hash of a note without its numbers to the round that had it first. */
    struct number_map first_round;
    uint64_t left_out;
    /* While a screen is redrawn, notes wait for the end. */
    bool are_held;
    word_list held;
};

/* All notes of this thread pass through it until its end, which prints those that were held. */
void interval_notes_start(struct interval_notes *notes);
void interval_notes_end(struct interval_notes *notes);

#endif
