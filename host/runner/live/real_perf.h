/* Finding the real perf, on a PATH where perfhost may have that name too. */
#ifndef PERFHOST_LIVE_REAL_PERF_H
#define PERFHOST_LIVE_REAL_PERF_H

#include "util/error.h"

/* `purpose` completes "perf is needed": "to record a command". The caller frees `*path`. */
MUST_USE struct error *find_real_perf(const char *purpose, char **path);

/* Replaces this process with the real perf. */
_Noreturn void become_real_perf(char **arguments);

#endif
