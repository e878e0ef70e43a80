/* The parts of the man page that come from the program's own tables, as roff on standard output. */
#ifndef PERFHOST_CLI_MANUAL_H
#define PERFHOST_CLI_MANUAL_H

#include "load/loader.h"

/* The sections OPTIONS and COMMANDS, and the heading of PLUGINS. */
void print_manual_start(void);
void print_manual_plugin(const char *name, const struct loaded_plugin *plugin);
void print_manual_recipe(const char *name, const char *summary);

#endif
