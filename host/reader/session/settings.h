/* How a recording is to be read. Every string is borrowed; one that was not given is NULL. */
#ifndef PERFHOST_SESSION_SETTINGS_H
#define PERFHOST_SESSION_SETTINGS_H

#include <stdint.h>

#include "binary/binary_cache.h"
#include "util/error.h"

enum { DEFAULT_MAX_STACK = 1024, LARGEST_MAX_STACK = 1 << 16 };

struct filter_options {
    const char *pids;
    const char *tids;
    const char *comms;
    const char *cpus;
    const char *time;
    const char *dsos;
    const char *symbols;
    const char *in_stack;
    const char *events;
};

struct read_settings {
    struct symbol_options symbols;
    struct filter_options filters;
    /* The lists of names among them. A list may come from a pipe, so it is read once for all recordings. */
    struct wanted_names *wanted_names;
    const char *itrace;
    bool no_itrace;
    bool inlines;
    /* 0 when --max-stack was not given. */
    uint32_t max_stack;
    bool file_order;
};

/* A mistyped path would otherwise only show as missing names. */
MUST_USE struct error *read_settings_check_paths(const struct read_settings *settings);

#endif
