#include "system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/os/files.h"

static void add_if_executable(word_list *paths, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
        words_add(paths, "%s", path);
}

void find_programs(const char *name, word_list *paths)
{
    if (strchr(name, '/')) {
        add_if_executable(paths, name);
        return;
    }
    const char *search = getenv("PATH");
    AUTO_FREE char *folders = must_copy(search ? search : "/usr/local/bin:/usr/bin:/bin");
    for (char *rest = folders; rest;) {
        const char *folder = strsep(&rest, ":");
        AUTO_FREE char *path = must_format("%s/%s", *folder ? folder : ".", name);
        add_if_executable(paths, path);
    }
}

static int run_with_output(const word_list *command, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    /* A parent that ignores SIGCHLD passes that on, and then no exit code can be had. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child;
    const int cause = posix_spawnp(&child, command->items[0], &actions, NULL, command->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause) {
        errno = cause;
        return -1;
    }
    int status;
    return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child ? status : -1;
}

int run_program(const word_list *command, char **said)
{
    if (!said)
        return run_with_output(command, STDERR_FILENO);
    const int output = memfd_create("output", MFD_CLOEXEC);
    const int status = output < 0 ? -1 : run_with_output(command, output);
    const int cause = errno;
    struct bytes text = {0};
    if (output >= 0) {
        map_descriptor(output, &text);
        close(output);
    }
    *said = must_format("%.*s", (int)MIN(text.size, INT32_MAX), text.data ? (const char *)text.data : "");
    unmap_file(&text);
    errno = cause;
    return status;
}

char *describe_ending(int status)
{
    if (!WIFSIGNALED(status))
        return must_format("exit code %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? must_format("SIG%s", name) : must_format("signal %d", WTERMSIG(status));
}
