/* Running plugins with PH_PLUGIN_APPENDS on several recordings in turn. */
#ifndef PERFHOST_RUN_SEQUENCE_H
#define PERFHOST_RUN_SEQUENCE_H

#include "run/run.h"
#include "system/messages.h"

/* `outputs` has one for each plugin. A recording that cannot be read is left out. A plugin that fails has no result. */
enum exit_code run_in_sequence(const struct settings *settings, struct binary_cache *binary_cache,
                               const string_list *recordings, struct output **outputs, struct verdict *verdicts);

#endif
