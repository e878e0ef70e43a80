/* Opening a run's recording, with its filters and its trace decoder, as the settings and the plugins ask. */
#ifndef PERFHOST_RUN_OPENING_H
#define PERFHOST_RUN_OPENING_H

#include "run/run.h"

/* The part that needs no recording, and so can refuse wrong usage before one is made. It may be left to the next. */
MUST_USE struct error *prepare_opening(struct run *run);
MUST_USE struct error *open_recording(struct run *run, struct read_options options);

#endif
