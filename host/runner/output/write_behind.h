/* Writing full buffers on a thread of its own. For long output the kernel's copying costs as much as the making. */
#ifndef PERFHOST_OUTPUT_WRITE_BEHIND_H
#define PERFHOST_OUTPUT_WRITE_BEHIND_H

#include <stddef.h>

struct write_behind;

/* NULL where a thread would gain nothing, as on a device or with one CPU, or when none can be had. */
struct write_behind *write_behind_start(int descriptor, size_t buffer_size);
/* Writes what is still queued first. It takes NULL. */
void write_behind_stop(struct write_behind *behind);

/* Both return the errno of the first write known to have failed, or 0. Nothing is written after that one. */

/* Queues the first `size` bytes of the allocated `*buffer`, and replaces it with another as large. */
int write_behind_trade(struct write_behind *behind, char **buffer, size_t size);
/* Waits until all that was queued is written. */
int write_behind_drain(struct write_behind *behind);

#endif
