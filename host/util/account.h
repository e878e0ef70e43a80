/* What a result lacks, each gap as one line with its cure. The summary prints them, and --strict fails on any. */
#ifndef PERFHOST_UTIL_ACCOUNT_H
#define PERFHOST_UTIL_ACCOUNT_H

#include "util/error.h"

struct account;

struct account *account_new(void);
void account_free(struct account *account);

/* Any thread may add a gap. A line that is there already is not repeated. */
PRINTF_LIKE(2, 3) void account_add(struct account *account, const char *format, ...);
/* Appends each gap to the allocated `*text`, after a newline. They are sorted, since threads add them in any order. */
void account_append_to(struct account *account, char **text);

#endif
