/* The account of what a trace's decoding missed. */
#ifndef PERFHOST_ITRACE_PT_SUMMARY_H
#define PERFHOST_ITRACE_PT_SUMMARY_H

#include "itrace/pt/tracks.h"

/* One line for the caller to free, or NULL when there was no error. */
char *summarize_faults(const struct tracks *tracks);

#endif
