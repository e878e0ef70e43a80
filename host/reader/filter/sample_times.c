#include "filter/sample_times.h"

#include "order/reader.h"

/* Damage is left to the reading that follows, which meets it at the same place. */
static void scan(struct reader *reader, uint64_t *first, uint64_t *last)
{
    for (struct span span; reader_next(reader, &span);) {
        for (const record_header *record = span.begin; record < span.end; record = record_after(record)) {
            const uint64_t time = record->type == RECORD_SAMPLE ? record_time(reader_layouts(reader), record) : 0;
            *first = time && (!*first || time < *first) ? time : *first;
            *last = MAX(*last, time);
        }
    }
    error_free(reader_take_error(reader));
}

struct error *find_sample_times(const char *path, uint64_t *first, uint64_t *last)
{
    *first = *last = 0;
    struct recording *recording = recording_new(path);
    struct reader *reader = NULL;
    struct error *error =
        reader_open(recording, (struct reader_options){.descriptor = -1, .file_order = true}, &reader);
    if (!error)
        scan(reader, first, last);
    reader_close(reader);
    recording_free(recording);
    return error;
}
