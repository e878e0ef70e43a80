/* Writing rows to SQLite. The first failure is kept and makes the later calls do nothing, so callers ask once. */
#ifndef PERFHOST_SQLITE_DATABASE_H
#define PERFHOST_SQLITE_DATABASE_H

#include <perfhost/plugin.h>
#include <sqlite3.h>

/* Adds rows to a table, many with each run of its statement, which costs more to start than a row does to write. */
struct inserter {
    sqlite3_stmt *statement;
    int row_capacity;
    int row_count;
    /* The parameters that have a value. */
    int bound;
    struct inserter *next;
};

struct database {
    ph_host *host;
    sqlite3 *connection;
    /* PH_ERROR once something has failed, and the host has the message. */
    ph_status status;
    struct inserter *inserters;
    /* The one whose row is being filled, or NULL after a failure. */
    struct inserter *row;
    ph_text scratch;
};

/* Opens the plugin's output, and begins the one transaction. */
void database_open(struct database *database, ph_host *host);
/* Rows that still wait are written first. */
void database_run(struct database *database, const char *statements);
/* What has not been committed is lost. */
void database_close(struct database *database);

/* The name of the table must be a plain identifier. The result lasts until the database closes. */
struct inserter *database_inserter(struct database *database, const char *table, unsigned column_count);

/* Give a value for each column in turn, and then call row_end. */
void row_begin(struct database *database, struct inserter *inserter);
void row_end(struct database *database);
/* A number past 2^63 becomes negative. */
void row_number(struct database *database, int64_t value);
void row_number_if(struct database *database, bool known, int64_t value);
/* NULL gives NULL. Bytes that are not UTF-8 become U+FFFD. */
void row_text(struct database *database, const char *text);

/* The first value that a query gives, or 0. `text`, which may be NULL, is its parameter. */
int64_t database_ask(struct database *database, const char *query, const char *text);

#endif
