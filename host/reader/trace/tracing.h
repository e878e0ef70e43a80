/* The tracepoint formats of one recording, parsed on first use. */
#ifndef PERFHOST_TRACE_TRACING_H
#define PERFHOST_TRACE_TRACING_H

#include "input/recording.h"
#include "trace/format.h"

struct tracing;

/* It reads nothing yet. */
struct tracing *tracing_new(const struct recording *recording);
void tracing_free(struct tracing *tracing);

/* What these return lasts as long as `tracing`, and is NULL when the tracing data does not have it. */

/* "system:name" for the tracepoint with this id. */
const char *tracing_event_name(struct tracing *tracing, uint64_t tracepoint_id);
const struct format *tracing_format(struct tracing *tracing, uint64_t tracepoint_id);
/* The constant string at an address in the recorded kernel. */
const char *tracing_string(struct tracing *tracing, uint64_t address);

#endif
