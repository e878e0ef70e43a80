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

/* A row of a thread's table of frames, with the id that `locations` has for its text. */
struct place {
    uint32_t location;
    uint32_t line;
    uint32_t category;
};

/* A row of a thread's table of stacks. */
struct stack_row {
    uint32_t prefix;
    uint32_t frame;
};

/* The tables of the thread being written. */
struct thread_tables {
    PH_TABLE(struct stack_row) stacks;
    /* Rows of `stacks`, plus one: by frame, and by the id of a struct stack_row in `other_keys`. */
    PH_TABLE(uint32_t) first_stack_of_frame;
    PH_TABLE(uint32_t) other_stacks;
    ph_dictionary other_keys;
    /* Ids of the writer's places and locations. */
    PH_TABLE(uint32_t) frames;
    PH_TABLE(uint32_t) strings;
    bool is_idle;
};

/* The times that the profile covers, and what is reused from one thread to the next. */
struct thread_writer {
    bool marks_truncated;
    uint64_t start_time;
    uint64_t end_time;
    /* Counts the threads, from 1. */
    uint32_t turn;
    struct thread_tables tables;

    /* Texts, as JSON; and each distinct struct place. */
    ph_dictionary locations;
    ph_dictionary places;
    /* Plus one: by the host's symbol, by its module and by its frame. */
    PH_TABLE(uint32_t) location_of_symbol;
    PH_TABLE(uint32_t) nameless_locations;
    PH_TABLE(uint32_t) place_of_frame;
    /* By the host's stack, by place and by location. */
    PH_TABLE(struct row_in_thread) stack_rows;
    PH_TABLE(struct row_in_thread) frame_rows;
    PH_TABLE(struct row_in_thread) string_rows;
    /* By module: whether a frame is in it. */
    PH_TABLE(bool) modules;
    ph_text scratch;
    ph_text escaped;
};

/* Writes one element of "threads". The track has a moment or a marker, and its moments are in time order. */
void write_thread(ph_host *host, struct thread_writer *writer, const struct track *track);
void print_milliseconds(ph_host *host, uint64_t nanoseconds);

#endif
