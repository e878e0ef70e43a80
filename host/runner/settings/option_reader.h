/* Takes options from a command line, as tables of ph_option declare them. */
#ifndef PERFHOST_SETTINGS_OPTION_READER_H
#define PERFHOST_SETTINGS_OPTION_READER_H

#include <perfhost/abi.h>

#include "util/error.h"
#include "util/memory.h"

/* A flag that only the host's own tables have: the option may stand alone, so a value must follow an '='. */
#define OPTION_VALUE_IS_OPTIONAL 0x8000U

enum { LONGEST_SPELLING = 200 };

/* Set `next` and the tables, and leave the rest zero. */
struct option_reader {
    /* The words that are left, ending with NULL. */
    const char *const *next;
    /* Each is NULL or ends with an option whose name is NULL. `first` hides `second`. They may change between calls. */
    const ph_option *first;
    const ph_option *second;
    /* What is left of a word such as -Gf. */
    const char *letters;
    char spelling[LONGEST_SPELLING];
};

struct argument {
    enum { ARGUMENT_END, ARGUMENT_OPTION, ARGUMENT_UNKNOWN_OPTION, ARGUMENT_OPERAND, ARGUMENT_DASHES } kind;
    const ph_option *option;
    /* The table that has the option. */
    const ph_option *table;
    /* An option's value, which is "" for a flag; an operand; or, until the next call, an unknown option's spelling. */
    const char *text;
};

/* It fails on a value that is missing, or that does not fit the option's kind. */
MUST_USE struct error *option_reader_next(struct option_reader *reader, struct argument *argument);

#endif
