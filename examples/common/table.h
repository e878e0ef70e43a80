/* Rows of named columns, written as an aligned table, as CSV or as JSON.
 *
 *   static const struct table_column columns[] = {{"name", TABLE_LEFT}, {"count", TABLE_RIGHT}};
 *   struct table table;
 *   table_begin(&table, host, columns, 2);
 *   table_text(&table, "read");
 *   table_number(&table, 7);
 *   table_end(&table);
 *
 * Cells fill the rows from left to right. JSON is an array with an object for each row. */
#ifndef PERFHOST_EXAMPLES_TABLE_H
#define PERFHOST_EXAMPLES_TABLE_H

#include <perfhost/plugin.h>

/* The option that `table_begin` reads. */
#define TABLE_FORMAT_OPTION PH_CHOICE("format", "table|csv|json", "How to write the rows", .default_value = "table")

enum table_alignment { TABLE_LEFT, TABLE_RIGHT };
enum table_format { TABLE_ALIGNED, TABLE_CSV, TABLE_JSON };

struct table_column {
    /* The heading, and the key in JSON. */
    const char *name;
    enum table_alignment alignment;
};

struct table {
    ph_host *host;
    enum table_format format;
    const struct table_column *columns;
    size_t column_count;
    size_t cell_count;
    /* An aligned table keeps its cells, each ending with a NUL, until their widths are known. */
    ph_text cells;
};

/* `columns` must last until `table_end`. */
void table_begin(struct table *table, ph_host *host, const struct table_column *columns, size_t column_count);
void table_end(struct table *table);

/* The text may be untrusted. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, uint64_t value);
void table_signed(struct table *table, int64_t value);
/* `value` divided by ten to the power of `decimals`, which is 1 to 19: 1500 with 3 decimals is 1.500. */
void table_decimal(struct table *table, uint64_t value, unsigned decimals);
/* No value: "-" in a table, nothing in CSV, null in JSON. */
void table_blank(struct table *table);

#endif
