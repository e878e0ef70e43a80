/* The names and shell patterns by which a handler asks for tracepoints, each spelled system:name. */
#ifndef PERFHOST_PLUGIN_EVENT_PATTERNS_H
#define PERFHOST_PLUGIN_EVENT_PATTERNS_H

#include "trace/tracing.h"
#include "util/strings.h"
#include "util/words.h"

/* Adds the items of a list with commas. False if it has none, or one that is not spelled system:name. */
bool event_patterns_parse(struct strings *patterns, const char *list);

/* Whether it stands for the recording's tracepoint with this id. Letter case counts only for a probe. */
bool event_pattern_matches(const char *pattern, struct tracing *tracing, uint64_t tracepoint_id);

/* The argument of `perf record -e` that records each event of the patterns once, for a shell. The caller frees it. */
char *event_patterns_for_perf(const struct strings *patterns);

#endif
