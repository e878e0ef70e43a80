#include "filter/sample_times.h"

#include "order/order.h"

/* Damage is left to the reading that follows, which meets it at the same place. */
static void scan(struct order *order, uint64_t *first, uint64_t *last)
{
    for (struct span span; order_next(order, &span);) {
        for (const record_header *record = span.begin; record < span.end; record = record_after(record)) {
            const uint64_t time = record->type == RECORD_SAMPLE ? record_time(order_layouts(order), record) : 0;
            *first = time && (!*first || time < *first) ? time : *first;
            *last = MAX(*last, time);
        }
    }
    error_free(order_take_error(order));
}

struct error *find_sample_times(const char *path, uint64_t *first, uint64_t *last)
{
    *first = *last = 0;
    struct recording *recording = recording_new(path);
    struct order *order = NULL;
    struct error *error = order_open(recording, (struct order_options){.descriptor = -1, .file_order = true}, &order);
    if (!error)
        scan(order, first, last);
    order_close(order);
    recording_free(recording);
    return error;
}
