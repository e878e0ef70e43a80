/* Running one of perf's dlfilters. */
#ifndef PERFHOST_FILTER_DLFILTER_DLFILTER_H
#define PERFHOST_FILTER_DLFILTER_DLFILTER_H

#include "session/session.h"

/* Before and after the host's own filters. */
enum dlfilter_stage { DLFILTER_EARLY, DLFILTER_LATE, DLFILTER_STAGES };

struct dlfilter;

/* Finds, validates and loads the file that the session's settings name. */
MUST_USE struct error *dlfilter_open(struct session *session, struct dlfilter **dlfilter);
/* It stops a filter that was started and not stopped. `dlfilter` may be NULL. */
void dlfilter_close(struct dlfilter *dlfilter);

MUST_USE struct error *dlfilter_start(struct dlfilter *dlfilter);
void dlfilter_stop(struct dlfilter *dlfilter);

bool dlfilter_has_stage(const struct dlfilter *dlfilter, enum dlfilter_stage stage);
/* `doomed` says that the host's filters on threads, modules and symbols will drop the sample. */
MUST_USE struct error *dlfilter_ask(struct dlfilter *dlfilter, enum dlfilter_stage stage, const ph_sample *sample,
                                    bool doomed, bool *keep);

#endif
