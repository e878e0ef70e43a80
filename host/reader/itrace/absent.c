/* The interface in a build without libipt, where no trace is ever opened. */
#include "itrace/itrace.h"
#include "itrace/kinds.h"

struct error *itrace_open(const record_header *info, const char *options, struct recording *recording,
                          struct machine *machine, struct symbolizer *symbolizer, struct itrace **itrace)
{
    *itrace = NULL;
    if (accept_trace_kind(info, recording))
        account_report(recording->account, &(struct gap){GAP_NO_LIBIPT});
    return NULL;
}

void itrace_free(struct itrace *itrace)
{
}

struct error *itrace_add_data(struct itrace *itrace, const ph_aux_record *piece)
{
    return NULL;
}

void itrace_before_record(struct itrace *itrace, const record_header *record, const ph_sample *origin)
{
}

void itrace_finish(struct itrace *itrace)
{
}

const ph_sample *itrace_next(struct itrace *itrace, const ph_decode_error **fault)
{
    return NULL;
}

struct error *itrace_take_error(struct itrace *itrace)
{
    return NULL;
}

void itrace_find_gaps(const struct itrace *itrace, struct gaps *gaps)
{
}
