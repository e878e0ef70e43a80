/* Events as `perf record -e` spells them: lists, groups, terms and modifiers. The caller frees each `char *`. */
#ifndef PERFHOST_LIVE_PLANNER_EVENTS_H
#define PERFHOST_LIVE_PLANNER_EVENTS_H

#include "input/recording.h"
#include "util/words.h"

/* Set `rest` to a list, and leave the others zero. */
struct event_cursor {
    const char *rest;
    /* The number of the group that the last event is in, or 0. */
    size_t group;
    size_t groups_seen;
};

/* The next event of a list, or of a group in it. NULL at the end. */
char *events_next(struct event_cursor *cursor);
/* What follows the closing brace of the last event's group, such as ":S"; or "". */
char *events_group_modifiers(const struct event_cursor *cursor);

/* BASE/TERMS/MODIFIERS or BASE:MODIFIERS. The base is a name, a PMU, or a tracepoint's SYSTEM:NAME. */
struct event_parts {
    int base_length;
    const char *terms;
    int terms_length;
    const char *modifiers;
};

struct event_parts event_parts(const char *event);
/* The value of the term KEY=VALUE, or NULL. */
char *event_term(const char *event, const char *key);
/* An event that had no terms keeps its name. A breakpoint takes none, and stays as it is. */
char *event_with_term(const char *event, const char *term);
char *event_without_term(const char *event, const char *key);
bool event_has_rate(const char *event);

/* Adds the running kernel's tracepoints that the event's name or pattern matches, or else the event itself. Letter case
 * is put right where the name is known. */
void event_expand(word_list *events, const char *event);
/* Whether the bases are the same, or aliases as `cs` and `context-switches` are. */
bool events_share_base(const char *a, const char *b);

/* A tracepoint, probe or breakpoint: perf records each of its hits unless -F or -c says otherwise. */
bool event_is_traced(const char *event);
bool event_is_tracepoint(const char *event);
bool event_is_system_call(const char *event);
/* Something that the kernel counts one by one, such as a page fault. */
bool event_is_occurrence(const char *event);
/* Whether an ordinary program can raise it a hundred thousand times a second. */
bool event_is_frequent(const char *event);
/* Cycles or a clock, which is what a profile samples. */
bool event_is_cpu_time(const char *event);

/* Whether an event of the recording is one that perf made of `asked`. */
bool event_stems_from(const struct event *event, const char *asked);

#endif
