/* perf's command lines, --record-args, and the rules that compilers write. */
#include "fuzz.h"

#include "live/planner/record_arguments.h"
#include "load/build_cache.h"
#include "stand_in/as_perf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = must_allocate(size + 1, 1);
    if (size)
        memcpy(text, data, size);

    AUTO_WORDS word_list words = {0};
    AUTO_WORDS word_list results = {0};
    words_add(&words, "script");
    words_split(&words, text);
    translate_perf_command((const char *const *)words.items, false, &results);
    error_free(record_arguments_add_text(&results, text));
    read_prerequisites(text, &results);
    return 0;
}
