/* The gaps that are noticed while one recording is read. */
#ifndef PERFHOST_GAPS_ACCOUNT_H
#define PERFHOST_GAPS_ACCOUNT_H

#include "gaps/gaps.h"
#include "util/error.h"

struct account;

struct account *account_new(void);
void account_free(struct account *account);

/* Any thread may report a gap. The account copies it, unless it has that one already. */
void account_report(struct account *account, const struct gap *gap);
/* Adds them all to the gaps of the recording called `label`. */
void account_copy(struct account *account, const char *label, struct gaps *gaps);
/* Drops those that are about a file or a module. The others hold for the rest of the recording too. */
void account_restart(struct account *account);

#endif
