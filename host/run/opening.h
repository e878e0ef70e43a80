/* Opening a run's recording, with its filters and its trace decoder, as the settings and the plugins ask. */
#ifndef PERFHOST_RUN_OPENING_H
#define PERFHOST_RUN_OPENING_H

#include "run/run.h"

MUST_USE struct error *open_recording(struct run *run, struct read_options options);

#endif
