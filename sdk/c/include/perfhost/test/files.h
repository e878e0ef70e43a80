/* Having perfhost write a test's recording, and the files that it names. */
#ifndef PERFHOST_TEST_FILES_H
#define PERFHOST_TEST_FILES_H

#include <dirent.h>
#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recording.h"

static inline FILE *ph_test_temporary_(void)
{
    FILE *file = tmpfile();
    if (!file)
        ph_test_fail_("cannot make temporary files: %s", strerror(errno));
    return file;
}

/* Closes the file. */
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

static inline const char *ph_test_host_(void)
{
    const char *host = getenv("PERFHOST");
    return host && *host ? host : "perfhost";
}

/* `streams` are its input, output and errors; NULL for the test's own. Returns its exit code, or minus an errno value.
 */
static inline int ph_test_call_(const char *const *command, FILE *const streams[3])
{
    extern char **environ;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < 3; stream++)
        if (streams[stream])
            posix_spawn_file_actions_adddup2(&actions, fileno(streams[stream]), stream);
    pid_t child;
    const int cause = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)(const void *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status;
    if (cause || waitpid(child, &status, 0) != child)
        return cause ? -cause : -errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* As ph_test_call_. The host prints what is wrong with the recording. */
static inline int ph_test_try_writing_(const ph_test_recording *recording, const char *folder)
{
    FILE *input = ph_test_temporary_();
    const ph_test_bytes_ words = ph_test_describe_(recording);
    if (fwrite(words.data, 1, words.size, input) != words.size || fseek(input, 0, SEEK_SET) != 0)
        ph_test_fail_("cannot write a temporary file: %s", strerror(errno));
    free(words.data);
    const char *const command[] = {ph_test_host_(), "--write-test-recording", folder, NULL};
    const int status = ph_test_call_(command, (FILE *[]){input, NULL, NULL});
    fclose(input);
    return status;
}

static inline void ph_test_check_start_(int status)
{
    if (status < 0)
        ph_test_fail_("cannot run %s: %s. Put perfhost on PATH, or name it in PERFHOST.", ph_test_host_(),
                      strerror(-status));
}

static inline void ph_test_check_writing_(int status)
{
    const int usage_error = 2;
    ph_test_check_start_(status);
    if (status)
        ph_test_fail_("%s did not write the test's recording.%s", ph_test_host_(),
                      status == usage_error ? " That takes perfhost 1.2 or later." : "");
}

static inline void ph_test_remove_(const char *path)
{
    DIR *folder = remove(path) == 0 ? NULL : opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        ph_test_bytes_ inner = {0};
        ph_test_word_(&inner, "%s/%s", path, entry->d_name);
        ph_test_remove_(inner.data);
        free(inner.data);
    }
    if (folder) {
        closedir(folder);
        remove(path);
    }
}

/* Has perfhost write perf.data and the files that it names into a folder, for commands of your own:
 * -i FOLDER/perf.data --symfs FOLDER. */
static inline void ph_test_write(ph_test_recording *recording, const char *folder)
{
    ph_test_check_writing_(ph_test_try_writing_(recording, folder));
}

#endif
