/* A plugin's aggregates, as the rest of the host sees them. */
#ifndef PERFHOST_TOOLKIT_AGGREGATE_AGGREGATES_H
#define PERFHOST_TOOLKIT_AGGREGATE_AGGREGATES_H

#include "toolkit/toolkit.h"

extern const ph_aggregates_api aggregate_services;
extern const struct toolkit_part aggregate_part;

/* It grows when the plugin next makes an aggregate, adds to one or sets a cell. */
uint64_t aggregates_count_changes(struct toolkit *toolkit);
/* The refusal of a plugin whose result is not all in its saved state. */
MUST_USE struct error *error_unsaved_result(const struct toolkit *toolkit);

#endif
