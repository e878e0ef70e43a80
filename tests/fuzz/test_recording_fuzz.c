/* The description of a test's recording, with a word on each line. */
#include "fuzz.h"
#include "scaffold/test_recording/perf_file.h"

static void put_files(const struct story *story)
{
    AUTO_BUFFER byte_buffer recording = {0};
    perf_file_put(&recording, story);
    for (size_t at = 0; at < story->libraries.count + 2; at++) {
        AUTO_BUFFER byte_buffer file = {0};
        image_put(&file, at == 0 ? &story->program : at == 1 ? &story->kernel : &story->libraries.items[at - 2]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *words = must_allocate(MAX(size, 1), 1);
    for (size_t at = 0; at < size; at++)
        words[at] = (char)(data[at] == '\n' ? 0 : data[at]);
    entry_list entries = {0};
    struct story story = {0};
    struct error *error = description_parse(words, size, &entries) ?: story_tell(&story, entries.items);
    if (!error)
        put_files(&story);
    error_free(error);
    story_free(&story);
    free(entries.items);
    return 0;
}
