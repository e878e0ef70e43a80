/* A plugin's aggregates, as the rest of the host sees them. */
#ifndef PERFHOST_TOOLKIT_AGGREGATE_AGGREGATES_H
#define PERFHOST_TOOLKIT_AGGREGATE_AGGREGATES_H

#include "toolkit/toolkit.h"

extern const ph_aggregates_api aggregate_services;
extern const struct toolkit_part aggregate_part;

#endif
