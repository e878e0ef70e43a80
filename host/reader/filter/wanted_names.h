/* The lists of names that the filters take, and which of the names have matched. All recordings of a run share them. */
#ifndef PERFHOST_FILTER_WANTED_NAMES_H
#define PERFHOST_FILTER_WANTED_NAMES_H

#include "gaps/account.h"
#include "session/settings.h"

enum name_kind { WANTED_COMMS, WANTED_MODULES, WANTED_SYMBOLS, WANTED_IN_STACK, NAME_KINDS };

/* Free the result whether or not it fails. */
MUST_USE struct error *wanted_names_parse(const struct filter_options *options, struct wanted_names **result);
void wanted_names_free(struct wanted_names *wanted);

/* Before any recording: each of two names then stands for both. `wanted` may be NULL. */
void wanted_names_equate(struct wanted_names *wanted, enum name_kind kind, const char *one, const char *other);

/* Any thread may call these. `wanted` may be NULL in the first. */
bool wanted_names_has_list(const struct wanted_names *wanted, enum name_kind kind);
/* Whether the list has a name that a recording has. */
bool wanted_names_match(struct wanted_names *wanted, enum name_kind kind, const char *name);
/* Whether --symbols has this address. */
bool wanted_names_match_address(struct wanted_names *wanted, uint64_t address);

/* After the last recording: each name that matched nothing is a gap. */
void wanted_names_report(const struct wanted_names *wanted, struct account *account);

#endif
