/* Getting a plugin's profile out: the table "profiles/1", and the part for PH_PLUGIN_PROFILES. */
#ifndef PERFHOST_TOOLKIT_PROFILE_OUTPUT_PROFILE_OUTPUT_H
#define PERFHOST_TOOLKIT_PROFILE_OUTPUT_PROFILE_OUTPUT_H

#include "toolkit/toolkit.h"

extern const ph_profiles_api profile_services;
extern const struct toolkit_part profile_output_part;

/* `format` is a PH_PROFILE_ format, and `style` has PH_FOLDED_ bits. */
void profile_write(struct toolkit *toolkit, uint32_t format, uint32_t style);

#endif
