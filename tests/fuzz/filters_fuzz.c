/* The values of the filters' options. */
#include "filter/filter_lists.h"
#include "filter/time_ranges.h"
#include "fuzz.h"

static void try_times(const char *text, uint64_t first, uint64_t last)
{
    struct time_ranges ranges = {0};
    struct error *error = time_ranges_parse(&ranges, text);
    if (!error)
        time_ranges_anchor(&ranges, first, last);
    for (size_t i = 0; !error && i < ranges.list.count; i++)
        if (ranges.list.items[i].start <= ranges.list.items[i].end &&
            !time_ranges_contain(&ranges, ranges.list.items[i].end))
            abort();
    error_free(error);
    time_ranges_free(&ranges);
}

static void try_numbers(const char *text, bool allow_spans)
{
    struct number_set set = {0};
    struct error *error = number_set_parse(&set, "--cpu", text, allow_spans);
    if (!error && !number_set_contains(&set, (int32_t)strtol(text, NULL, 10)))
        abort();
    error_free(error);
    number_set_free(&set);
}

static void try_events(const char *text)
{
    struct strings patterns = {0};
    error_free(name_list_parse(&patterns, "--event", text, strlen(text) % 2 ? QUOTED_BY_SLASHES : QUOTED_BY_BRACKETS));
    for (size_t i = 0; i < patterns.by_id.count; i++) {
        const char *name = patterns.by_id.items[i];
        if (!event_name_matches(name, name))
            abort();
        event_name_matches("c*:P", name);
    }
    strings_free(&patterns);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = must_format("%.*s", (int)size, size ? (const char *)data : "");
    const uint64_t hash = hash_bytes(text, strlen(text), 0);
    try_times(text, hash >> size % 64, hash_pair(hash, 1));
    try_numbers(text, size % 2);
    /* The fuzzer must not open files of its own choice. */
    if (!strstr(text, "file://"))
        try_events(text);
    return 0;
}
