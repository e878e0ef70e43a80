/* The table "aggregates/1", and the aggregates as a part of the toolkit. */
#include "toolkit/aggregate/aggregates.h"

#include <math.h>

#include "filter/filter.h"
#include "toolkit/aggregate/aggregate.h"

enum { MAX_AGGREGATES = 1024 };
enum { OPTION_FORMAT, OPTION_SORT, OPTION_TOP };

static const ph_option options[] = {
    [OPTION_FORMAT] = {"format", "How to write the rows; a table is text with one line for each row",
                       "text|table|csv|json", "text", PH_OPTION_CHOICE},
    [OPTION_SORT] = {"sort", "Sort by these columns; :asc or :desc may follow each", "COLUMNS", NULL, PH_OPTION_TEXT},
    [OPTION_TOP] = {"top", "Show the first N rows, or with 0 all", "N", NULL, PH_OPTION_INTEGER},
    {0},
};

/* The index of the aggregate of that name, or else that of a new one. */
static size_t place_for(const struct aggregates *aggregates, const char *name)
{
    size_t at = 0;
    while (at < aggregates->list.count && strcmp(aggregates->list.items[at]->name, name) != 0)
        at++;
    return at;
}

static char *flaw_of_new(struct toolkit *toolkit, const char *name)
{
    if (!(toolkit->choice->plugin->descriptor.flags & PH_PLUGIN_AGGREGATES))
        return must_copy("its flags lack PH_PLUGIN_AGGREGATES (in Rust, PluginFlags::AGGREGATES)");
    if (toolkit->configured && !toolkit->concluding)
        return must_copy("it could not be saved or merged. Make it in configure");
    if (!toolkit->aggregates)
        toolkit->aggregates = NEW(struct aggregates);
    const size_t at = place_for(toolkit->aggregates, name);
    if (at < toolkit->aggregates->list.count) {
        const struct aggregate *earlier = toolkit->aggregates->list.items[at];
        return toolkit->concluding && earlier->saved && !earlier->rows.count ? NULL
                                                                             : must_copy("it has one of that name");
    }
    return at == MAX_AGGREGATES ? must_format("the limit is %d", MAX_AGGREGATES) : NULL;
}

static void aggregate_free(struct aggregate *aggregate)
{
    rows_free(&aggregate->rows);
    arena_free(&aggregate->columns.names);
    free(aggregate->name);
    free(aggregate->default_sort.items);
    free(aggregate->sums_of_event.items);
    free(aggregate->order);
    free(aggregate->computed);
    free(aggregate);
}

static char *flaw_of_columns(const struct toolkit *toolkit, struct columns *columns, const ph_column *declared,
                             uint32_t count)
{
    char *flaw = columns_declare(columns, declared, count);
    if (!flaw && columns->has_rate && toolkit->configured && !toolkit->times_records)
        return must_copy("no time was kept for its rate. Make it in configure, and again in end");
    return flaw;
}

/* Has the recording checked for what the columns need, or a live run record it. */
static void declare_needs(struct toolkit *toolkit, const struct columns *columns)
{
    ph_host *host = toolkit->host;
    for (const struct key_part *part = columns->keys; part < columns->keys + columns->key_count; part++) {
        const uint64_t needs = part->kind >= PH_COLUMN_DATA_OPERATION ? PH_FIELD_DATA_SRC
                               : part->kind == PH_COLUMN_DATA_SYMBOL  ? PH_FIELD_ADDR
                               : part->kind == PH_COLUMN_CGROUP       ? PH_FIELD_CGROUP
                                                                      : 0;
        host->declare_fields(host, needs, part->kind == PH_COLUMN_STACK ? PH_FIELD_CALLCHAIN : 0);
    }
    for (uint32_t at = 0; at < columns->measure_count; at++) {
        if (columns->measures[at].event) {
            host->request(host, PH_REQUEST_EVENT, columns->measures[at].event);
            host->declare_fields(host, PH_FIELD_PERIOD, 0);
        }
    }
    if (columns->has_rate) {
        host->declare_fields(host, PH_FIELD_TIME, 0);
        toolkit->observes_samples = toolkit->observes_records = toolkit->times_records = true;
    }
}

struct error *error_unsaved_result(const struct toolkit *toolkit)
{
    return error_usage("%s keeps some of its result outside its saved state, so it takes one recording and no states.\n"
                       "Put all that its callback end shows into aggregates, made in configure and filled before end. "
                       "Or give it save and merge.",
                       toolkit_plugin_name(toolkit));
}

/* Such a plugin was not always refused when it was saved. */
static bool has_merged_nothing(const struct toolkit *toolkit)
{
    const struct aggregates *aggregates = toolkit->aggregates;
    return aggregates->has_merged && !toolkit->profiles && !toolkit->choice->plugin->script.merge &&
           !aggregates->list.count;
}

uint64_t aggregates_count_changes(struct toolkit *toolkit)
{
    for (size_t at = 0; toolkit->aggregates && at < toolkit->aggregates->list.count; at++)
        toolkit->aggregates->list.items[at]->quick_count = NEVER_QUICK;
    return toolkit->aggregates ? toolkit->aggregates->changes : 0;
}

static ph_aggregate_id create(ph_host *host, const char *name, const ph_column *columns, uint32_t count)
{
    struct toolkit *toolkit = toolkit_of(host);
    struct aggregate *aggregate = NEW(struct aggregate);
    AUTO_FREE char *flaw = !name ? must_copy("it has no name")
                                 : flaw_of_new(toolkit, name) ?: flaw_of_columns(toolkit, &aggregate->columns, columns, count);
    if (!name || flaw) {
        toolkit_misuse(toolkit, "cannot make the aggregate \"%s\": %s", name ?: "", flaw);
        aggregate_free(aggregate);
        return 0;
    }
    if (has_merged_nothing(toolkit))
        toolkit_fail(toolkit, error_unsaved_result(toolkit));
    aggregate->rows = rows_new(&aggregate->columns);
    aggregate->name = must_copy(name);
    aggregate->saved = !toolkit->configured;
    aggregate->quick_count = NEVER_QUICK;
    for (uint32_t part = 0; part < aggregate->columns.key_count; part++) {
        const uint32_t kind = aggregate->columns.keys[part].kind;
        aggregate->syscall_parts |= (uint64_t)(kind == PH_COLUMN_SYSCALL) << part;
        aggregate->data_symbol_parts |= (uint64_t)(kind == PH_COLUMN_DATA_SYMBOL) << part;
    }
    if (!toolkit->configured)
        declare_needs(toolkit, &aggregate->columns);
    toolkit->aggregates->changes++;
    const size_t at = place_for(toolkit->aggregates, name);
    if (at < toolkit->aggregates->list.count)
        aggregate_free(toolkit->aggregates->list.items[at]);
    *ARRAY_REACH(&toolkit->aggregates->list, at) = aggregate;
    return (ph_aggregate_id)at + 1;
}

static void set_sort(ph_host *host, ph_aggregate_id id, const char *columns)
{
    struct aggregate *aggregate = aggregate_of(toolkit_of(host), id);
    if (!aggregate)
        return;
    aggregate->default_sort.count = 0;
    AUTO_FREE char *unknown = sort_terms_parse(&aggregate->default_sort, &aggregate->columns, columns ?: "");
    if (unknown)
        toolkit_misuse(toolkit_of(host), "cannot sort \"%s\" by \"%s\"", aggregate->name, unknown);
    else if (aggregate->settled)
        aggregate_sort(toolkit_of(host), aggregate, toolkit_option(toolkit_of(host), &options[OPTION_SORT]));
}

static void set_top(ph_host *host, ph_aggregate_id id, uint64_t rows)
{
    struct aggregate *aggregate = aggregate_of(toolkit_of(host), id);
    if (aggregate)
        aggregate->default_top = rows;
}

static void set_hidden(ph_host *host, ph_aggregate_id id, uint32_t hidden)
{
    struct aggregate *aggregate = aggregate_of(toolkit_of(host), id);
    if (aggregate)
        aggregate->hidden = hidden;
}

static void set_buckets(ph_host *host, ph_aggregate_id id, const char *column, const uint64_t *bounds, uint32_t count)
{
    struct aggregate *aggregate = aggregate_of(toolkit_of(host), id);
    if (!aggregate)
        return;
    const char *flaw =
        aggregate->rows.count ? "it has rows already" : columns_set_buckets(&aggregate->columns, column, bounds, count);
    if (flaw)
        toolkit_misuse(toolkit_of(host), "cannot set the buckets of \"%s\" in \"%s\": %s", column ?: "",
                       aggregate->name, flaw);
}

static void settle(struct toolkit *toolkit, struct aggregate *aggregate)
{
    if (aggregate->settled)
        return;
    aggregate_name_keys(toolkit, aggregate);
    aggregate_sum_totals(aggregate);
    const size_t computed = (size_t)aggregate->rows.count * aggregate->columns.computed_count;
    free(aggregate->computed);
    aggregate->computed = must_allocate(computed, sizeof *aggregate->computed);
    for (size_t at = 0; at < computed; at++)
        aggregate->computed[at] = NAN;
    aggregate_sort(toolkit, aggregate, toolkit_option(toolkit, &options[OPTION_SORT]));
    aggregate->settled = true;
    aggregate->quick_count = NEVER_QUICK;
}

static uint64_t row_count(ph_host *host, ph_aggregate_id id)
{
    struct aggregate *aggregate = aggregate_of(toolkit_of(host), id);
    if (!aggregate)
        return 0;
    settle(toolkit_of(host), aggregate);
    return aggregate->rows.count;
}

static uint64_t top_count(ph_host *host, ph_aggregate_id id)
{
    const uint64_t count = row_count(host, id);
    if (!count)
        return 0;
    const char *asked = toolkit_option(toolkit_of(host), &options[OPTION_TOP]);
    const uint64_t top = asked ? strtoull(asked, NULL, 10) : aggregate_of(toolkit_of(host), id)->default_top;
    return top ? MIN(top, count) : count;
}

/* NO_INDEX, with the misuse reported, unless the aggregate has that row and column. */
static uint32_t column_at(ph_host *host, ph_aggregate_id id, uint64_t row, const char *name)
{
    struct toolkit *toolkit = toolkit_of(host);
    const struct aggregate *aggregate = aggregate_of(toolkit, id);
    if (!aggregate)
        return NO_INDEX;
    const uint32_t column = name && row < row_count(host, id) ? columns_find(&aggregate->columns, name) : NO_INDEX;
    if (column == NO_INDEX)
        toolkit_misuse(toolkit, "asked for row %" PRIu64 " and column \"%s\", which \"%s\" does not have", row,
                       name ?: "", aggregate->name);
    return column;
}

static const ph_cell *cell(ph_host *host, ph_aggregate_id id, uint64_t row, const char *name)
{
    static const ph_cell blank = {sizeof blank, .text = ""};
    struct toolkit *toolkit = toolkit_of(host);
    const uint32_t column = column_at(host, id, row, name);
    if (column == NO_INDEX)
        return &blank;
    const struct aggregate *aggregate = toolkit->aggregates->list.items[id - 1];
    toolkit->aggregates->cell = aggregate_cell(toolkit, aggregate, aggregate->order[row], column);
    return &toolkit->aggregates->cell;
}

static void set_cell(ph_host *host, ph_aggregate_id id, uint64_t row, const char *name, double value)
{
    struct toolkit *toolkit = toolkit_of(host);
    const uint32_t found = column_at(host, id, row, name);
    if (found == NO_INDEX)
        return;
    struct aggregate *aggregate = toolkit->aggregates->list.items[id - 1];
    const struct column *column = &aggregate->columns.list[found];
    toolkit->aggregates->changes++;
    if (column->declared.kind == PH_COLUMN_COMPUTED)
        aggregate->computed[(size_t)aggregate->order[row] * aggregate->columns.computed_count + column->index] = value;
    else
        toolkit_misuse(toolkit, "set the column \"%s\" of \"%s\", which is not a computed one", name, aggregate->name);
}

static enum table_format chosen_format(const struct toolkit *toolkit)
{
    const char *name = toolkit_option(toolkit, &options[OPTION_FORMAT]) ?: "text";
    return strcmp(name, "json") == 0    ? FORMAT_JSON
           : strcmp(name, "csv") == 0   ? FORMAT_CSV
           : strcmp(name, "table") == 0 ? FORMAT_TABLE
                                        : FORMAT_TEXT;
}

/* Nothing real is so large, but a negative number that was taken as unsigned is. */
static void check_signs(struct toolkit *toolkit, const struct aggregate *aggregate)
{
    for (const struct column *column = aggregate->columns.list;
         column < aggregate->columns.list + aggregate->columns.count; column++) {
        const bool is_summed = column->declared.kind == PH_COLUMN_SUM || column->declared.kind == PH_COLUMN_MEAN;
        bool has_huge = false;
        for (uint32_t row = 0;
             is_summed && !aggregate->columns.measures[column->index].is_signed && row < aggregate->rows.count; row++)
            has_huge |= row_statistics(&aggregate->rows, row_at(&aggregate->rows, row))[column->index].maximum >
                        SIGN_BIT + UINT32_MAX;
        if (has_huge) {
            ph_note_as(toolkit->host, PH_NOTE_INCOMPLETE,
                       "the column \"%s\" adds up values past 2^63. If they are negative, the plugin must give it "
                       "PH_COLUMN_SIGNED (in Rust, i64).",
                       column->declared.name);
            return;
        }
    }
}

static void note_default_top(struct toolkit *toolkit, const struct aggregate *aggregate)
{
    if (toolkit->settings->interval)
        ph_note(toolkit->host, "each interval shows at most %" PRIu64 " rows. For all, pass --top 0.",
                aggregate->default_top);
    else
        ph_note(toolkit->host, "this shows %" PRIu64 " of %" PRIu32 " rows. For all, pass --top 0.",
                aggregate->default_top, aggregate->rows.count);
}

static void print_all(struct toolkit *toolkit)
{
    struct aggregates *aggregates = toolkit->aggregates;
    if (!aggregates && toolkit->settings->interval)
        print_tables(toolkit, NULL, 0, chosen_format(toolkit));
    if (!aggregates || aggregates->printed)
        return;
    aggregates->printed = true;
    const char *sort = toolkit_option(toolkit, &options[OPTION_SORT]);
    struct error *wrong_sort = aggregates_check_sort(aggregates, sort ?: "");
    /* A live recording cannot be read again, so its rows are printed in the order that is left. */
    if (is_live(toolkit->settings))
        toolkit->late_refusal = wrong_sort;
    else
        toolkit_fail(toolkit, wrong_sort);
    AUTO_FREE struct printed_table *tables = must_allocate(aggregates->list.count, sizeof *tables);
    size_t count = 0;
    for (ph_aggregate_id id = 1; id <= aggregates->list.count; id++) {
        struct aggregate *aggregate = aggregates->list.items[id - 1];
        aggregate->quick_count = NEVER_QUICK;
        if (aggregate->hidden)
            continue;
        if (aggregate->columns.has_rate && aggregates->lacks_duration)
            ph_note_as(toolkit->host, PH_NOTE_INCOMPLETE,
                       "the rates are blank, since a merged state does not tell how long it lasted. Save it again.");
        const uint64_t shown = top_count(toolkit->host, id);
        check_signs(toolkit, aggregate);
        if (aggregate->columns.computed_count)
            aggregate_sort(toolkit, aggregate, sort);
        if (shown < aggregate->rows.count && !toolkit_option(toolkit, &options[OPTION_TOP]))
            note_default_top(toolkit, aggregate);
        tables[count++] = (struct printed_table){aggregate, shown};
    }
    if (!*toolkit->fault)
        print_tables(toolkit, tables, count, chosen_format(toolkit));
}

static void print(ph_host *host)
{
    if (toolkit_of(host)->aggregates)
        print_all(toolkit_of(host));
}

const ph_aggregates_api aggregate_services = {
    .size = sizeof aggregate_services,
    .create = create,
    .set_sort = set_sort,
    .set_top = set_top,
    .set_hidden = set_hidden,
    .text_key = key_of_text,
    .add = aggregate_add,
    .row_count = row_count,
    .top_count = top_count,
    .cell = cell,
    .set_cell = set_cell,
    .print = print,
    .add_exact = aggregate_add_exact,
    .set_buckets = set_buckets,
    .key_name = name_of_key,
};

/* Better now than after an hour of reading. A plugin with only hidden aggregates may yet make the one to print. */
static struct error *check_options(struct toolkit *toolkit)
{
    const char *top = toolkit_option(toolkit, &options[OPTION_TOP]);
    if (top && strtoll(top, NULL, 10) < 0)
        return error_usage("--top takes a number of rows, or 0 for all, not %s.", top);
    for (size_t at = 0; toolkit->aggregates && at < toolkit->aggregates->list.count; at++)
        aggregate_check_buckets(toolkit, toolkit->aggregates->list.items[at]);
    for (size_t at = 0; toolkit->aggregates && at < toolkit->aggregates->list.count; at++)
        if (!toolkit->aggregates->list.items[at]->hidden)
            return aggregates_check_sort(toolkit->aggregates, toolkit_option(toolkit, &options[OPTION_SORT]) ?: "");
    return NULL;
}

static void finish(struct toolkit *toolkit)
{
    struct aggregates *aggregates = toolkit->aggregates;
    if (!aggregates)
        return;
    for (size_t at = 0; !toolkit->interval.number && at < aggregates->list.count; at++)
        aggregate_check_events(toolkit, aggregates->list.items[at]);
    const struct extent extent = toolkit->settings->interval ? interval_extent(toolkit) : toolkit->record_times;
    aggregates->duration =
        saturating_add(aggregates->duration, filter_time_within(toolkit->session->filter, extent.start, extent.end));
}

static void free_all(struct toolkit *toolkit)
{
    if (!toolkit->aggregates)
        return;
    for (size_t at = 0; at < toolkit->aggregates->list.count; at++)
        aggregate_free(toolkit->aggregates->list.items[at]);
    free(toolkit->aggregates->list.items);
    free(toolkit->aggregates);
}

const struct toolkit_part aggregate_part = {
    .flag = PH_PLUGIN_AGGREGATES,
    .name = "aggregates/1",
    .options = options,
    .configure = check_options,
    .finish = finish,
    .save = aggregates_save,
    .merge = aggregates_merge,
    .print = print_all,
    .free = free_all,
};
