/* Calls from one event to another: two that the plugin names, or each probe of `perf probe` with its return. */
#ifndef PERFHOST_TOOLKIT_CALL_EVENT_CALLS_H
#define PERFHOST_TOOLKIT_CALL_EVENT_CALLS_H

#include "toolkit/call/handler.h"

/* In `configure`. Without `begin`, the handler gets the probes, and a recording that has none at all is refused. */
MUST_USE struct error *event_calls_add(struct toolkit *toolkit, struct call_handler *handler);

#endif
