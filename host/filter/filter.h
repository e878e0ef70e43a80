/* The filters in front of every plugin: perf's options, and a dlfilter. */
#ifndef PERFHOST_FILTER_FILTER_H
#define PERFHOST_FILTER_FILTER_H

#include "session/session.h"

struct filter;

/* Before the recording is opened. `*filter` is NULL when the user gave none. */
MUST_USE struct error *filter_new(struct session *session, struct filter **filter);
void filter_free(struct filter *filter);

/* The recording's events are known, and no plugin has begun. */
MUST_USE struct error *filter_begin(struct filter *filter);
/* After the plugins' `end`. */
MUST_USE struct error *filter_end(struct filter *filter);

/* Whether it runs foreign code, which may print through stdio. */
bool filter_uses_stdio(const struct filter *filter);

/* For `session->current`. An error ends the run. */
MUST_USE struct error *filter_sample(struct filter *filter, const ph_sample *sample, bool *keep);
/* Whether a record of this type, other than a sample, goes to its typed slot. */
bool filter_keeps_record(struct filter *filter, uint32_t type, const ph_sample *origin);

#endif
