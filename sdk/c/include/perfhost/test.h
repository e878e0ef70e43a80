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

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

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

static inline const char *ph_test_read_(FILE *file, ph_test_bytes_ *text)
{
    char piece[4096];
    text->size = 0;
    rewind(file);
    for (size_t count; (count = fread(piece, 1, sizeof piece, file));)
        ph_test_put_(text, piece, count);
    ph_test_put_(text, "", 1);
    fclose(file);
    return text->data;
}

/* An errno value, or 0. */
static inline int ph_test_call_(char **command, FILE *output, FILE *errors, int *status)
{
    extern char **environ;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO);
    pid_t child;
    const int cause = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause ? cause : waitpid(child, status, 0) == child ? 0 : errno;
}

static inline ph_test_outcome ph_test_run_(ph_test_recording *recording, const char *const *words)
{
    char folder[PH_TEST_PATH_SIZE_], data[PH_TEST_PATH_SIZE_], program[PH_TEST_PATH_SIZE_];
    const char *temporary = getenv("TMPDIR"), *host = getenv("PERFHOST");
    FILE *output = tmpfile(), *errors = tmpfile();
    if (!output || !errors ||
        !mkdtemp(ph_test_path_(folder, temporary && *temporary ? temporary : "/tmp", "perfhost-test-XXXXXX")))
        ph_test_fail_("cannot make temporary files: %s", strerror(errno));
    ph_test_write(recording, folder);

    ph_test_path_(data, folder, "perf.data");
    const char *start[] = {host && *host ? host : "perfhost", "-f", "-i", data, "--symfs", folder, "--plugin"};
    ph_test_bytes_ command = {0};
    ph_test_put_(&command, start, sizeof start);
    do
        ph_test_put_(&command, words, sizeof *words);
    while (*words++);
    int status = 0;
    const int cause = ph_test_call_((char **)(void *)command.data, output, errors, &status);
    free(command.data);
    remove(data);
    remove(ph_test_path_(program, folder, PH_TEST_PROGRAM_));
    remove(folder);
    if (cause)
        ph_test_fail_("cannot run %s: %s. Put perfhost on PATH, or name it in PERFHOST.", start[0], strerror(cause));
    return (ph_test_outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                             ph_test_read_(output, &recording->output_), ph_test_read_(errors, &recording->errors_)};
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
