/* A live run: `perf record` as a child, writing its recording to a pipe. */
#ifndef PERFHOST_LIVE_LIVE_H
#define PERFHOST_LIVE_LIVE_H

#include "run/run.h"

/* Records the settings' command with what the configured plugins asked for, and reads the recording as run_read does.
 * Meanwhile an interrupt ends the recording and not this process. */
void live_read(struct run *run);

struct live;

/* Records the settings' command with what the configured instances asked for. `*descriptor` gets the pipe to read,
 * which `live` owns. Until live_finish, an interrupt ends the recording and not this process. */
MUST_USE struct error *live_start(const struct settings *settings, struct instance *const *instances, size_t count,
                                  struct live **live, int *descriptor);

/* Ends perf and the command if they still run, waits for them, and frees `live`. `recorded` tells whether a recording
 * came through the pipe. An error says why perf failed, and is to be reported in place of the reader's. */
MUST_USE struct error *live_finish(struct live *live, bool recorded);

#endif
