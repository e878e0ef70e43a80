/* A command line, with a word on each line, and the filters that it asks for. */
#include "../unit/hosted.h"
#include "cli/arguments.h"
#include "filter/filter.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = must_format("%.*s", (int)size, size ? (const char *)data : "");
    /* No word may name a file to load, compile or read. */
    if (strstr(text, ".c") || strstr(text, ".rs") || strstr(text, "file:") || strstr(text, "dlfilter"))
        return 0;
    string_list words = {0};
    bool names_a_path = false;
    for (char *rest = text, *word; (word = strsep(&rest, "\n"));) {
        names_a_path |= strchr(word, '/') && !starts_with(word, "--time=") && !starts_with(word, "--event=");
        *ARRAY_PUSH(&words) = word;
    }
    *ARRAY_PUSH(&words) = NULL;
    struct settings settings = {0};
    enum wish wish;
    if (!names_a_path)
        error_free(parse_arguments(words.items, &settings, &wish));

    struct hosted *hosted = hosted_new((ph_script){0}, "");
    hosted->settings.reading.filters = settings.reading.filters;
    hosted->settings.reading.wanted_names = settings.reading.wanted_names;
    struct error *error = filter_new(hosted->run->session, (struct filter_extras){0});
    error_free(error || !hosted->run->session->filter ? error : filter_begin(hosted->run->session->filter));
    hosted_free(hosted);
    settings_free(&settings);
    free(words.items);
    return 0;
}
