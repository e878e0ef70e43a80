/* An event's struct perf_event_attr, read from its bytes so that the kernel's header of the build does not matter. */
#ifndef SCRIPT_ATTRS_H
#define SCRIPT_ATTRS_H

#include "reader.h"

/* For a ph_event's `attr`: whether records other than samples say when and where they were written. */
bool attr_has_sample_ids(const uint8_t *attr);

/* Prints ", NAME = VALUE" for each member that is not 0. */
void print_attr(struct reader attr, ph_host *host);

#endif
