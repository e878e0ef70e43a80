/* The file that --save-state writes and --merge-state reads. docs/fleet.md gives its format. */
#ifndef PERFHOST_RUN_STATE_FILE_H
#define PERFHOST_RUN_STATE_FILE_H

#include "run/gap_state.h"
#include "settings/settings.h"

struct saved_state {
    /* What the plugin's `save` wrote, and its `state_version` then. */
    struct bytes payload;
    uint32_t version;
    /* As in the header; NULL for a state that never was in a file. */
    const char *options;
    /* As in the header; NULL if its format has none. */
    const char *filters;
    struct gaps gaps;
};

/* Writes the whole file, and finishes it. */
MUST_USE struct error *state_file_write(struct output *file, const struct plugin_choice *choice, const char *filters,
                                        const struct gaps *gaps, struct bytes payload);

/* Refuses a file that is damaged, or that this plugin with these options did not write. `*state` points into the file.
 * The caller frees its gaps, even after an error. */
MUST_USE struct error *state_file_parse(const struct plugin_choice *choice, const char *path, struct bytes file,
                                        struct saved_state *state);

/* Whether it is a regular file that starts as a state does. */
bool is_state_file(const char *path);

#endif
