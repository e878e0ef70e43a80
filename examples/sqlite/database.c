#include "database.h"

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

void database_run(struct database *database, const char *statements)
{
    if (database->status == PH_CONTINUE)
        check(database, sqlite3_exec(database->connection, statements, NULL, NULL, NULL));
}

void database_close(struct database *database)
{
    for (sqlite3_stmt *statement; database->connection && (statement = sqlite3_next_stmt(database->connection, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(database->connection);
    database->connection = NULL;
}

sqlite3_stmt *database_inserter(struct database *database, const char *table, unsigned column_count)
{
    ph_host *host = database->host;
    ph_text *sql = &database->scratch;
    sql->length = 0;
    /* FAIL spares each statement the bookkeeping for undoing it. */
    ph_text_printf(host, sql, "INSERT OR FAIL INTO %s VALUES (?", table);
    for (unsigned column = 1; column < column_count; column++)
        ph_text_add(host, sql, ",?");
    ph_text_add_char(host, sql, ')');
    sqlite3_stmt *statement = NULL;
    if (database->status == PH_CONTINUE)
        check(database, sqlite3_prepare_v2(database->connection, ph_text_string(host, sql), -1, &statement, NULL));
    return statement;
}

void row_begin(struct database *database, sqlite3_stmt *inserter)
{
    database->row = database->status == PH_CONTINUE ? inserter : NULL;
    database->column = 0;
}

void row_end(struct database *database)
{
    if (database->row) {
        check(database, sqlite3_step(database->row));
        sqlite3_reset(database->row);
    }
}

void row_number(struct database *database, int64_t value)
{
    if (database->row)
        check(database, sqlite3_bind_int64(database->row, ++database->column, value));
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
        check(database, sqlite3_bind_text64(database->row, ++database->column, ph_text_string(database->host, valid),
                                            valid->length, SQLITE_TRANSIENT, SQLITE_UTF8));
    } else if (database->row) {
        check(database, sqlite3_bind_null(database->row, ++database->column));
    }
}
