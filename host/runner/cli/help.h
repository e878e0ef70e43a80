/* The text of --help. */
#ifndef PERFHOST_CLI_HELP_H
#define PERFHOST_CLI_HELP_H

#include "load/loader.h"

void print_host_help(void);
/* Its name, summary, description and options. */
void print_plugin_help(const struct loaded_plugin *plugin);

#endif
