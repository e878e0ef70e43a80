/* Aggregates as aligned text, as CSV or as JSON. Names are untrusted, and stay text in each. */
#include <strings.h>

#include "toolkit/aggregate/aggregate.h"
#include "toolkit/aggregate/units.h"

enum { COLUMN_GAP = 2, BAR_WIDTH = 40, POWER_COUNT = 65, BOUND_WIDTH = 7 };

#define INDENT "    "
/* The columns that the host puts before those of an aggregate. */
#define INTERVAL_COLUMN "interval"
#define AGGREGATE_COLUMN "aggregate"

struct printer {
    struct toolkit *toolkit;
    ph_host *host;
    enum table_format format;
    /* Control characters must not get out, whatever the format could hold. */
    bool harmless;
    /* Whether a row starts with the number of its interval, and with the name of its aggregate. */
    bool numbered;
    bool labelled;
    const struct aggregate *aggregate;
    /* The columns that have a cell in each line, and for people those that are drawn below it. */
    uint32_t shown[PH_MAX_COLUMNS];
    uint32_t shown_count;
    uint32_t below[PH_MAX_COLUMNS];
    uint32_t below_count;
    ph_text heading;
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
        if (printer->format == FORMAT_TEXT && (is_histogram_kind(kind) || kind == PH_COLUMN_STACK))
            printer->below[printer->below_count++] = at;
        else if (!is_histogram_kind(kind) || printer->format == FORMAT_JSON)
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

/* The counts of a column's buckets; without any of its own, of 0, of 1, of 2 and 3, of 4 to 7 and so on. Only those
 * from `first` to before `end` are set. */
struct bars {
    uint64_t counts[PH_MAX_BUCKET_BOUNDS + 1];
    uint64_t most;
    unsigned first;
    unsigned end;
};

static const struct measure *measure_of(const struct printer *printer, uint32_t column)
{
    const struct columns *columns = &printer->aggregate->columns;
    return &columns->measures[columns->list[column].index];
}

static void count_bars(const struct printer *printer, uint32_t row, uint32_t column, struct bars *bars)
{
    const struct rows *rows = &printer->aggregate->rows;
    const struct measure *measure = measure_of(printer, column);
    const struct histogram *histogram =
        row_statistics(rows, row_at(rows, row))[rows->columns->list[column].index].histogram;
    bars->first = measure->has_buckets ? measure->bound_count + 1 : POWER_COUNT;
    bars->most = bars->end = 0;
    memset(bars->counts, 0, bars->first * sizeof *bars->counts);
    for (uint32_t at = 0; histogram && at <= histogram->mask; at++) {
        const struct bucket *bucket = &histogram->slots[at];
        if (!bucket->count)
            continue;
        const unsigned bar = measure->has_buckets ? (unsigned)MIN(bucket->largest, measure->bound_count)
                             : bucket->largest    ? 64 - (unsigned)__builtin_clzll(bucket->largest)
                                                  : 0;
        bars->counts[bar] = saturating_add(bars->counts[bar], bucket->count);
        bars->most = MAX(bars->most, bars->counts[bar]);
        bars->first = MIN(bars->first, bar);
        bars->end = MAX(bars->end, bar + 1);
    }
}

/* The lowest value of a bar, in the column's unit. */
static const char *bound_text(const struct printer *printer, char *text, uint32_t column, unsigned bar)
{
    const struct measure *measure = measure_of(printer, column);
    if (measure->has_buckets && (bar > measure->bound_count || (bar == 0 && measure->is_signed)))
        return for_people(printer) ? "-" : "null";
    const uint64_t value = bar == 0               ? 0
                           : measure->has_buckets ? measure->bounds[bar - 1]
                           : bar < POWER_COUNT    ? 1ULL << (bar - 1)
                                                  : UINT64_MAX;
    uint32_t unit = declared(printer, column)->unit;
    if (for_people(printer) && unit >= PH_UNIT_MICROSECONDS && unit <= PH_UNIT_SECONDS)
        unit = PH_UNIT_NANOSECONDS;
    const ph_cell cell = integer_cell(value, measure->is_signed);
    return format_in_unit(text, &cell, unit, for_people(printer));
}

static void add_histogram(struct printer *printer, uint32_t row, uint32_t column)
{
    struct bars bars;
    count_bars(printer, row, column, &bars);
    char bounds[2][NUMBER_TEXT_SIZE];
    char marks[BAR_WIDTH];
    memset(marks, '#', sizeof marks);
    for (unsigned bar = bars.first; bar < bars.end; bar++) {
        const uint64_t count = bars.counts[bar];
        const int length = (int)(((__uint128_t)count * BAR_WIDTH + bars.most - 1) / bars.most);
        const char *from = bound_text(printer, bounds[0], column, bar);
        const char *to = bound_text(printer, bounds[1], column, bar + 1);
        if (printer->format == FORMAT_JSON)
            ph_text_printf(printer->host, &printer->cell, "%s{\"from\": %s, \"to\": %s, \"count\": %" PRIu64 "}",
                           bar == bars.first ? "" : ", ", from, to, count);
        else
            ph_text_printf(printer->host, &printer->cell, INDENT "%*s to %*s %10" PRIu64 "%s%.*s\n", BOUND_WIDTH, from,
                           BOUND_WIDTH, to, count, length ? "  " : "", length, marks);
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

/* A column that is called like one of the host's has its aggregate's name in front. Valid until the next call. */
static const char *heading_of(struct printer *printer, uint32_t column)
{
    const char *name = declared(printer, column)->name;
    if (!(printer->numbered && strcasecmp(name, INTERVAL_COLUMN) == 0) &&
        !(printer->labelled && strcasecmp(name, AGGREGATE_COLUMN) == 0))
        return name;
    printer->heading.length = 0;
    ph_text_printf(printer->host, &printer->heading, "%s.%s", printer->aggregate->name, name);
    return ph_text_string(printer->host, &printer->heading);
}

/* Line 0 has the headings. The text is valid until the next cell is made. */
static const char *cell_text(struct printer *printer, uint64_t line, uint32_t column)
{
    if (line == 0)
        return name_text(printer, heading_of(printer, column));
    const uint32_t row = printer->aggregate->order[line - 1];
    printer->cell.length = 0;
    if (is_histogram_kind(declared(printer, column)->kind)) {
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
        if (is_histogram_kind(declared(printer, column)->kind))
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

static void print_blocks(struct printer *printer, const struct printed_table *tables, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        choose_columns(printer, tables[at].aggregate);
        ph_print(printer->host, at ? "\n" : "");
        if (count > 1 && for_people(printer))
            ph_printf(printer->host, "%s:\n", name_text(printer, tables[at].aggregate->name));
        (for_people(printer) ? print_aligned : print_csv)(printer, tables[at].row_count);
    }
}

/* As --time takes them. */
static void print_interval_heading(struct printer *printer)
{
    const struct interval *interval = &printer->toolkit->interval;
    char start[NUMBER_TEXT_SIZE];
    char end[NUMBER_TEXT_SIZE];
    ph_printf(printer->host, "%sinterval %" PRIu64 ": +%ss to +%ss\n", interval->follows_in_output ? "\n" : "",
              interval->number, format_seconds(start, interval->start), format_seconds(end, interval->end));
}

/* All the aggregates of all intervals share it. */
static void print_shared_header(struct printer *printer, struct strings *header, const struct printed_table *tables,
                                size_t count)
{
    strings_intern(header, INTERVAL_COLUMN);
    if (printer->labelled)
        strings_intern(header, AGGREGATE_COLUMN);
    for (size_t table = 0; table < count; table++) {
        choose_columns(printer, tables[table].aggregate);
        for (uint32_t at = 0; at < printer->shown_count; at++)
            strings_intern(header, heading_of(printer, printer->shown[at]));
    }
    for (size_t at = 0; at < header->by_id.count; at++)
        ph_printf(printer->host, "%s%s", at ? "," : "", name_text(printer, header->by_id.items[at]));
    ph_print_char(printer->host, '\n');
}

static void refuse_new_column(struct printer *printer, const char *name)
{
    toolkit_fail(printer->toolkit,
                 error_failed("%s has the column \"%s\" in interval %" PRIu64 ", and the CSV header lacks it.\n"
                              "Pass --format json, or write a file for each interval with -o 'NAME-{n}.csv'.",
                              toolkit_plugin_name(printer->toolkit), name, printer->toolkit->interval.number));
}

static void print_under_header(struct printer *printer, const struct strings *header, struct printed_table table)
{
    AUTO_FREE uint32_t *column_plus_one = must_allocate(header->by_id.count, sizeof *column_plus_one);
    choose_columns(printer, table.aggregate);
    for (uint32_t at = 0; at < printer->shown_count; at++) {
        const uint32_t place = strings_find(header, heading_of(printer, printer->shown[at]));
        if (place == NO_ID) {
            refuse_new_column(printer, heading_of(printer, printer->shown[at]));
            return;
        }
        column_plus_one[place] = printer->shown[at] + 1;
    }
    const uint32_t label = strings_find(header, AGGREGATE_COLUMN);
    if (printer->labelled && label == NO_ID) {
        refuse_new_column(printer, AGGREGATE_COLUMN);
        return;
    }
    for (uint64_t line = 1; line <= table.row_count; line++) {
        ph_printf(printer->host, "%" PRIu64, printer->toolkit->interval.number);
        for (size_t place = 1; place < header->by_id.count; place++) {
            ph_print_char(printer->host, ',');
            if (column_plus_one[place])
                ph_print(printer->host, cell_text(printer, line, column_plus_one[place] - 1));
            else if (place == label)
                ph_print(printer->host, name_text(printer, table.aggregate->name));
        }
        ph_print_char(printer->host, '\n');
    }
}

/* The header waits for the first rows, since a plugin may choose its columns by what it has seen. */
static void print_interval_as_csv(struct printer *printer, const struct printed_table *tables, size_t count)
{
    struct strings *header = &(*printer->toolkit->output)->csv_columns;
    bool needs_header = count && !printer->toolkit->interval.is_followed_in_output;
    for (size_t at = 0; at < count; at++)
        needs_header |= tables[at].row_count > 0;
    if (needs_header && !header->by_id.count)
        print_shared_header(printer, header, tables, count);
    for (size_t at = 0; at < count && !*printer->toolkit->fault; at++)
        if (tables[at].row_count)
            print_under_header(printer, header, tables[at]);
}

static void print_object(struct printer *printer, uint64_t line)
{
    ph_host *host = printer->host;
    ph_print_char(host, '{');
    if (printer->numbered)
        ph_printf(host, "\"" INTERVAL_COLUMN "\": %" PRIu64, printer->toolkit->interval.number);
    if (printer->labelled)
        ph_printf(host, "%s\"" AGGREGATE_COLUMN "\": %s", printer->numbered ? ", " : "",
                  name_text(printer, printer->aggregate->name));
    for (uint32_t at = 0; at < printer->shown_count; at++) {
        ph_print(host, at || printer->numbered || printer->labelled ? ", " : "");
        ph_print(host, cell_text(printer, 0, printer->shown[at]));
        ph_print(host, ": ");
        ph_print(host, cell_text(printer, line, printer->shown[at]));
    }
    ph_print_char(host, '}');
}

/* An interval ends with a whole line, for a reader that waits for one. So the next one starts with the comma. */
static void print_json(struct printer *printer, const struct printed_table *tables, size_t count)
{
    struct interval *interval = &printer->toolkit->interval;
    bool any_object = false;
    for (size_t at = 0; at < count; at++) {
        choose_columns(printer, tables[at].aggregate);
        for (uint64_t line = 1; line <= tables[at].row_count; line++, any_object = true) {
            ph_print(printer->host, any_object ? ",\n  " : interval->output_has_rows ? ", " : "[\n  ");
            print_object(printer, line);
        }
    }
    ph_print(printer->host, any_object ? "\n" : "");
    interval->output_has_rows |= any_object;
    /* A plugin that hides all its aggregates writes its own result. */
    const bool writes_its_own = !count && printer->toolkit->aggregates;
    if (!interval->is_followed_in_output)
        ph_print(printer->host, interval->output_has_rows ? "]\n" : writes_its_own ? "" : "[]\n");
}

void print_tables(struct toolkit *toolkit, const struct printed_table *tables, size_t count, enum table_format format)
{
    struct printer printer = {toolkit, toolkit->host, format};
    const bool has_intervals = toolkit->settings->interval;
    printer.harmless = for_people(&printer) || (*toolkit->output)->is_terminal;
    printer.numbered = has_intervals && !for_people(&printer);
    printer.labelled = count > 1 && (format == FORMAT_JSON || printer.numbered);
    if (has_intervals && for_people(&printer) && (count || !toolkit->aggregates))
        print_interval_heading(&printer);
    (format == FORMAT_JSON ? print_json
     : printer.numbered    ? print_interval_as_csv
                           : print_blocks)(&printer, tables, count);
    for (size_t at = 0; at < count; at++)
        toolkit->interval.output_has_rows |= tables[at].row_count > 0;
    ph_text_free(printer.host, &printer.heading);
    ph_text_free(printer.host, &printer.name);
    ph_text_free(printer.host, &printer.cell);
}
