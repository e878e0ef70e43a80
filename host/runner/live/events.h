/* Events as `perf record -e` spells them: lists, groups, terms and modifiers. */
#ifndef PERFHOST_LIVE_EVENTS_H
#define PERFHOST_LIVE_EVENTS_H

#include "input/recording.h"
#include "util/words.h"

/* Adds each event of a list, with those of its groups. */
void events_split(word_list *events, const char *list);

/* A tracepoint, probe or breakpoint: perf records each of its hits unless -F or -c says otherwise. */
bool event_is_traced(const char *event);
/* Cycles or a clock, which is what a profile samples. */
bool event_is_cpu_time(const char *event);

/* The list with a term such as "freq=99" for each event that is not traced and has no rate. The caller frees it. */
char *events_with_rate(const char *list, const char *term);

/* Whether an event of the recording is one that perf made of `asked`. */
bool event_stems_from(const struct event *event, const char *asked);

#endif
