/* The feature sections: what a recording says about its machine, its events and its files. */
#ifndef PERFHOST_INPUT_SECTIONS_H
#define PERFHOST_INPUT_SECTIONS_H

#include "input/recording.h"

/* Keeps a section, which must last as long as the recording, and reads it if it is of a known kind. All are optional,
 * so a bad one gets a note, and whatever came before the fault is used. */
void sections_add(struct recording *recording, unsigned feature, struct bytes section);

/* Adds an entry of the build-id table. `in` covers what follows the entry's header. */
bool sections_add_build_id(struct recording *recording, uint16_t misc, struct cursor in);

#endif
