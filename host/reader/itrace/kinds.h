/* The kinds of hardware trace. */
#ifndef PERFHOST_ITRACE_KINDS_H
#define PERFHOST_ITRACE_KINDS_H

#include "input/recording.h"

/* Whether an AUXTRACE_INFO record announces Intel PT. For any other kind, a note says that it is not decoded. */
bool accept_trace_kind(const record_header *info, const struct recording *recording);

#endif
