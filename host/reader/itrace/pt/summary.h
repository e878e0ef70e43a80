/* The account of what a trace's decoding missed. */
#ifndef PERFHOST_ITRACE_PT_SUMMARY_H
#define PERFHOST_ITRACE_PT_SUMMARY_H

#include "itrace/pt/tracks.h"

/* One gap, if there was any error. */
void report_faults(const struct tracks *tracks, struct account *account);

#endif
