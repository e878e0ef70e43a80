/* The number of samples of each event. */
#include <perfhost/plugin.h>

struct count {
    ph_counts by_event;
    /* Rows from saved states, by name. `places` has each name's earliest place among a recording's events, plus one. */
    ph_totals merged;
    ph_counts places;
};

struct row {
    uint64_t samples;
    uint64_t place;
    const char *name;
};

typedef PH_TABLE(struct row) row_list;

static ph_status on_sample(struct count *self, const ph_sample *sample, ph_host *host)
{
    return ph_counts_add(host, &self->by_event, sample->event, 1);
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    return a->place != b->place ? (a->place > b->place) - (a->place < b->place) : strcmp(a->name, b->name);
}

static row_list sorted_rows(const struct count *self, ph_host *host)
{
    row_list list = {0};
    for (ph_event_id event = 0; event < self->by_event.count; event++)
        if (self->by_event.rows[event])
            *PH_APPEND(host, &list) = (struct row){self->by_event.rows[event], event + 1, ph_event_name(host, event)};
    for (uint32_t id = 0; id < self->merged.names.count; id++)
        *PH_APPEND(host, &list) = (struct row){self->merged.sums.rows[id], self->places.rows[id],
                                               ph_dictionary_name(&self->merged.names, id)};
    if (list.count)
        qsort(list.rows, list.count, sizeof *list.rows, compare_rows);
    return list;
}

static void print_rows(const struct count *self, ph_host *host, const ph_interval *interval)
{
    const row_list list = sorted_rows(self, host);
    for (size_t at = 0; at < list.count; at++) {
        if (interval)
            ph_printf(host, "%" PRIu64 " ", interval->number);
        ph_printf(host, "%" PRIu64 " ", list.rows[at].samples);
        ph_print_escaped(host, PH_AS_LINE, list.rows[at].name);
        ph_print_char(host, '\n');
    }
    host->resize(host, list.rows, 0);
}

static ph_status on_interval(struct count *self, const ph_interval *interval, ph_host *host)
{
    print_rows(self, host, interval);
    for (ph_event_id event = 0; event < self->by_event.count; event++)
        self->by_event.rows[event] = 0;
    return PH_CONTINUE;
}

static ph_status on_end(struct count *self, ph_host *host)
{
    print_rows(self, host, NULL);
    return PH_CONTINUE;
}

static ph_status on_save(struct count *self, ph_host *host)
{
    const row_list list = sorted_rows(self, host);
    for (size_t at = 0; at < list.count; at++) {
        ph_save_string(host, list.rows[at].name);
        ph_save_number(host, list.rows[at].samples);
        ph_save_number(host, list.rows[at].place);
    }
    return PH_CONTINUE;
}

static ph_status on_merge(struct count *self, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host)
{
    ph_reader reader = ph_reader_of(data, size);
    while (reader.left && !reader.failed) {
        const uint32_t id = ph_dictionary_name_id(host, &self->merged.names, ph_read_string(&reader));
        ph_counts_add(host, &self->merged.sums, id, ph_read_number(&reader));
        const uint64_t place = ph_read_number(&reader);
        uint64_t *earliest = PH_ROW(host, &self->places, id);
        *earliest = *earliest && *earliest < place ? *earliest : place;
    }
    return ph_reader_finish(host, &reader);
}

PH_PLUGIN(struct count, .name = "count", .summary = "The number of samples of each event", .sample = on_sample,
          .interval = on_interval, .end = on_end, .save = on_save, .merge = on_merge, .state_version = 1);
