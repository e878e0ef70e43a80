/* The sample fields by name, and how to record each. */
#ifndef PERFHOST_SESSION_FIELDS_H
#define PERFHOST_SESSION_FIELDS_H

#include "input/recording.h"

struct field_description {
    uint64_t bit;
    /* As in "needs data page sizes". */
    const char *name;
    /* The arguments of `perf record` that add it, with spaces between them; "" when it is there by default. */
    const char *record_arguments;
};

/* One for each PH_FIELD_ bit, ending with one whose bit is 0. */
extern const struct field_description field_descriptions[];

/* Refuses a recording in which no event has one of the fields that `plugin` needs. */
MUST_USE struct error *require_fields(const struct recording *recording, const char *plugin, uint64_t needs);

#endif
