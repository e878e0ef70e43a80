/* Counting through perf_event_open. This folder depends on no other, as it is also libperfhost-counters. */
#ifndef PERFHOST_COUNTERS_COUNTERS_H
#define PERFHOST_COUNTERS_COUNTERS_H

#include <perfhost/counters.h>

#endif
