/* Decoding a processor trace into samples, in step with the recording's other records. */
#ifndef PERFHOST_ITRACE_ITRACE_H
#define PERFHOST_ITRACE_ITRACE_H

#include "machine/machine.h"
#include "symbols/symbolizer.h"

/* Where the decoder delivers. A sample has its `thread` and `comm` set. False means that nobody wants any more. */
struct itrace_sink {
    void *context;
    bool (*sample)(void *context, ph_sample *sample);
    bool (*error)(void *context, const ph_decode_error *error);
};

struct itrace;

/* Refuses a value of --itrace that cannot be used. */
MUST_USE struct error *itrace_check_options(const char *options);

/* For an AUXTRACE_INFO record, before any plugin's `begin`; `options` is NULL when --itrace was not given.
 * It adds the events that it will synthesize to the recording. A trace that it cannot decode goes into the
 * account, and it sets `*itrace` to NULL. */
MUST_USE struct error *itrace_open(const record_header *info, const char *options, struct recording *recording,
                                   struct machine *machine, struct symbolizer *symbolizer, struct itrace_sink sink,
                                   struct itrace **itrace);
void itrace_free(struct itrace *itrace);

/* A piece of trace, in file order. Its data lasts only for the call, unless it lies in `recording->file`. */
MUST_USE struct error *itrace_add_data(struct itrace *itrace, const ph_aux_record *piece);

/* Every record in delivery order, before the machine or a plugin sees it. `origin` is the sample, the record's
 * origin, or NULL for one of perf's own records. */
MUST_USE struct error *itrace_before_record(struct itrace *itrace, const record_header *record,
                                            const ph_sample *origin);

/* Decodes what is left. `*complaint` gets one line on the errors met, for the caller to free, or NULL. */
MUST_USE struct error *itrace_finish(struct itrace *itrace, char **complaint);

#endif
