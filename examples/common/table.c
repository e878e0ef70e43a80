/* Rows of named columns, written as an aligned table, as CSV or as JSON. */
#include "common/table.h"

enum { COLUMN_GAP = 2, LONGEST_NUMBER = 2 * PH_NUMBER_SIZE + 2 };

/* Writes what stands between the last cell and the next. */
static void start_cell(struct table *table)
{
    ph_host *host = table->host;
    const size_t column = table->cell_count % table->column_count;
    if (table->format == TABLE_CSV && table->cell_count) {
        ph_print_char(host, column ? ',' : '\n');
    } else if (table->format == TABLE_JSON) {
        ph_print(host, column ? ", " : table->cell_count ? "},\n  {" : "[\n  {");
        ph_print_escaped(host, PH_AS_JSON, table->columns[column].name);
        ph_print(host, ": ");
    }
    table->cell_count++;
}

static void add_unescaped(struct table *table, const char *text)
{
    start_cell(table);
    if (table->format == TABLE_ALIGNED)
        ph_text_write(table->host, &table->cells, text, strlen(text) + 1);
    else
        ph_print(table->host, text);
}

void table_text(struct table *table, const char *text)
{
    start_cell(table);
    if (table->format == TABLE_ALIGNED) {
        ph_text_add_escaped(table->host, &table->cells, PH_AS_LINE, text);
        ph_text_add_char(table->host, &table->cells, '\0');
    } else {
        ph_print_escaped(table->host, table->format == TABLE_CSV ? PH_AS_CSV : PH_AS_JSON, text);
    }
}

void table_number(struct table *table, uint64_t value)
{
    char text[LONGEST_NUMBER];
    *ph_format_unsigned(text, value) = '\0';
    add_unescaped(table, text);
}

void table_signed(struct table *table, int64_t value)
{
    char text[LONGEST_NUMBER];
    *ph_format_signed(text, value) = '\0';
    add_unescaped(table, text);
}

void table_decimal(struct table *table, uint64_t value, unsigned decimals)
{
    uint64_t unit = 1;
    for (unsigned digit = 0; digit < decimals; digit++)
        unit *= 10;
    char text[LONGEST_NUMBER];
    snprintf(text, sizeof text, "%" PRIu64 ".%0*" PRIu64, value / unit, (int)decimals, value % unit);
    add_unescaped(table, text);
}

void table_blank(struct table *table)
{
    static const char *const blanks[] = {[TABLE_ALIGNED] = "-", [TABLE_CSV] = "", [TABLE_JSON] = "null"};
    add_unescaped(table, blanks[table->format]);
}

void table_begin(struct table *table, ph_host *host, const struct table_column *columns, size_t column_count)
{
    *table = (struct table){.host = host, .columns = columns, .column_count = column_count};
    table->format = ph_option_is(host, "format", "json")  ? TABLE_JSON
                    : ph_option_is(host, "format", "csv") ? TABLE_CSV
                                                          : TABLE_ALIGNED;
    for (size_t column = 0; table->format != TABLE_JSON && column < column_count; column++)
        table_text(table, columns[column].name);
}

/* In characters. The text is valid UTF-8. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_spaces(ph_host *host, size_t count)
{
    while (count--)
        ph_print_char(host, ' ');
}

static void print_aligned(struct table *table)
{
    ph_host *host = table->host;
    size_t *widths = host->resize(host, NULL, table->column_count * sizeof *widths);
    const char *cell = table->cells.bytes;
    for (size_t at = 0; at < table->cell_count; at++, cell += strlen(cell) + 1)
        if (width_of(cell) > widths[at % table->column_count])
            widths[at % table->column_count] = width_of(cell);

    cell = table->cells.bytes;
    for (size_t at = 0; at < table->cell_count; at++, cell += strlen(cell) + 1) {
        const size_t column = at % table->column_count;
        const size_t padding = widths[column] - width_of(cell);
        const bool left = table->columns[column].alignment == TABLE_LEFT;
        print_spaces(host, left ? 0 : padding);
        ph_print(host, cell);
        if (column + 1 == table->column_count)
            ph_print_char(host, '\n');
        else
            print_spaces(host, COLUMN_GAP + (left ? padding : 0));
    }
    host->resize(host, widths, 0);
    ph_text_free(host, &table->cells);
}

void table_end(struct table *table)
{
    if (table->format == TABLE_ALIGNED)
        print_aligned(table);
    else if (table->format == TABLE_CSV)
        ph_print_char(table->host, '\n');
    else
        ph_print(table->host, table->cell_count ? "}\n]\n" : "[]\n");
}
