/* What the Firefox Profiler shows and a sum does not keep: every sample of every thread, with its time. */
#ifndef PERFHOST_GECKO_TIMELINE_H
#define PERFHOST_GECKO_TIMELINE_H

#include "common/events.h"
#include "common/naming.h"

enum category { CATEGORY_USER, CATEGORY_KERNEL };

struct moment {
    uint64_t time;
    ph_stack_id stack;
    ph_event_id event;
};

/* All the lives of one tid. */
struct track {
    /* The latest. */
    ph_thread_id thread;
    PH_TABLE(struct moment) moments;
};

/* A row of a table, which holds only during that `turn`. */
struct row_in_thread {
    uint32_t turn;
    uint32_t row;
};

/* What the tables of one thread are made from, and what is reused from one thread to the next. */
struct thread_writer {
    struct naming naming;
    struct profile profile;
    uint64_t start_time;
    /* By the profile's stack, and by its place. */
    PH_TABLE(struct row_in_thread) stack_rows;
    PH_TABLE(struct row_in_thread) frame_rows;
    /* Counts the threads, from 1. */
    uint32_t turn;
    /* By place. */
    PH_TABLE(ph_text) labels;
    ph_text scratch;
};

/* Writes one element of "threads". The track has at least one moment, and they are in time order. */
void write_thread(ph_host *host, struct thread_writer *writer, const struct track *track);

void print_milliseconds(ph_host *host, uint64_t nanoseconds);

#endif
