/* Writing rows to SQLite. The first failure is kept and makes the later calls do nothing, so callers ask once. */
#ifndef PERFHOST_SQLITE_DATABASE_H
#define PERFHOST_SQLITE_DATABASE_H

#include <perfhost/plugin.h>
#include <sqlite3.h>

struct database {
    ph_host *host;
    sqlite3 *connection;
    /* PH_ERROR once something has failed, and the host has the message. */
    ph_status status;
    /* The row being filled, and its last column that has a value. */
    sqlite3_stmt *row;
    int column;
    ph_text scratch;
};

/* Opens the plugin's output, and begins the one transaction. */
void database_open(struct database *database, ph_host *host);
void database_run(struct database *database, const char *statements);
/* What has not been committed is lost. */
void database_close(struct database *database);

/* A statement that adds a row to a table, whose name must be a plain identifier. It lasts until the database closes. */
sqlite3_stmt *database_inserter(struct database *database, const char *table, unsigned column_count);

/* Give a value for each column in turn, and then call row_end. */
void row_begin(struct database *database, sqlite3_stmt *inserter);
void row_end(struct database *database);
/* A number past 2^63 becomes negative. */
void row_number(struct database *database, int64_t value);
void row_number_if(struct database *database, bool known, int64_t value);
/* NULL gives NULL. Bytes that are not UTF-8 become U+FFFD. */
void row_text(struct database *database, const char *text);

#endif
