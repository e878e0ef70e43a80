/* What --interval does not go with. */
#ifndef PERFHOST_CLI_INTERVAL_RULES_H
#define PERFHOST_CLI_INTERVAL_RULES_H

#include "settings/settings.h"

/* `recordings` is how many the run reads, which in a live run is none. */
MUST_USE struct error *check_intervals(const struct settings *settings, size_t recordings);

#endif
