/* The words of --base-command, and the programs in which they differ from the command after `--`. */
#ifndef PERFHOST_LIVE_BASE_COMMAND_H
#define PERFHOST_LIVE_BASE_COMMAND_H

#include "machine/machine.h"
#include "util/words.h"

/* Splits and expands the text as the user's shell did the other command, so that neither needs a shell to start. */
MUST_USE struct error *base_command_split(const char *text, word_list *words);

/* Where the commands have two different programs in the same place, gives the threads and the module of the base's
 * program the names of the other. A profile holds those names, and would otherwise have nothing in common. It is for a
 * machine that has seen its last record. */
void base_command_rename(struct machine *machine, const char *const *base, const char *const *command);
/* Has the filters take the names of such programs for each other, so that they narrow both sides alike. */
struct wanted_names;
void base_command_equate(struct wanted_names *wanted, const char *const *base, const char *const *command);

#endif
