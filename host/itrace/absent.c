/* The interface in a build without libipt, where no trace is ever opened. */
#include "itrace/itrace.h"
#include "itrace/kinds.h"

struct error *itrace_open(const record_header *info, const char *options, struct recording *recording,
                          struct machine *machine, struct symbolizer *symbolizer, struct itrace_sink sink,
                          struct itrace **itrace)
{
    *itrace = NULL;
    if (accept_trace_kind(info, recording))
        note("%s has an Intel PT trace, but this perfhost was built without libipt: only its ordinary samples are "
             "read.\nInstall libipt (Debian: libipt-dev) and build perfhost again, or pass --no-itrace.",
             recording->label);
    return NULL;
}

void itrace_free(struct itrace *itrace)
{
}

struct error *itrace_add_data(struct itrace *itrace, const ph_aux_record *piece)
{
    return NULL;
}

struct error *itrace_before_record(struct itrace *itrace, const record_header *record, const ph_sample *origin)
{
    return NULL;
}

struct error *itrace_finish(struct itrace *itrace, char **complaint)
{
    *complaint = NULL;
    return NULL;
}
