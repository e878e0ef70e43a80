#include "field_tables.h"

/* SQLite allows 2000 columns. The kernel's widest tracepoints have about 50 fields. */
enum { MAX_FIELDS = 1000 };

/* Names from a recording never reach SQL as they are: this adds one of only a-z, 0-9 and '_' that `taken` lacks. */
static uint32_t new_identifier(ph_host *host, ph_dictionary *taken, const char *prefix, const char *name)
{
    ph_text text = {0};
    ph_text_add(host, &text, prefix);
    for (; *name; name++) {
        const char lower = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        const bool plain = (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9');
        ph_text_add_char(host, &text, (char)(plain ? lower : '_'));
    }
    const uint32_t id = taken->count;
    while (ph_dictionary_name_id(host, taken, ph_text_string(host, &text)) != id)
        ph_text_printf(host, &text, "_%" PRIu32, id);
    ph_text_free(host, &text);
    return id;
}

/* An earlier recording's table serves if it has the same columns. Returns the table's name. */
static const char *find_or_create(struct field_tables *tables, struct database *database, struct field_table *table,
                                  const char *event, const char *columns)
{
    ph_host *host = database->host;
    for (ph_text sql = {0};; sql.length = 0) {
        table->name = new_identifier(host, &tables->names, "trace_", event);
        const char *name = ph_dictionary_name(&tables->names, table->name);
        ph_text_printf(host, &sql, "CREATE TABLE %s %s", name, columns);
        if (!database_ask(database, "SELECT 1 FROM sqlite_master WHERE name = ?", name))
            database_run(database, ph_text_string(host, &sql));
        else if (!database_ask(database, "SELECT 1 FROM sqlite_master WHERE sql = ?", ph_text_string(host, &sql)))
            continue;
        return name;
    }
}

static void make_table(struct field_tables *tables, struct database *database, ph_event_id event,
                       struct field_table *table)
{
    ph_host *host = database->host;
    ph_dictionary columns = {0};
    ph_dictionary_name_id(host, &columns, "sample_id");
    ph_text sql = {0};
    ph_text_printf(host, &sql, "(sample_id INTEGER PRIMARY KEY REFERENCES sample_rows");
    for (uint32_t at = 0; at < host->trace->field_count(host, event); at++) {
        const ph_trace_field *field = host->trace->field_at(host, event, at);
        if (field->is_common)
            continue;
        if (table->fields.count == MAX_FIELDS) {
            ph_note_as(host, PH_NOTE_INCOMPLETE, "%s has only its first %d fields.", ph_event_name(host, event),
                       MAX_FIELDS);
            break;
        }
        *PH_APPEND(host, &table->fields) = field;
        const uint32_t column = new_identifier(host, &columns, "", field->name);
        ph_text_printf(host, &sql, ", \"%s\" %s", ph_dictionary_name(&columns, column),
                       field->type == PH_TYPE_STRING || field->type == PH_TYPE_ARRAY ? "TEXT" : "INTEGER");
    }
    ph_text_add_char(host, &sql, ')');
    const char *name = find_or_create(tables, database, table, ph_event_name(host, event), ph_text_string(host, &sql));
    ph_text_free(host, &sql);
    table->inserter = database_inserter(database, name, (unsigned)table->fields.count + 1);
}

static const struct field_table *table_of(struct field_tables *tables, struct database *database, ph_event_id event)
{
    struct field_table *table = PH_ROW(database->host, &tables->by_event, event);
    if (!table->is_made && database->host->trace->field_count(database->host, event))
        make_table(tables, database, event, table);
    table->is_made = true;
    return table->inserter ? table : NULL;
}

void field_tables_add(struct field_tables *tables, struct database *database, int64_t sample_id,
                      const ph_sample *sample)
{
    ph_host *host = database->host;
    const struct field_table *table = table_of(tables, database, sample->event);
    if (!table)
        return;
    row_begin(database, table->inserter);
    row_number(database, sample_id);
    for (size_t at = 0; at < table->fields.count; at++) {
        const ph_trace_field *field = table->fields.rows[at];
        if (field->type == PH_TYPE_STRING) {
            row_text(database, host->trace->read_string(host, field, sample));
        } else if (field->type == PH_TYPE_ARRAY) {
            tables->array.length = 0;
            ph_text_add_array(host, &tables->array, host->trace->read_array(host, field, sample));
            row_text(database, ph_text_string(host, &tables->array));
        } else {
            row_number(database, (int64_t)host->trace->read_integer(host, field, sample));
        }
    }
    row_end(database);
}

const char *field_tables_name(struct field_tables *tables, struct database *database, ph_event_id event)
{
    const struct field_table *table = table_of(tables, database, event);
    return table ? ph_dictionary_name(&tables->names, table->name) : NULL;
}
