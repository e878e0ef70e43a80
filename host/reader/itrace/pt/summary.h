/* The account of what a trace's decoding missed. */
#ifndef PERFHOST_ITRACE_PT_SUMMARY_H
#define PERFHOST_ITRACE_PT_SUMMARY_H

#include "itrace/pt/tracks.h"

/* Adds one gap of the recording with that label, if there was any error. */
void summarize_faults(const struct tracks *tracks, const char *label, struct gaps *gaps);

#endif
