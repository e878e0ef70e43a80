/* A plugin's profile, as the rest of the host sees it. */
#ifndef PERFHOST_TOOLKIT_PROFILE_PROFILES_H
#define PERFHOST_TOOLKIT_PROFILE_PROFILES_H

#include "toolkit/toolkit.h"

/* For any of the flags: it keeps the profile. */
extern const struct toolkit_part profile_part;
/* For PH_PLUGIN_SAMPLE_PROFILE. */
extern const struct toolkit_part sample_profile_part;

/* They come before the plugin's callbacks. */
void profiles_see_sample(struct toolkit *toolkit, const ph_sample *sample, bool kept);
void profiles_see_record(struct toolkit *toolkit, const ph_record *record);

/* Adds a state of collapse, flamegraph or pprof from release 1.0, which has no parts. */
void profiles_merge_first_version(struct toolkit *toolkit, ph_reader *state);

#endif
