/* A table for each tracepoint, with a column for each of its fields. Zero is the state with none. */
#ifndef PERFHOST_SQLITE_FIELD_TABLES_H
#define PERFHOST_SQLITE_FIELD_TABLES_H

#include "database.h"

struct field_table {
    bool is_made;
    /* NULL for an event without a format. */
    struct inserter *inserter;
    uint32_t name;
    PH_TABLE(const ph_trace_field *) fields;
};

struct field_tables {
    PH_TABLE(struct field_table) by_event;
    ph_dictionary names;
    ph_text array;
};

void field_tables_add(struct field_tables *tables, struct database *database, int64_t sample_id,
                      const ph_sample *sample);
/* It makes the table if no sample has. NULL for an event without a format. Valid until the next call. */
const char *field_tables_name(struct field_tables *tables, struct database *database, ph_event_id event);

#endif
