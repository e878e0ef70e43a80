/* What the Firefox Profiler shows and a sum does not keep: every sample of every thread, with its time. */
#ifndef PERFHOST_GECKO_TIMELINE_H
#define PERFHOST_GECKO_TIMELINE_H

#include <perfhost/plugin.h>

enum category { CATEGORY_USER, CATEGORY_KERNEL, CATEGORY_OTHER, CATEGORY_IDLE };

struct moment {
    uint64_t time;
    ph_stack_id stack;
    ph_event_id event;
};

/* A tracepoint's sample, whose end is its start, or a time off the CPU. */
struct marker {
    uint64_t start;
    uint64_t end;
    const char *name;
    /* Where the payload's text lies in the track's `texts`, as JSON. Its length is 0 for a time off the CPU. */
    size_t text;
    size_t text_length;
};

/* A thread, from its start or an exec to its exit or the next exec. */
struct track {
    int32_t pid;
    int32_t tid;
    ph_comm_id comm;
    ph_comm_id process_comm;
    /* 0 while it lasts. */
    uint64_t end;
    PH_TABLE(struct moment) moments;
    PH_TABLE(struct marker) markers;
    ph_text texts;
};

/* A row of a table, which holds only during that `turn`. */
struct row_in_thread {
    uint32_t turn;
    uint32_t row;
};

/* The times that the profile covers, and what is reused from one thread to the next. */
struct thread_writer {
    bool marks_truncated;
    uint64_t start_time;
    uint64_t end_time;
    /* Counts the threads, from 1. */
    uint32_t turn;
    /* By the host's stack, and by its frame. */
    PH_TABLE(struct row_in_thread) stack_rows;
    PH_TABLE(struct row_in_thread) frame_rows;
    /* By module: whether a frame is in it. */
    PH_TABLE(bool) modules;
    ph_text scratch;
};

/* Writes one element of "threads". The track has a moment or a marker, and its moments are in time order. */
void write_thread(ph_host *host, struct thread_writer *writer, const struct track *track);
void print_milliseconds(ph_host *host, uint64_t nanoseconds);

#endif
