/* Carrying out a run as the settings describe it. */
#ifndef PERFHOST_CLI_EXECUTE_H
#define PERFHOST_CLI_EXECUTE_H

#include "settings/settings.h"
#include "system/messages.h"

/* It reports its own errors. */
enum exit_code execute(const struct settings *settings);

#endif
