/* A function's or a module's name, as it is matched with those of a base. */
#include "fuzz.h"
#include "toolkit/profile/stems.h"
#include "util/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const steps[])(char *) = {drop_decorations, drop_bare_suffixes, drop_counters, drop_folder,
                                            drop_from_module};
    for (size_t at = 0; at < LENGTH_OF(steps); at++) {
        AUTO_FREE char *name = must_format("%.*s", (int)size, size ? (const char *)data : "");
        shorten_functions(name, steps[at]);
    }
    return 0;
}
