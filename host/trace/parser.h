/* Calling libtraceevent's parser, from any thread. */
#ifndef PERFHOST_TRACE_PARSER_H
#define PERFHOST_TRACE_PARSER_H

#include <event-parse.h>

#include "trace/format.h"

/* `text` must be sanitized, or the host's own. Free the event's `tep` with tep_free. NULL when it cannot be parsed. */
struct tep_event *parser_run(const char *text, struct trace_layout layout);

#endif
