#include "database.h"

enum { VALUES_AT_ONCE = 400 };

static void check(struct database *database, int result)
{
    if (result != SQLITE_OK && result != SQLITE_DONE && database->status == PH_CONTINUE)
        database->status = ph_fail(database->host, "the database cannot be written: %s. Check the free space at -o.",
                                   sqlite3_errmsg(database->connection));
}

void database_open(struct database *database, ph_host *host)
{
    database->host = host;
    const char *path = host->output_path(host);
    if (!path) {
        database->status = PH_ERROR;
        return;
    }
    /* SQLite would read a name that begins with "file:" as a URI. */
    ph_text_printf(host, &database->scratch, "%s%s", path[0] == '/' ? "" : "./", path);
    check(database, sqlite3_open_v2(ph_text_string(host, &database->scratch), &database->connection,
                                    SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    /* The host keeps the file only when it is whole, so it needs no journal. */
    database_run(database, "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
}

static void write_rows(struct database *database, struct inserter *inserter)
{
    sqlite3_stmt *statement = inserter->statement;
    if (inserter->row_count && database->status == PH_CONTINUE) {
        check(database, sqlite3_bind_int(statement, sqlite3_bind_parameter_count(statement), inserter->row_count));
        check(database, sqlite3_step(statement));
        sqlite3_reset(statement);
    }
    inserter->row_count = inserter->bound = 0;
}

void database_run(struct database *database, const char *statements)
{
    for (struct inserter *inserter = database->inserters; inserter; inserter = inserter->next)
        write_rows(database, inserter);
    if (database->status == PH_CONTINUE)
        check(database, sqlite3_exec(database->connection, statements, NULL, NULL, NULL));
}

int64_t database_ask(struct database *database, const char *query, const char *text)
{
    sqlite3_stmt *statement = NULL;
    if (database->status == PH_CONTINUE)
        check(database, sqlite3_prepare_v2(database->connection, query, -1, &statement, NULL));
    if (!statement)
        return 0;
    if (text)
        check(database, sqlite3_bind_text(statement, 1, text, -1, SQLITE_STATIC));
    const int result = sqlite3_step(statement);
    const int64_t value = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    check(database, result == SQLITE_ROW ? SQLITE_OK : result);
    sqlite3_finalize(statement);
    return value;
}

void database_close(struct database *database)
{
    for (sqlite3_stmt *statement; database->connection && (statement = sqlite3_next_stmt(database->connection, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(database->connection);
    database->connection = NULL;
}

struct inserter *database_inserter(struct database *database, const char *table, unsigned column_count)
{
    ph_host *host = database->host;
    struct inserter *inserter = host->resize(host, NULL, sizeof *inserter);
    inserter->row_capacity = 1 + (int)(VALUES_AT_ONCE / column_count);
    inserter->next = database->inserters;
    database->inserters = inserter;

    ph_text *sql = &database->scratch;
    sql->length = 0;
    /* FAIL spares each statement the bookkeeping for undoing it, and the limit lets the last one be part full. */
    ph_text_printf(host, sql, "INSERT OR FAIL INTO %s SELECT * FROM (VALUES ", table);
    for (unsigned value = 0; value < column_count * (unsigned)inserter->row_capacity; value++)
        ph_text_add(host, sql, value % column_count ? ",?" : value ? "),(?" : "(?");
    ph_text_add(host, sql, ")) LIMIT ?");
    if (database->status == PH_CONTINUE)
        check(database,
              sqlite3_prepare_v2(database->connection, ph_text_string(host, sql), -1, &inserter->statement, NULL));
    return inserter;
}

void row_begin(struct database *database, struct inserter *inserter)
{
    database->row = database->status == PH_CONTINUE ? inserter : NULL;
}

void row_end(struct database *database)
{
    if (database->row && ++database->row->row_count == database->row->row_capacity)
        write_rows(database, database->row);
}

void row_number(struct database *database, int64_t value)
{
    if (database->row)
        check(database, sqlite3_bind_int64(database->row->statement, ++database->row->bound, value));
}

void row_number_if(struct database *database, bool known, int64_t value)
{
    if (known)
        row_number(database, value);
    else
        row_text(database, NULL);
}

void row_text(struct database *database, const char *text)
{
    ph_text *valid = &database->scratch;
    if (database->row && text) {
        valid->length = 0;
        ph_text_add_escaped(database->host, valid, PH_AS_UTF8, text);
        check(database,
              sqlite3_bind_text64(database->row->statement, ++database->row->bound,
                                  ph_text_string(database->host, valid), valid->length, SQLITE_TRANSIENT, SQLITE_UTF8));
    } else if (database->row) {
        check(database, sqlite3_bind_null(database->row->statement, ++database->row->bound));
    }
}
