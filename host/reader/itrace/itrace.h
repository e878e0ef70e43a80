/* Decoding a processor trace into samples, in step with the recording's other records. */
#ifndef PERFHOST_ITRACE_ITRACE_H
#define PERFHOST_ITRACE_ITRACE_H

#include "machine/machine.h"
#include "symbols/symbolizer.h"

struct itrace;

/* Refuses a value of --itrace that cannot be used. */
MUST_USE struct error *itrace_check_options(const char *options);

/* For an AUXTRACE_INFO record, before the first record; `options` is NULL when --itrace was not given.
 * It adds the events that it will synthesize to the recording. A trace that it cannot decode goes into the
 * account, and it sets `*itrace` to NULL. */
MUST_USE struct error *itrace_open(const record_header *info, const char *options, struct recording *recording,
                                   struct machine *machine, struct symbolizer *symbolizer, struct itrace **itrace);
void itrace_free(struct itrace *itrace);

/* A piece of trace, in file order. Its data lasts only for the call, unless it lies in `recording->file`. */
MUST_USE struct error *itrace_add_data(struct itrace *itrace, const ph_aux_record *piece);

/* Each of the kernel's records in delivery order, before the machine sees it. `origin` is the sample, or the record's
 * origin. Both must last until itrace_next has given all that comes before the record. */
void itrace_before_record(struct itrace *itrace, const record_header *record, const ph_sample *origin);
/* After the last record: itrace_next then gives what is left. */
void itrace_finish(struct itrace *itrace);

/* The next sample, with its `thread` and `comm`; or the origin of a fault, to which it then sets `*fault`. Either lasts
 * until the next call. NULL when there is no more for now. */
const ph_sample *itrace_next(struct itrace *itrace, const ph_decode_error **fault);
/* After that NULL: why the decoding cannot go on, or NULL. */
MUST_USE struct error *itrace_take_error(struct itrace *itrace);
/* Adds a gap for what could not be decoded so far, if there is any. */
void itrace_find_gaps(const struct itrace *itrace, struct gaps *gaps);

#endif
