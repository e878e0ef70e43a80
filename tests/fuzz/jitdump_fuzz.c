/* A jitdump that arrives in two pieces, and a lookup of each function that it places. */
#include "fuzz.h"
#include "symbols/jit/jit_details.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct bytes file = {data, size};
    struct jit_records records = {0};
    jit_records_read(&records, (struct bytes){data, size / 3});
    jit_records_read(&records, file);
    for (size_t at = 0; at < records.placements.count; at++) {
        const struct jit_function *placed = &records.functions.items[records.placements.items[at].function];
        struct jit_function *function = jit_records_function_at(&records, placed->offset);
        if (function != placed || function->offset + function->size > size || !jit_records_name_of(&records, function))
            abort();
        struct jit_line line;
        struct jit_unwind_data unwind;
        if (jit_line_at(&records, file, function, function->offset + function->size - 1, &line) &&
            strlen(line.file) > size)
            abort();
        if (jit_unwind_data_of(&records, file, function, &unwind) &&
            unwind.eh_frame.data + unwind.eh_frame.size > data + size)
            abort();
    }
    jit_records_free(&records);
    return 0;
}
