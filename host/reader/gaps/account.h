/* What a result lacks, each gap as one line with its cure. The summary prints them, and --strict fails on any. */
#ifndef PERFHOST_GAPS_ACCOUNT_H
#define PERFHOST_GAPS_ACCOUNT_H

#include <stdbool.h>

#include "util/error.h"

struct account;
struct gap;

struct account *account_new(void);
void account_free(struct account *account);

/* Any thread may report a gap. The account copies it, unless it has that one already. */
void account_report(struct account *account, const struct gap *gap);
/* Any thread may add a gap. A line that is there already is not repeated. */
PRINTF_LIKE(2, 3) void account_add(struct account *account, const char *format, ...);
/* The same for a gap that the caller has printed, as a plugin's notes are. The summary does not repeat it. */
PRINTF_LIKE(2, 3) void account_note(struct account *account, const char *format, ...);

/* Calls `visit` with each gap, and whether it was printed already. */
void account_visit(struct account *account, void (*visit)(void *context, const char *gap, bool printed), void *context);

#endif
