/* The sub-commands. Each gets the words after its name, ending with NULL. */
#ifndef PERFHOST_CLI_COMMANDS_H
#define PERFHOST_CLI_COMMANDS_H

#include "util/error.h"

MUST_USE struct error *command_new(const char *const *words);
MUST_USE struct error *command_check(const char *const *words);
MUST_USE struct error *command_list(const char *const *words);
MUST_USE struct error *command_write_test_recording(const char *const *words);

#endif
