/* From the command line to the settings of a run. */
#ifndef PERFHOST_CLI_ARGUMENTS_H
#define PERFHOST_CLI_ARGUMENTS_H

#include "settings/settings.h"

enum wish { WISH_RUN, WISH_HELP, WISH_VERSION };

/* `words` ends with NULL and lacks the program's name. It loads the plugins that they name, to learn their options.
 * Free the settings whatever the result. */
MUST_USE struct error *parse_arguments(const char *const *words, struct settings *settings, enum wish *wish);
void settings_free(struct settings *settings);

/* The host's own options, ending with one whose name is NULL. */
extern const ph_option host_options[];

#endif
