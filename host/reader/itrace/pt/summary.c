/* Summing up the errors of a trace in one line. */
#include "itrace/pt/summary.h"

#include <inttypes.h>

enum { MOST_NAMED_MODULES = 4 };

static void append_missing(char **text, const struct code *code)
{
    bool lacks_kernel = false;
    bool lacks_file = false;
    for (size_t at = 0; at < code->missing.count; at++) {
        const struct module *module = code->missing.items[at];
        *(module->view.flags & PH_MODULE_KERNEL ? &lacks_kernel : &lacks_file) = true;
        if (at < MOST_NAMED_MODULES)
            append_format(text, "%s%s", at ? ", " : "; no code was found for ", module->view.path);
    }
    if (code->missing.count > MOST_NAMED_MODULES)
        append_format(text, " and %zu more", code->missing.count - MOST_NAMED_MODULES);
    if (lacks_file)
        append_format(text, "; --symfs names a folder with the recorded files");
    if (lacks_kernel)
        append_format(text, "; for the kernel, record with --kcore or pass --vmlinux");
}

char *summarize_faults(const struct tracks *tracks)
{
    static const char *const CAUSES[FAULT_LIMIT] = {
        [FAULT_BAD_PACKET] = "bad packet",
        [FAULT_NO_CODE] = "missing code",
        [FAULT_MISMATCH] = "code that does not match",
        [FAULT_OVERFLOW] = "overflow",
        [FAULT_LOST] = "lost data",
        [FAULT_ENDLESS_LOOP] = "endless loop",
    };
    char *text = NULL;
    for (size_t fault = 0; fault < FAULT_LIMIT; fault++)
        if (tracks->synthesis.faults[fault])
            append_format(&text, "%s%s (%" PRIu64 ")",
                          text ? ", " : "parts of the Intel PT trace were skipped: ", CAUSES[fault],
                          tracks->synthesis.faults[fault]);
    if (text)
        append_missing(&text, &tracks->code);
    return text;
}
