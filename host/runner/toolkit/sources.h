/* The table "sources/1", and what states hold for it. */
#ifndef PERFHOST_TOOLKIT_SOURCES_H
#define PERFHOST_TOOLKIT_SOURCES_H

#include "toolkit/toolkit.h"

extern const ph_sources_api source_services;
extern const struct toolkit_part source_part;

/* It takes NULL. */
void sources_free(struct sources *sources);

#endif
