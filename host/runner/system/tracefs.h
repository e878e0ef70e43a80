/* The tracepoints of the running kernel. */
#ifndef PERFHOST_SYSTEM_TRACEFS_H
#define PERFHOST_SYSTEM_TRACEFS_H

#include "util/words.h"

/* Where the kernel's tracing is mounted, or would be. */
const char *tracefs_folder(void);
/* Adds the names that a shell pattern spelled system:name stands for, as it is or else in lower case, each followed by
 * `suffix`. False if there is none, or tracefs cannot be read. */
bool tracefs_expand(const char *pattern, const char *suffix, word_list *names);
/* NULL for an event that the kernel lacks. The caller frees it. */
char *tracefs_format(const char *event);

#endif
