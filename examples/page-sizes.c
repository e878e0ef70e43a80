/* Samples by the size of their data page and their code page, for each process and module. */
#include <perfhost/plugin.h>

#define PAGE_SIZE_FIELDS (PH_FIELD_DATA_PAGE_SIZE | PH_FIELD_CODE_PAGE_SIZE)

struct page_sizes {
    bool per_pid;
    ph_aggregate pages;
};

static ph_status configure(struct page_sizes *self, ph_host *host)
{
    self->per_pid = ph_option_flag(host, "per-pid");
    self->pages = PH_AGGREGATE(host, "pages", PH_BY_EVENT("event"), PH_BY_COMM("process"), PH_BY_MODULE("module"),
                               PH_BY_UNSIGNED("data_page", .unit = PH_UNIT_BYTES),
                               PH_BY_UNSIGNED("code_page", .unit = PH_UNIT_BYTES), PH_SUM("samples"), PH_SUM("period"),
                               PH_BY_INTEGER("pid", .flags = self->per_pid ? 0 : PH_COLUMN_HIDDEN));
    ph_aggregate_set_sort(host, self->pages, "event,samples,process,pid");
    return PH_CONTINUE;
}

static ph_status begin(struct page_sizes *self, ph_host *host)
{
    for (ph_event_id event = 0; event < host->event_count(host); event++)
        if (host->event(host, event)->fields & PAGE_SIZE_FIELDS)
            return PH_CONTINUE;
    return ph_fail(host, "%s has no page sizes.\nRecord with: perf record -d --data-page-size --code-page-size",
                   host->recording(host)->path);
}

/* The kernel gives 0 for an address that has no page yet. */
static uint64_t known(uint64_t size)
{
    return size ? size : PH_NO_VALUE;
}

static ph_status on_sample(struct page_sizes *self, const ph_sample *sample, ph_host *host)
{
    if (!(sample->fields & PAGE_SIZE_FIELDS))
        return PH_CONTINUE;
    const ph_thread *process = host->thread(host, host->thread(host, sample->thread)->process);
    return PH_ADD(host, self->pages, sample->event, process->comm, ph_sample_module(host, sample),
                  known(sample->data_page_size), known(sample->code_page_size), 1, ph_clamp_value(sample->period),
                  self->per_pid ? sample->pid : 0);
}

/* Version 1 of the state is a list of rows. */
static ph_status merge(struct page_sizes *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host)
{
    ph_reader reader = ph_reader_of(data, size);
    while (reader.left && !reader.failed) {
        uint64_t names[3];
        uint64_t numbers[5];
        for (size_t at = 0; at < 3; at++)
            names[at] = ph_text_key(host, ph_read_string(&reader));
        for (size_t at = 0; at < 5; at++)
            numbers[at] = ph_read_number(&reader);
        PH_ADD(host, self->pages, names[0], names[1], names[2], known(numbers[1]), known(numbers[2]),
               ph_clamp_value(numbers[3]), ph_clamp_value(numbers[4]), (int32_t)numbers[0]);
    }
    return ph_reader_finish(host, &reader);
}

PH_PLUGIN(struct page_sizes, .name = "page-sizes", .summary = "Samples by data and code page size",
          .flags = PH_PLUGIN_AGGREGATES, .wants = PAGE_SIZE_FIELDS | PH_FIELD_ADDR,
          .options = PH_OPTIONS(PH_FLAG("per-pid", "Keep processes of the same name apart",
                                        .flags = PH_OPTION_SHAPES_STATE)),
          .configure = configure, .begin = begin, .sample = on_sample, .merge = merge, .state_version = 2);
