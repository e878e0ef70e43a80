/* Calls of the functions that a live run probes on their own instructions. */
#ifndef PERFHOST_TOOLKIT_CALL_PROBED_CALLS_H
#define PERFHOST_TOOLKIT_CALL_PROBED_CALLS_H

#include "toolkit/call/handler.h"

#define EVERY_PROBE "*"

/* In `configure`. */
MUST_USE struct error *probed_calls_add(struct toolkit *toolkit, struct call_handler *handler);

#endif
