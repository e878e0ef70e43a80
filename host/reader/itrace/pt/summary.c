/* Summing up the errors of a trace in one line. */
#include "itrace/pt/summary.h"

#include <inttypes.h>

enum { MOST_NAMED_MODULES = 4 };

/* Returns the circumstances: which kinds of code are missing. */
static uint32_t append_missing(char **text, const struct code *code)
{
    uint32_t lacks = 0;
    for (size_t at = 0; at < code->missing.count; at++) {
        const struct module *module = code->missing.items[at];
        lacks |= module->view.flags & PH_MODULE_KERNEL ? LACKS_KERNEL : LACKS_FILE;
        if (at < MOST_NAMED_MODULES)
            append_format(text, "%s%s", at ? ", " : "; no code was found for ", module->view.path);
    }
    if (code->missing.count > MOST_NAMED_MODULES)
        append_format(text, " and %zu more", code->missing.count - MOST_NAMED_MODULES);
    return lacks;
}

void summarize_faults(const struct tracks *tracks, const char *label, struct gaps *gaps)
{
    static const char *const CAUSES[FAULT_LIMIT] = {
        [FAULT_BAD_PACKET] = "bad packet",
        [FAULT_NO_CODE] = "missing code",
        [FAULT_MISMATCH] = "code that does not match",
        [FAULT_OVERFLOW] = "overflow",
        [FAULT_LOST] = "lost data",
        [FAULT_ENDLESS_LOOP] = "endless loop",
    };
    AUTO_FREE char *text = NULL;
    uint64_t total = 0;
    for (size_t fault = 0; fault < FAULT_LIMIT; fault++) {
        const uint64_t count = tracks->synthesis.faults[fault];
        if (count)
            append_format(&text, "%s%s (%" PRIu64 ")", text ? ", " : "", CAUSES[fault], count);
        total += count;
    }
    if (!total)
        return;
    const uint32_t lacks = append_missing(&text, &tracks->code);
    gaps_add_of(gaps, label,
                (struct gap){GAP_TRACE_FAULTS, .detail = text, .amounts = {total}, .circumstances = lacks});
}
