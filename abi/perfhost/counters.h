/* libperfhost-counters: counting events from a plain program, with no host.
 *
 *   cc program.c $(pkg-config --cflags --libs perfhost-counters)
 *
 * A plugin links against nothing, and finds the same table in `host->counters`. */
#ifndef PERFHOST_COUNTERS_H
#define PERFHOST_COUNTERS_H

#include "abi/counters.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The table is static. */
__attribute__((visibility("default"))) const ph_counter_api *perfhost_counter_api(void);

#ifdef __cplusplus
}
#endif

#endif
