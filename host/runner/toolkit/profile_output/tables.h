/* A complete profile as the ABI's tables. */
#ifndef PERFHOST_TOOLKIT_PROFILE_OUTPUT_TABLES_H
#define PERFHOST_TOOLKIT_PROFILE_OUTPUT_TABLES_H

#include "toolkit/profile/profiles_private.h"

/* Joins and sorts as the PH_TABLES_ bits say, and fills in `profiles->tables`, but for the missed shares. */
void make_tables(struct profiles *profiles, uint32_t flags, uint64_t shortest_step);

/* As place_label, but it lasts as long as the profile keeps its numbers. */
const char *kept_label(struct profiles *profiles, const struct place *place);
/* Its PH_STACK_ bits. */
uint32_t stack_flags(const struct profile *profile, const struct labels *labels);

#endif
