/* What this kernel lets this user record. */
#ifndef PERFHOST_LIVE_PLANNER_KERNEL_LIMITS_H
#define PERFHOST_LIVE_PLANNER_KERNEL_LIMITS_H

#include <stdbool.h>
#include <stdint.h>

bool may_sample_kernel(void);
/* Linux 5.12 and later. */
bool kernel_maps_build_ids(void);
/* In samples a second. */
uint32_t highest_frequency(void);
/* The bytes that the buffers of perf may lock on each CPU, up to `wanted`. Both are powers of two. */
uint64_t lockable_buffer_size(uint64_t wanted);
/* Raises the hard limit on open files if it is below `wanted`. Returns the limit as it is then. */
uint64_t allow_descriptors(uint64_t wanted);

#endif
