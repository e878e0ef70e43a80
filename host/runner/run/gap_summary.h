/* What the user is told of a result's gaps, and what they do to the exit code. */
#ifndef PERFHOST_RUN_GAP_SUMMARY_H
#define PERFHOST_RUN_GAP_SUMMARY_H

#include "gaps/gaps.h"
#include "settings/settings.h"
#include "system/messages.h"

/* A line for each of the worst gaps and one for the rest, each after a newline; NULL when there are none. Those of
 * `several` recordings name them, and include what was told as they were read. The caller frees it. */
char *gaps_describe(const struct gaps *gaps, bool several, const struct settings *settings);
/* The exit code that the recordings gave without --strict. */
enum exit_code gaps_exit_code(const struct gaps *gaps);
/* Why --strict fails the result, or NULL. Damage and recordings that were left out have exit codes of their own. */
MUST_USE struct error *gaps_judge(const struct gaps *gaps, const struct settings *settings);

#endif
