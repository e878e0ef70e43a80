/* The tracepoint formats of one recording, parsed on first use. */
#ifndef PERFHOST_TRACE_TRACING_H
#define PERFHOST_TRACE_TRACING_H

#include "input/recording.h"

struct tracing;

/* It reads nothing yet. */
struct tracing *tracing_new(const struct recording *recording);
void tracing_free(struct tracing *tracing);

/* "system:name" for the tracepoint with this id, or NULL. It lasts as long as `tracing`. */
const char *tracing_event_name(struct tracing *tracing, uint64_t tracepoint_id);

#endif
