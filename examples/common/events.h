/* Which events are alike, and which one a result shows when it has room for one. */
#ifndef PERFHOST_EXAMPLES_EVENTS_H
#define PERFHOST_EXAMPLES_EVENTS_H

#include "profile.h"

/* The name under which `--weight wall` files the time on and off the CPU. */
#define WALL_EVENT "wall"

#define NO_SAMPLES_NOTE "the result is empty: no sample was recorded, or none passed the filters."

/* cpu-clock or task-clock: its periods are nanoseconds. */
bool event_is_clock(const ph_event *event);

/* The id among `strings` of an event's name. The halves of an event on a hybrid CPU get one name:
 * "cpu_core/cycles/P" and "cpu_atom/cycles/P" are both "cycles:P". */
uint32_t event_name_id(ph_host *host, ph_dictionary *strings, ph_event_id event);

struct event_total {
    /* One of the profile's strings. */
    uint32_t name;
    /* Valid until the profile next gains a string, or is sorted. */
    const char *text;
    bool timed;
    uint64_t samples;
    /* The sum of their periods. */
    uint64_t sampled_period;
};

typedef PH_TABLE(struct event_total) event_list;

/* The events of a profile, the main one first: wall time, or else the one with the most samples. */
event_list profile_events(ph_host *host, const struct profile *profile);

/* Puts the main event first. */
void sort_events(event_list *events);

/* Tells the user that all events but the first were left out, and how to choose another. */
void note_events_left_out(ph_host *host, const event_list *events);

#endif
