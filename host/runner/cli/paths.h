/* The files of a run: which recordings it reads, and that it writes over none of what it reads. */
#ifndef PERFHOST_CLI_PATHS_H
#define PERFHOST_CLI_PATHS_H

#include "settings/settings.h"
#include "util/arena.h"

/* The inputs, with each folder of recordings replaced by those in it. New paths live in `arena`. */
MUST_USE struct error *list_recordings(const string_list *inputs, struct arena *arena, string_list *recordings);

/* The file that a plugin writes, or with a pattern the one for an interval 0 that starts now; NULL for standard output.
 * The caller frees it. */
char *first_path_of_result(const struct settings *settings, const struct plugin_choice *choice);

/* Refuses an output that is another output, or is known to be an input. An input that shows only later is spared when
 * the output is put in place. */
MUST_USE struct error *check_outputs(const struct settings *settings, const string_list *recordings);

#endif
