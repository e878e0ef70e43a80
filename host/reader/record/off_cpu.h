/* The samples of `perf record --off-cpu`, which BPF writes in place of the kernel's sampling. */
#ifndef PERFHOST_RECORD_OFF_CPU_H
#define PERFHOST_RECORD_OFF_CPU_H

#include "input/format.h"

/* Since perf 6.16, a sample's raw payload has its thread, period and call chain. This moves them to their usual
 * places, with the chain in `chain`. False when the payload is shorter than its fields. */
bool off_cpu_unpack(ph_sample *sample, bool swapped, address_list *chain);

#endif
