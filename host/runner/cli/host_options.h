/* The host's own options. */
#ifndef PERFHOST_CLI_HOST_OPTIONS_H
#define PERFHOST_CLI_HOST_OPTIONS_H

#include "cli/arguments.h"

/* For one that is about the whole run, and whose value fits its kind. */
MUST_USE __attribute__((nonnull)) struct error *apply_host_option(struct settings *settings, const char *name,
                                                                  const char *value);

#endif
