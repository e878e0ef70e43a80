/* The toolkit: results that the host keeps for a plugin, and saves, merges and prints by itself. [since 1.1]
 *
 * A plugin names the kinds of result that it makes in its descriptor's `flags`. It then has their options, unless it
 * declares one of the same name, and takes many recordings and saved states without `save` or `merge`. The results are
 * printed after its `end`. A plugin prints either aggregates or its profile.
 *
 * A plugin with more to save has `save` and `merge` for that part. A state from a version of the plugin that did not
 * use the toolkit goes to `merge` whole, and for that `merge` may stand without `save`.
 *
 * A plugin without `save` may not show in `end` what it has kept for itself. If it has an `end` and sees the recording,
 * the host checks each state that it saves: it calls `end`, and again in a second instance that has merged the state.
 * It drops what they print, and refuses the plugin if that differs. [since 1.2] */
#ifndef PERFHOST_ABI_TOOLKIT_H
#define PERFHOST_ABI_TOOLKIT_H

#include "aggregates.h"
#include "calls.h"
#include "files.h"
#include "locals.h"
#include "profiles.h"
#include "sources.h"
#include "spans.h"
#include "system_names.h"

/* It has --format, --sort and --top. */
#define PH_PLUGIN_AGGREGATES 0x100U
/* Its profile is written after `end`. It has --format, --measure, --title, --inverted and --width. */
#define PH_PLUGIN_PROFILES 0x200U
/* The host adds the recording's samples to its profile. It has --weight. */
#define PH_PLUGIN_SAMPLE_PROFILE 0x400U
/* It takes --base, whose recordings and states go into its profile beside the others. */
#define PH_PLUGIN_BASE_PROFILE 0x800U
/* With PH_PLUGIN_BASE_PROFILE: it has no result without a base, so the host refuses a run that names none, unless the
 * run only saves a state. [since 1.2] */
#define PH_PLUGIN_NEEDS_BASE 0x1000U

#endif
