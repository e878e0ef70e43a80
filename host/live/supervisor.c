#include "live/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/os/files.h"

enum { GRACE_MS = GRACE_SECONDS * 1000, TICK_MS = 20 };

/* The state of the supervising process. */
struct watch {
    /* 0 once it has ended. */
    pid_t program;
    struct program_end end;
    /* -1 once perfhost has stopped listening to the program. */
    int requests;
    int signals;
    int64_t stopped_at;
    /* Who has had a SIGTERM: many programs take a second one as an order to skip their clean-up. */
    ARRAY(pid_t) warned;
};

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static pid_t parent_of(pid_t pid)
{
    char path[64], line[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    const ssize_t length = read(descriptor, line, sizeof line - 1);
    close(descriptor);
    /* "PID (COMM) STATE PARENT", where COMM can hold anything. */
    const char *comm_end = length > 0 ? strrchr(line, ')') : NULL;
    return comm_end && strlen(comm_end) > strlen(") S ") ? (pid_t)strtol(comm_end + strlen(") S "), NULL, 10) : 0;
}

static bool warn_once(struct watch *watch, pid_t pid)
{
    for (size_t at = 0; at < watch->warned.count; at++)
        if (watch->warned.items[at] == pid)
            return false;
    *ARRAY_PUSH(&watch->warned) = pid;
    return true;
}

static void signal_children(struct watch *watch, pid_t parent, int signal)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && parent_of(pid) == parent && (signal == SIGKILL || warn_once(watch, pid)))
            kill(pid, signal);
    }
    closedir(processes);
}

/* Whether any child is left. */
static bool reap(struct watch *watch)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == watch->program) {
            watch->program = 0;
            watch->end.status = status;
        }
    }
    return pid == 0;
}

static void stop(struct watch *watch)
{
    if (watch->end.stopped)
        return;
    watch->end.stopped = true;
    watch->stopped_at = now_ms();
    if (watch->program)
        kill(watch->program, SIGINT);
}

static void await_news(struct watch *watch, int timeout_ms)
{
    struct pollfd sources[] = {{watch->requests, POLLIN, 0}, {watch->signals, POLLIN, 0}};
    poll(sources, LENGTH_OF(sources), timeout_ms);
    if (sources[0].revents) {
        char request;
        if (read(watch->requests, &request, 1) <= 0)
            watch->requests = -1;
        stop(watch);
    }
    for (struct signalfd_siginfo signal; read(watch->signals, &signal, sizeof signal) > 0;)
        if (signal.ssi_signo != SIGCHLD)
            stop(watch);
}

/* perf ends its command with SIGTERM, then waits for it. While perfhost reads, perf itself may take any time. */
static void await_program(struct watch *watch)
{
    while (reap(watch) && watch->program) {
        if (watch->end.stopped && now_ms() - watch->stopped_at > GRACE_MS) {
            signal_children(watch, watch->program, SIGKILL);
            if (watch->requests < 0)
                kill(watch->program, SIGKILL);
        }
        await_news(watch, watch->end.stopped ? 5 * TICK_MS : -1);
    }
    /* Ctrl-C reaches the whole group, and perf may have been quicker. */
    await_news(watch, 0);
}

/* As the subreaper, this process inherits each generation when the one above it ends. One that runs as another
 * user cannot be signalled, hence the limit. */
static void end_descendants(struct watch *watch)
{
    const int64_t start = now_ms();
    while (reap(watch) && now_ms() - start < 2 * GRACE_MS) {
        signal_children(watch, getpid(), now_ms() - start < GRACE_MS ? SIGTERM : SIGKILL);
        await_news(watch, TICK_MS);
    }
}

static int spawn_program(const word_list *command, int output, const sigset_t *mask, pid_t *program)
{
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGPIPE);
    sigaddset(&defaults, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    if (dup2(output, STDOUT_FILENO) < 0)
        return errno;
    return posix_spawn(program, command->items[0], NULL, &attributes, command->items, environ);
}

/* It starts with every signal blocked, and keeps them so. */
static _Noreturn void supervise(const word_list *command, int socket, int output, const sigset_t *mask)
{
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, SIGINT);
    sigaddset(&heard, SIGTERM);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* So that `pkill -9 perfhost` spares the one process that cleans up. */
    prctl(PR_SET_NAME, "supervisor");
    struct watch watch = {.requests = socket, .signals = signalfd(-1, &heard, SFD_CLOEXEC | SFD_NONBLOCK)};
    watch.end.start_error = watch.signals < 0 ? errno : spawn_program(command, output, mask, &watch.program);
    close(output);
    close(STDOUT_FILENO);
    if (!watch.end.start_error)
        await_program(&watch);
    /* What a command that ran to its end left in the background is meant to stay. */
    if (watch.end.stopped || WIFSIGNALED(watch.end.status))
        end_descendants(&watch);
    send(socket, &watch.end, sizeof watch.end, MSG_NOSIGNAL);
    _exit(0);
}

static void close_pair(const int pair[2])
{
    const int cause = errno;
    close(pair[0]);
    close(pair[1]);
    errno = cause;
}

bool supervisor_start(struct supervisor *supervisor, const word_list *command, int inherited)
{
    int sockets[2], output[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return false;
    if (pipe2(output, O_CLOEXEC) != 0) {
        close_pair(sockets);
        return false;
    }
    /* perf loses samples while it waits to write. */
    widen_pipe(output[0]);

    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    *supervisor = (struct supervisor){fork(), sockets[0], output[0]};
    const int ours[] = {sockets[0], output[0]}, theirs[] = {sockets[1], output[1]};
    if (supervisor->pid <= 0)
        close_pair(ours);
    if (supervisor->pid == 0 && inherited >= 0)
        fcntl(inherited, F_SETFD, 0);
    if (supervisor->pid == 0)
        supervise(command, sockets[1], output[1], &mask);
    close_pair(theirs);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return supervisor->pid > 0;
}

void supervisor_interrupt(int socket)
{
    send(socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

struct program_end supervisor_finish(struct supervisor *supervisor)
{
    struct pollfd output = {supervisor->output, POLLIN, 0};
    if (poll(&output, 1, 0) <= 0 || !(output.revents & POLLHUP))
        shutdown(supervisor->socket, SHUT_WR);
    close(supervisor->output);
    struct program_end end;
    if (TEMP_FAILURE_RETRY(recv(supervisor->socket, &end, sizeof end, MSG_WAITALL)) != sizeof end)
        end = (struct program_end){.status = SIGKILL};
    TEMP_FAILURE_RETRY(waitpid(supervisor->pid, NULL, 0));
    close(supervisor->socket);
    return end;
}
