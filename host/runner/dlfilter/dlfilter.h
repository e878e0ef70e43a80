/* Running one of perf's dlfilters. */
#ifndef PERFHOST_DLFILTER_DLFILTER_H
#define PERFHOST_DLFILTER_DLFILTER_H

#include "filter/filter.h"
#include "output/output.h"
#include "settings/settings.h"

struct dlfilter;

/* Finds, validates and loads the file that the settings name, and adds its stages to `extras`. */
MUST_USE struct error *dlfilter_open(const struct settings *settings, struct session *session,
                                     struct filter_extras *extras, struct dlfilter **dlfilter);
/* It stops a filter that was started and not stopped. `dlfilter` may be NULL. */
void dlfilter_close(struct dlfilter *dlfilter);

/* `shared` is the output with which the filter's stdio has to keep its place, or NULL. */
MUST_USE struct error *dlfilter_start(struct dlfilter *dlfilter, struct output *shared);
void dlfilter_stop(struct dlfilter *dlfilter);

#endif
