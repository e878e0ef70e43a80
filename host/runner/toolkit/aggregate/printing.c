/* Aggregates as aligned text, as CSV or as JSON. Names are untrusted, and stay text in each. */
#include "toolkit/aggregate/aggregate.h"
#include "toolkit/aggregate/units.h"

enum { COLUMN_GAP = 2, BAR_WIDTH = 40, POWER_COUNT = 65, BOUND_WIDTH = 7 };

#define INDENT "    "

struct printer {
    struct toolkit *toolkit;
    ph_host *host;
    enum table_format format;
    /* Control characters must not get out, whatever the format could hold. */
    bool harmless;
    const struct aggregate *aggregate;
    /* The columns that have a cell in each line, and for people those that are drawn below it. */
    uint32_t shown[PH_MAX_COLUMNS];
    uint32_t shown_count;
    uint32_t below[PH_MAX_COLUMNS];
    uint32_t below_count;
    ph_text name;
    ph_text cell;
};

static bool for_people(const struct printer *printer)
{
    return printer->format == FORMAT_TEXT || printer->format == FORMAT_TABLE;
}

static const ph_column *declared(const struct printer *printer, uint32_t column)
{
    return &printer->aggregate->columns.list[column].declared;
}

static void choose_columns(struct printer *printer, const struct aggregate *aggregate)
{
    printer->aggregate = aggregate;
    printer->shown_count = printer->below_count = 0;
    for (uint32_t at = 0; at < aggregate->columns.count; at++) {
        const uint32_t kind = declared(printer, at)->kind;
        if (declared(printer, at)->flags & PH_COLUMN_HIDDEN)
            continue;
        if (printer->format == FORMAT_TEXT && (kind == PH_COLUMN_HISTOGRAM || kind == PH_COLUMN_STACK))
            printer->below[printer->below_count++] = at;
        else if (kind != PH_COLUMN_HISTOGRAM || printer->format == FORMAT_JSON)
            printer->shown[printer->shown_count++] = at;
    }
}

/* Adds the first `length` bytes of a name to the cell. In a stack, `between_frames` replaces the newlines. */
static void add_name(struct printer *printer, const char *name, size_t length, const char *between_frames)
{
    ph_host *host = printer->host;
    const bool escapes_c0 = printer->format == FORMAT_JSON;
    printer->name.length = 0;
    for (const unsigned char *at = (const unsigned char *)name, *end = at + length; at < end; at++) {
        const bool is_c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        if (*at == '\n' && between_frames) {
            ph_text_add(host, &printer->name, between_frames);
        } else if (printer->harmless && (is_c1 || (!escapes_c0 && (*at < ' ' || *at == 0x7f)))) {
            ph_text_add_char(host, &printer->name, '?');
            at += is_c1;
        } else {
            ph_text_add_char(host, &printer->name, (char)*at);
        }
    }
    const ph_escaping escaping = for_people(printer)             ? PH_AS_LINE
                                 : printer->format == FORMAT_CSV ? PH_AS_CSV
                                                                 : PH_AS_JSON;
    ph_text_add_escaped(host, &printer->cell, escaping, ph_text_string(host, &printer->name));
}

/* It is valid until the next cell is made. */
static const char *name_text(struct printer *printer, const char *name)
{
    printer->cell.length = 0;
    add_name(printer, name, strlen(name), NULL);
    return ph_text_string(printer->host, &printer->cell);
}

static void add_frames(struct printer *printer, const char *stack, const char *before, const char *between,
                       const char *after)
{
    for (const char *frame = stack; *frame; before = between) {
        const size_t length = strcspn(frame, "\n");
        ph_text_add(printer->host, &printer->cell, before);
        add_name(printer, frame, length, NULL);
        frame += length + (frame[length] != '\0');
    }
    ph_text_add(printer->host, &printer->cell, *stack ? after : printer->format == FORMAT_JSON ? "[]" : "");
}

/* The counts of 0, of 1, of 2 and 3, of 4 to 7 and so on. Only those from `first` to before `end` are not 0. */
struct powers {
    uint64_t counts[POWER_COUNT];
    uint64_t most;
    unsigned first;
    unsigned end;
};

static struct powers powers_of(const struct printer *printer, uint32_t row, uint32_t column)
{
    const struct rows *rows = &printer->aggregate->rows;
    const struct histogram *histogram =
        row_statistics(rows, row_at(rows, row))[rows->columns->list[column].index].histogram;
    struct powers powers = {.first = POWER_COUNT};
    for (uint32_t at = 0; histogram && at <= histogram->mask; at++) {
        const struct bucket *bucket = &histogram->slots[at];
        if (!bucket->count)
            continue;
        const unsigned power = bucket->largest ? 64 - (unsigned)__builtin_clzll(bucket->largest) : 0;
        powers.counts[power] = saturating_add(powers.counts[power], bucket->count);
        powers.most = MAX(powers.most, powers.counts[power]);
        powers.first = MIN(powers.first, power);
        powers.end = MAX(powers.end, power + 1);
    }
    return powers;
}

/* The lowest value of a power, in the column's unit. */
static const char *bound_text(const struct printer *printer, char *text, uint32_t column, unsigned power)
{
    const uint64_t value = power == 0 ? 0 : power < POWER_COUNT ? 1ULL << (power - 1) : UINT64_MAX;
    uint32_t unit = declared(printer, column)->unit;
    if (for_people(printer) && unit >= PH_UNIT_MICROSECONDS && unit <= PH_UNIT_SECONDS)
        unit = PH_UNIT_NANOSECONDS;
    return format_in_unit(text, &(ph_cell){.type = PH_CELL_UNSIGNED, .integer = value}, unit, for_people(printer));
}

static void add_histogram(struct printer *printer, uint32_t row, uint32_t column)
{
    const struct powers powers = powers_of(printer, row, column);
    char from[NUMBER_TEXT_SIZE];
    char to[NUMBER_TEXT_SIZE];
    char bar[BAR_WIDTH];
    memset(bar, '#', sizeof bar);
    for (unsigned power = powers.first; power < powers.end; power++) {
        const uint64_t count = powers.counts[power];
        const int length = (int)(((__uint128_t)count * BAR_WIDTH + powers.most - 1) / powers.most);
        bound_text(printer, from, column, power);
        bound_text(printer, to, column, power + 1);
        if (printer->format == FORMAT_JSON)
            ph_text_printf(printer->host, &printer->cell, "%s{\"from\": %s, \"to\": %s, \"count\": %" PRIu64 "}",
                           power == powers.first ? "" : ", ", from, to, count);
        else
            ph_text_printf(printer->host, &printer->cell, INDENT "%*s to %*s %10" PRIu64 "%s%.*s\n", BOUND_WIDTH, from,
                           BOUND_WIDTH, to, count, length ? "  " : "", length, bar);
    }
}

static void add_value(struct printer *printer, const ph_cell *cell, const ph_column *column)
{
    const bool json = printer->format == FORMAT_JSON;
    char number[NUMBER_TEXT_SIZE];
    if (cell->type == PH_CELL_BLANK)
        ph_text_add(printer->host, &printer->cell, json ? "null" : for_people(printer) ? "-" : "");
    else if (column->kind == PH_COLUMN_STACK && json)
        add_frames(printer, cell->text, "[", ", ", "]");
    else if (cell->type == PH_CELL_TEXT)
        add_name(printer, cell->text, strlen(cell->text), column->kind == PH_COLUMN_STACK ? " <- " : NULL);
    else if (column->kind == PH_COLUMN_ADDRESS)
        ph_text_printf(printer->host, &printer->cell, json ? "\"0x%" PRIx64 "\"" : "0x%" PRIx64, cell->integer);
    else
        ph_text_add(printer->host, &printer->cell, format_in_unit(number, cell, column->unit, for_people(printer)));
}

/* Line 0 has the headings. The text is valid until the next cell is made. */
static const char *cell_text(struct printer *printer, uint64_t line, uint32_t column)
{
    if (line == 0)
        return name_text(printer, declared(printer, column)->name);
    const uint32_t row = printer->aggregate->order[line - 1];
    printer->cell.length = 0;
    if (declared(printer, column)->kind == PH_COLUMN_HISTOGRAM) {
        ph_text_add_char(printer->host, &printer->cell, '[');
        add_histogram(printer, row, column);
        ph_text_add_char(printer->host, &printer->cell, ']');
    } else {
        const ph_cell cell = aggregate_cell(printer->toolkit, printer->aggregate, row, column);
        add_value(printer, &cell, declared(printer, column));
    }
    return ph_text_string(printer->host, &printer->cell);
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

static void print_below(struct printer *printer, uint32_t row)
{
    printer->cell.length = 0;
    for (uint32_t at = 0; at < printer->below_count; at++) {
        const uint32_t column = printer->below[at];
        if (printer->below_count > 1)
            ph_text_printf(printer->host, &printer->cell, "  %s:\n", declared(printer, column)->name);
        if (declared(printer, column)->kind == PH_COLUMN_HISTOGRAM)
            add_histogram(printer, row, column);
        else
            add_frames(printer, aggregate_cell(printer->toolkit, printer->aggregate, row, column).text, INDENT,
                       "\n" INDENT, "\n");
    }
    ph_write(printer->host, printer->cell.bytes, printer->cell.length);
}

static void print_aligned(struct printer *printer, uint64_t row_count)
{
    size_t widths[PH_MAX_COLUMNS] = {0};
    for (uint64_t line = 0; line <= row_count; line++) {
        for (uint32_t at = 0; at < printer->shown_count; at++) {
            const size_t width = width_of(cell_text(printer, line, printer->shown[at]));
            widths[at] = MAX(widths[at], width);
        }
    }
    for (uint64_t line = 0; line <= row_count; line++) {
        if (line > 1 && printer->below_count)
            ph_print_char(printer->host, '\n');
        for (uint32_t at = 0; at < printer->shown_count; at++) {
            const char *text = cell_text(printer, line, printer->shown[at]);
            const size_t padding = widths[at] - width_of(text);
            const bool left = is_named_kind(declared(printer, printer->shown[at])->kind);
            print_spaces(printer->host, left ? 0 : padding);
            ph_print(printer->host, text);
            if (at + 1 < printer->shown_count)
                print_spaces(printer->host, COLUMN_GAP + (left ? padding : 0));
            else
                ph_print_char(printer->host, '\n');
        }
        if (line && printer->below_count)
            print_below(printer, printer->aggregate->order[line - 1]);
    }
}

static void print_csv(struct printer *printer, uint64_t row_count)
{
    for (uint64_t line = 0; line <= row_count; line++) {
        for (uint32_t at = 0; at < printer->shown_count; at++) {
            ph_print(printer->host, at ? "," : "");
            ph_print(printer->host, cell_text(printer, line, printer->shown[at]));
        }
        ph_print_char(printer->host, '\n');
    }
}

/* `labelled` adds the aggregate's name, for an array that several share. */
static void print_object(struct printer *printer, uint64_t line, bool labelled)
{
    ph_print_char(printer->host, '{');
    if (labelled)
        ph_printf(printer->host, "\"aggregate\": %s", name_text(printer, printer->aggregate->name));
    for (uint32_t at = 0; at < printer->shown_count; at++) {
        ph_print(printer->host, at || labelled ? ", " : "");
        ph_print(printer->host, cell_text(printer, 0, printer->shown[at]));
        ph_print(printer->host, ": ");
        ph_print(printer->host, cell_text(printer, line, printer->shown[at]));
    }
    ph_print_char(printer->host, '}');
}

void print_tables(struct toolkit *toolkit, const struct printed_table *tables, size_t count, enum table_format format)
{
    ph_host *host = toolkit->host;
    struct printer printer = {toolkit, host, format};
    printer.harmless = for_people(&printer) || (*toolkit->output)->is_terminal;
    bool any_object = false;
    for (size_t at = 0; at < count; at++) {
        choose_columns(&printer, tables[at].aggregate);
        if (format == FORMAT_JSON) {
            for (uint64_t line = 1; line <= tables[at].row_count; line++, any_object = true) {
                ph_print(host, any_object ? ",\n  " : "[\n  ");
                print_object(&printer, line, count > 1);
            }
            continue;
        }
        ph_print(host, at ? "\n" : "");
        if (count > 1 && for_people(&printer))
            ph_printf(host, "%s:\n", name_text(&printer, tables[at].aggregate->name));
        (format == FORMAT_CSV ? print_csv : print_aligned)(&printer, tables[at].row_count);
    }
    if (format == FORMAT_JSON && count)
        ph_print(host, any_object ? "\n]\n" : "[]\n");
    ph_text_free(host, &printer.name);
    ph_text_free(host, &printer.cell);
}
