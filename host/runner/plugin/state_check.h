/* Whether the toolkit's state holds all of a plugin's result. */
#ifndef PERFHOST_PLUGIN_STATE_CHECK_H
#define PERFHOST_PLUGIN_STATE_CHECK_H

#include "plugin/instance.h"

/* For a plugin that has just been saved to its output, and gets no further callback but `destroy`. It fails the plugin
 * if merging that state would give another result than its `end` gives now. */
void instance_check_state(struct instance *instance);

#endif
