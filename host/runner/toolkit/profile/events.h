/* Which events are alike, and which one a result shows when it has room for one. */
#ifndef PERFHOST_TOOLKIT_PROFILE_EVENTS_H
#define PERFHOST_TOOLKIT_PROFILE_EVENTS_H

#include "toolkit/profile/profile.h"

/* The name under which `--weight wall` files the time on and off the CPU. */
#define WALL_EVENT "wall"

/* The names of the events of one recording, by what they measure. Zero has none. */
struct event_kinds {
    struct strings kinds;
    struct strings names;
    id_array first_name_of_kind;
};

/* Whether another name of the same kind came before this one first did. */
bool is_second_of_kind(struct event_kinds *seen, const char *name);
void event_kinds_free(struct event_kinds *seen);
/* Whether a name is that of cpu-clock or task-clock. */
bool is_clock_name(const char *name);
/* Adds an event's joined name. It ends in ":u" or ":k" if the event leaves out the other, which its own name does not
 * say after `perf record --all-user`. */
void add_name_in_profile(ph_host *host, ph_text *name, const ph_event *event);

/* Gives one name to the events of different recordings that measure the same, such as cpu-clock and task-clock:ppp. */
void profile_join_events(struct profile *profile);

struct event_total {
    /* One of the profile's strings, and its text. */
    uint32_t name;
    const char *text;
    /* Those of any of its labels. */
    uint32_t flags;
    uint64_t samples;
    /* The sum of their periods. */
    uint64_t sampled_period;
    bool has_base;
    bool has_others;
};

typedef ARRAY(struct event_total) event_list;

bool is_wall_time(const struct event_total *event);
/* Whether its samples are the ticks of cpu-clock or task-clock, as those of wall time are. */
bool is_clock(const struct event_total *event);
/* The main one comes first: wall time, or else the one with the most samples. The caller frees the items. */
event_list profile_events(const struct profile *profile);
struct main_event;
/* Puts the main event of earlier intervals first, also if it has no samples in this one. `names` has the events' names.
 */
void keep_to_main_event(struct main_event *earlier, event_list *events, struct strings *names);
/* Whether every sample of an event has the same period, so that their counts tell as much as their periods. */
bool profile_has_even_periods(const struct profile *profile, const struct event_total *event);
/* Tells the user that all events but the first were left out, and how to choose another. */
void note_events_left_out(ph_host *host, const event_list *events);
/* The service of that name. */
void keep_main_event(ph_host *host, uint64_t *samples, uint32_t count, bool notes_others);

#endif
