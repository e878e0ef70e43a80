/* Telling Intel PT from the traces that reach plugins undecoded. */
#include "itrace/kinds.h"

bool accept_trace_kind(const record_header *info, const struct recording *recording)
{
    static const char *const NAMES[] = {
        [PH_AUX_INTEL_BTS] = "Intel BTS", [PH_AUX_CORESIGHT] = "CoreSight", [PH_AUX_ARM_SPE] = "ARM SPE"};
    struct cursor in = record_body(info, recording->swapped);
    const uint32_t kind = cursor_u32(&in);
    if (kind == PH_AUX_INTEL_PT)
        return true;
    AUTO_FREE char *name =
        kind < LENGTH_OF(NAMES) && NAMES[kind] ? must_copy(NAMES[kind]) : must_format("kind %u", kind);
    account_report(recording->account, &(struct gap){GAP_OTHER_TRACE, .subject = name});
    return false;
}
