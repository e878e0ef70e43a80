/* Calling libtraceevent's parser, from any thread. */
#ifndef PERFHOST_TRACE_PARSER_H
#define PERFHOST_TRACE_PARSER_H

#include <event-parse.h>

#include "trace/format.h"

/* `text` must be sanitized, or the host's own. NULL when it cannot be parsed; otherwise free `*owner` with tep_free. */
struct tep_event *parser_run(const char *text, struct trace_layout layout, struct tep_handle **owner);

#endif
