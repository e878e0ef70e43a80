/* Turning one of the kernel's records from the other byte order into this machine's. */
#ifndef PERFHOST_RECORD_SWAP_H
#define PERFHOST_RECORD_SWAP_H

#include "record/layout.h"

/* The header is already swapped. Strings, tracepoint payloads, stack copies and unknown bodies stay as they are. */
void record_swap(const struct layouts *layouts, record_header *record);

#endif
