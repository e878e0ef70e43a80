/* The command lines of new, check and list. */
#ifndef PERFHOST_CLI_SUBCOMMAND_H
#define PERFHOST_CLI_SUBCOMMAND_H

#include <perfhost/abi.h>

#include "util/error.h"
#include "util/memory.h"

enum { MOST_SUBCOMMAND_OPTIONS = 8 };

struct subcommand {
    const char *name;
    /* What the help calls its one operand, in brackets if it may be left out. */
    const char *operand;
    const char *summary;
    /* They end with one whose name is NULL. */
    ph_option options[MOST_SUBCOMMAND_OPTIONS];
};

extern const struct subcommand new_subcommand, check_subcommand, list_subcommand;
/* It ends with NULL. */
extern const struct subcommand *const subcommands[];

/* `values` gets one for each option: "" for a flag, and the default or NULL for one that was not given. */
typedef struct error *subcommand_action(const char *operand, const char *const *values);

/* Prints the help, or calls `action`. */
MUST_USE struct error *run_subcommand(const struct subcommand *command, const char *const *words,
                                      subcommand_action *action);

#endif
