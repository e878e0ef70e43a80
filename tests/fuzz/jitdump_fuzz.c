/* A jitdump that arrives in two pieces, and a lookup of each function that it places. */
#include "fuzz.h"
#include "symbols/jit/jit_records.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jit_records records = {0};
    jit_records_read(&records, (struct bytes){data, size / 3});
    jit_records_read(&records, (struct bytes){data, size});
    for (size_t at = 0; at < records.placements.count; at++) {
        const uint64_t offset = records.functions.items[records.placements.items[at].function].offset;
        struct symbol_match match;
        if (!jit_records_find(&records, offset, true, &match) || match.start + match.length > size)
            abort();
        if (!jit_records_find_late(&records, records.placements.items[at].address, false, &match))
            abort();
    }
    jit_records_overlap(&records);
    jit_records_free(&records);
    return 0;
}
