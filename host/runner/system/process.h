/* Finding other programs, and running them to their end. */
#ifndef PERFHOST_SYSTEM_PROCESS_H
#define PERFHOST_SYSTEM_PROCESS_H

#include "util/words.h"

/* Adds each executable file that `name` may mean, in the order of PATH. A name with a '/' means only itself. */
void find_programs(const char *name, word_list *paths);

/* Runs a command with no input, and gives its wait status; or -1, with errno set, when it cannot start.
 * All that it prints goes to `*said`, for the caller to free, or with NULL to our standard error. */
int run_program(const word_list *command, char **said);

/* "exit code 2" or "SIGSEGV", for a wait status. The caller frees it. */
char *describe_ending(int status);

#endif
