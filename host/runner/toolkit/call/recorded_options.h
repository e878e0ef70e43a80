/* What the command line of `perf record` says was left out of a recording. */
#ifndef PERFHOST_TOOLKIT_CALL_RECORDED_OPTIONS_H
#define PERFHOST_TOOLKIT_CALL_RECORDED_OPTIONS_H

#include <perfhost/abi.h>

#include <stdbool.h>

/* The short options of `perf record`. */
#define LETTERS_WITH_VALUE "cCDeFGjkmoprtu"
#define LETTERS_WITH_OPTIONAL_VALUE "ISz"

/* Whether perf itself, and not its command, was given an option that takes a value. `letter` may be 0. */
bool was_recorded_with(const ph_recording *recording, char letter, const char *name);

#endif
