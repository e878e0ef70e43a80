/* Testing a plugin through the real host, on a recording that the test builds. For a C program, not for a plugin.
 *
 *   ph_test_recording recording = {0};
 *   PH_TEST_SAMPLE(&recording, .stack = "main;parse");
 *   PH_TEST_EXPECT(PH_TEST_RUN(&recording, "./mine.so", "--top", "1"), "1 parse\n");
 *
 * The host is the program that the variable PERFHOST names, or else `perfhost`. Whatever goes wrong ends the test with
 * a message and the exit code 1. */
#ifndef PERFHOST_TEST_H
#define PERFHOST_TEST_H

#include "test/files.h"
#include "test/recording.h"

typedef struct ph_test_outcome {
    /* perfhost's exit code. */
    int status;
    /* Its standard output and standard error. Both last until the recording is run again or freed. */
    const char *output;
    const char *errors;
} ph_test_outcome;

/* Runs a plugin on the recording, and gives a ph_test_outcome. First comes what --plugin takes, then any options. */
#define PH_TEST_RUN(recording, ...) ph_test_run_(recording, (const char *const[]){__VA_ARGS__, NULL})

/* Ends the test unless the run succeeded with exactly this output. */
#define PH_TEST_EXPECT(outcome, output) ph_test_expect_(outcome, output, __FILE__, __LINE__)

static inline ph_test_outcome ph_test_run_(ph_test_recording *recording, const char *const *words)
{
    const char *temporary = getenv("TMPDIR");
    FILE *output = ph_test_temporary_(), *errors = ph_test_temporary_();
    ph_test_bytes_ folder = {0}, data = {0}, command = {0};
    ph_test_word_(&folder, "%s/perfhost-test-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(folder.data))
        ph_test_fail_("cannot make temporary files: %s", strerror(errno));
    ph_test_word_(&data, "%s/perf.data", folder.data);
    const char *start[] = {ph_test_host_(), "-f", "-i", data.data, "--symfs", folder.data, "--plugin"};
    ph_test_put_(&command, start, sizeof start);
    do
        ph_test_put_(&command, words, sizeof *words);
    while (*words++);

    const int writing = ph_test_try_writing_(recording, folder.data);
    const int status =
        writing ? 0 : ph_test_call_((const char **)(void *)command.data, (FILE *[]){NULL, output, errors});
    ph_test_remove_(folder.data);
    free(folder.data);
    free(data.data);
    free(command.data);
    ph_test_check_writing_(writing);
    ph_test_check_start_(status);
    return (ph_test_outcome){status, ph_test_read_(output, &recording->output_),
                             ph_test_read_(errors, &recording->errors_)};
}

static inline void ph_test_expect_(ph_test_outcome outcome, const char *expected, const char *file, int line)
{
    if (outcome.status != 0)
        ph_test_fail_("%s:%d: perfhost ended with the exit code %d:\n%s", file, line, outcome.status, outcome.errors);
    if (strcmp(outcome.output, expected) != 0)
        ph_test_fail_("%s:%d: the output differs.\n--- expected\n%s\n--- printed\n%s", file, line, expected,
                      outcome.output);
}

#endif
