/* The file that --save-state writes and --merge-state reads. docs/fleet.md gives its format. */
#ifndef PERFHOST_RUN_STATE_FILE_H
#define PERFHOST_RUN_STATE_FILE_H

#include "session/settings.h"
#include "util/cursor.h"

/* Writes what a plugin's `save` wrote to its `save_state` path. */
MUST_USE struct error *state_file_write(const struct plugin_choice *choice, struct bytes state);

/* Refuses a file that is damaged, or that this plugin with these options did not write. `*state` points into it. */
MUST_USE struct error *state_file_parse(const struct plugin_choice *choice, const char *path, struct bytes file,
                                        struct bytes *state, uint32_t *version);

#endif
