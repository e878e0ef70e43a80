/* The files that a recording names, which no output may replace. */
#ifndef PERFHOST_RUN_RECORDED_FILES_H
#define PERFHOST_RUN_RECORDED_FILES_H

#include "session/session.h"

/* Counts the recorded code as read, even if this run had no use for its names. */
void spare_recorded_code(const struct session *session);
/* For an output that is put in place before the plugins end: also the debug data and the sources that they may yet
 * read. It is slow. */
void spare_code_and_sources(const struct session *session);

#endif
