/* The events of a live run: each of them once, whoever asked for it and however it was spelled. */
#ifndef PERFHOST_LIVE_PLANNER_EVENT_PLAN_H
#define PERFHOST_LIVE_PLANNER_EVENT_PLAN_H

#include "util/words.h"

enum event_origin {
    /* An -e among the arguments for perf, which keeps the meaning that it has there. */
    FROM_RECORD_ARGUMENTS,
    FROM_EVENT_OPTION,
    FROM_PLUGIN,
};

struct planned_event {
    /* Never a pattern that the kernel's tracepoints match, and without the term call-graph=no. */
    char *spelling;
    /* The number of the list that named it first, and of its group in that list; 0 outside braces. */
    size_t list;
    size_t group;
    /* What follows the group's closing brace. */
    char *group_modifiers;
    /* The kernel's filter for the samples that anybody wants, or NULL for all. */
    char *filter;
    enum event_origin origin;
    bool is_requested;
    bool wants_stack;
};

/* Zero is empty. */
struct event_plan {
    ARRAY(struct planned_event) events;
    size_t list_count;
};

/* Adds a list as `perf record -e` takes it, and returns its number. The user's lists must come before the plugins'.
 * `wants_stacks` holds for each event without the term call-graph=no. A plugin's list may end with a filter. */
size_t event_plan_add(struct event_plan *plan, const char *list, enum event_origin origin, bool wants_stacks);
/* `count` events of one list, which include the whole of any group, as a list again. The caller frees it. */
char *event_plan_spell(const struct planned_event *events, size_t count);
void event_plan_free(struct event_plan *plan);

#endif
