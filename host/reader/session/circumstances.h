/* How a recording was made and is being read, so that no cure asks for what was done already. */
#ifndef PERFHOST_SESSION_CIRCUMSTANCES_H
#define PERFHOST_SESSION_CIRCUMSTANCES_H

#include "session/session.h"

/* Bits of enum circumstance. */
uint32_t circumstances_of(const struct session *session);
/* The bytes that perf's -m gave each buffer of records, or of a processor trace; 0 if it was not given. */
uint64_t recorded_buffer_size(const ph_recording *recording, bool of_trace);

#endif
