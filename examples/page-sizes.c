/* Samples by the size of their data page and their code page, for each process and module. */
#include <perfhost/plugin.h>

#include "common/table.h"

#define PAGE_SIZE_FIELDS (PH_FIELD_DATA_PAGE_SIZE | PH_FIELD_CODE_PAGE_SIZE)

/* What samples are summed by. While reading, the first three are the host's ids; in `totals`, ids of `names`. */
struct key {
    uint32_t event;
    uint32_t process;
    uint32_t module;
    int32_t pid;
    uint64_t data_size;
    uint64_t code_size;
};

struct sums {
    ph_dictionary keys;
    ph_counts samples;
    ph_counts periods;
};

struct page_sizes {
    bool per_pid;
    struct sums read;
    struct sums totals;
    ph_dictionary names;
};

struct row {
    const char *event;
    const char *process;
    const char *module;
    struct key key;
    uint64_t samples;
    uint64_t period;
};

typedef PH_TABLE(struct row) row_list;

static ph_status add(ph_host *host, struct sums *sums, const struct key *key, uint64_t samples, uint64_t period)
{
    const uint32_t id = ph_dictionary_id(host, &sums->keys, key, sizeof *key);
    ph_counts_add(host, &sums->samples, id, samples);
    return ph_counts_add(host, &sums->periods, id, period);
}

static void add_row(struct page_sizes *self, ph_host *host, struct row row)
{
    row.key.event = ph_dictionary_name_id(host, &self->names, row.event);
    row.key.process = ph_dictionary_name_id(host, &self->names, row.process);
    row.key.module = ph_dictionary_name_id(host, &self->names, row.module);
    add(host, &self->totals, &row.key, row.samples, row.period);
}

static ph_status on_configure(struct page_sizes *self, ph_host *host)
{
    self->per_pid = ph_option_flag(host, "per-pid");
    return PH_CONTINUE;
}

static ph_status on_begin(struct page_sizes *self, ph_host *host)
{
    for (ph_event_id event = 0; event < host->event_count(host); event++)
        if (host->event(host, event)->fields & PAGE_SIZE_FIELDS)
            return PH_CONTINUE;
    return ph_fail(host, "%s has no page sizes.\nRecord with: perf record -d --data-page-size --code-page-size",
                   host->recording(host)->path);
}

static ph_status on_sample(struct page_sizes *self, const ph_sample *sample, ph_host *host)
{
    if (!(sample->fields & PAGE_SIZE_FIELDS))
        return PH_CONTINUE;
    const ph_thread *process = host->thread(host, host->thread(host, sample->thread)->process);
    const struct key key = {
        sample->event,          process->comm,         ph_sample_module(host, sample), self->per_pid ? sample->pid : 0,
        sample->data_page_size, sample->code_page_size};
    return add(host, &self->read, &key, 1, sample->period);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* A total order, so that the result does not depend on the order of merges. */
static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    const int orders[] = {strcmp(a->event, b->event),
                          ORDER(b->samples, a->samples),
                          strcmp(a->process, b->process),
                          ORDER(a->key.pid, b->key.pid),
                          strcmp(a->module, b->module),
                          ORDER(a->key.data_size, b->key.data_size),
                          ORDER(a->key.code_size, b->key.code_size)};
    for (size_t at = 0; at < sizeof orders / sizeof *orders; at++)
        if (orders[at])
            return orders[at];
    return 0;
}

static row_list sorted_rows(struct page_sizes *self, ph_host *host)
{
    for (uint32_t id = 0; id < self->read.keys.count; id++) {
        const struct key *key = ph_dictionary_key(&self->read.keys, id);
        add_row(self, host,
                (struct row){ph_event_name(host, key->event), host->comm_name(host, key->process),
                             ph_module_name(host, key->module), *key, self->read.samples.rows[id],
                             self->read.periods.rows[id]});
    }
    row_list list = {0};
    for (uint32_t id = 0; id < self->totals.keys.count; id++) {
        const struct key *key = ph_dictionary_key(&self->totals.keys, id);
        *PH_APPEND(host, &list) = (struct row){ph_dictionary_name(&self->names, key->event),
                                               ph_dictionary_name(&self->names, key->process),
                                               ph_dictionary_name(&self->names, key->module),
                                               *key,
                                               self->totals.samples.rows[id],
                                               self->totals.periods.rows[id]};
    }
    if (list.count)
        qsort(list.rows, list.count, sizeof *list.rows, compare_rows);
    return list;
}

/* People get "2M", and programs get bytes. The kernel gives 0 for an address that has no page yet. */
static void size_cell(struct table *table, uint64_t size)
{
    if (size == 0) {
        table_blank(table);
    } else if (table->format != TABLE_ALIGNED) {
        table_number(table, size);
    } else {
        const char *unit = "BKMG";
        for (; size % 1024 == 0 && unit[1]; unit++)
            size /= 1024;
        char text[PH_NUMBER_SIZE + 2] = {0};
        *ph_format_unsigned(text, size) = *unit;
        table_text(table, text);
    }
}

static ph_status on_end(struct page_sizes *self, ph_host *host)
{
    /* The pid comes last, so that it can be left off. */
    static const struct table_column columns[] = {
        {"event", TABLE_LEFT},      {"process", TABLE_LEFT},  {"module", TABLE_LEFT},  {"data_page", TABLE_RIGHT},
        {"code_page", TABLE_RIGHT}, {"samples", TABLE_RIGHT}, {"period", TABLE_RIGHT}, {"pid", TABLE_RIGHT}};
    const row_list list = sorted_rows(self, host);
    struct table table;
    table_begin(&table, host, columns, sizeof columns / sizeof *columns - !self->per_pid);
    for (size_t at = 0; at < list.count; at++) {
        const struct row *row = &list.rows[at];
        table_text(&table, row->event);
        table_text(&table, row->process);
        table_text(&table, row->module);
        size_cell(&table, row->key.data_size);
        size_cell(&table, row->key.code_size);
        table_number(&table, row->samples);
        table_number(&table, row->period);
        if (self->per_pid)
            table_signed(&table, row->key.pid);
    }
    table_end(&table);
    return PH_CONTINUE;
}

static ph_status on_save(struct page_sizes *self, ph_host *host)
{
    const row_list list = sorted_rows(self, host);
    for (size_t at = 0; at < list.count; at++) {
        const struct row *row = &list.rows[at];
        ph_save_string(host, row->event);
        ph_save_string(host, row->process);
        ph_save_string(host, row->module);
        ph_save_number(host, (uint32_t)row->key.pid);
        ph_save_number(host, row->key.data_size);
        ph_save_number(host, row->key.code_size);
        ph_save_number(host, row->samples);
        ph_save_number(host, row->period);
    }
    return PH_CONTINUE;
}

static ph_status on_merge(struct page_sizes *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host)
{
    ph_reader reader = ph_reader_of(data, size);
    while (reader.left && !reader.failed) {
        struct row row = {0};
        row.event = ph_read_string(&reader);
        row.process = ph_read_string(&reader);
        row.module = ph_read_string(&reader);
        row.key.pid = (int32_t)ph_read_number(&reader);
        row.key.data_size = ph_read_number(&reader);
        row.key.code_size = ph_read_number(&reader);
        row.samples = ph_read_number(&reader);
        row.period = ph_read_number(&reader);
        add_row(self, host, row);
    }
    return ph_reader_finish(host, &reader);
}

PH_PLUGIN(struct page_sizes, .name = "page-sizes", .summary = "Samples by data and code page size",
          .wants = PAGE_SIZE_FIELDS | PH_FIELD_ADDR,
          .options = PH_OPTIONS(TABLE_FORMAT_OPTION, PH_FLAG("per-pid", "Keep processes of the same name apart",
                                                             .flags = PH_OPTION_SHAPES_STATE)),
          .configure = on_configure, .begin = on_begin, .sample = on_sample, .end = on_end, .save = on_save,
          .merge = on_merge, .state_version = 1);
