#include "live/recorder/supervisor.h"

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
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "live/recorder/forked_process.h"
#include "live/recorder/priority.h"
#include "util/os/files.h"
#include "util/os/perf_clock.h"

enum { GRACE_MS = GRACE_SECONDS * 1000, TICK_MS = 20, BEGINNING = SIGUSR1 };

/* The state of the supervising process. */
struct watch {
    const struct launch *launch;
    /* 0 once it has ended. */
    pid_t program;
    struct program_end end;
    /* -1 once perfhost has stopped listening to the program. */
    int requests;
    int signals;
    int64_t stopped_at;
    /* Whether the command has had the hang-up, from its terminal or from here. */
    bool hang_up_arrived;
    /* Who has had a SIGTERM: many programs take a second one as an order to skip their clean-up. */
    ARRAY(pid_t) warned;
};

static int64_t now_ms(void)
{
    return (int64_t)(read_clock(CLOCK_MONOTONIC) / 1000000);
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

static bool is_descendant(pid_t pid)
{
    while (pid > 1 && pid != getpid())
        pid = parent_of(pid);
    return pid == getpid();
}

/* Does for a hang-up that came to perfhost alone what a terminal does, but spares perf. */
static void pass_on_hang_up(struct watch *watch)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && pid != watch->program && getpgid(pid) == getpgrp() && is_descendant(parent_of(pid)))
            watch->hang_up_arrived |= kill(pid, SIGHUP) == 0;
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

/* perf takes SIGINT as an order to end its command, which a command that outlives a hang-up has not earned. */
static void obey(struct watch *watch, enum supervisor_request request)
{
    if (watch->end.stopped && !(watch->end.hung_up && request == REQUEST_INTERRUPT))
        return;
    watch->end.stopped = true;
    watch->end.hung_up = request == REQUEST_HANG_UP;
    watch->stopped_at = now_ms();
    if (watch->program && !watch->end.hung_up)
        kill(watch->program, SIGINT);
}

static void see_beginning(const struct watch *watch)
{
    const uint64_t microseconds = (watch->launch->duration + 999) / 1000;
    const struct timeval left = {(time_t)(microseconds / 1000000), (suseconds_t)(microseconds % 1000000)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = left}, NULL);
    if (watch->launch->is_urgent && watch->program)
        raise_priority(watch->program);
}

static void take_signal(struct watch *watch, int signal)
{
    if (signal == BEGINNING) {
        see_beginning(watch);
    } else if (signal == SIGALRM && watch->program && !watch->end.stopped) {
        watch->end.timed_out = true;
        obey(watch, REQUEST_STOP);
    } else if (signal == SIGHUP) {
        watch->hang_up_arrived = true;
        obey(watch, REQUEST_HANG_UP);
    } else if (signal == SIGINT || signal == SIGTERM) {
        obey(watch, REQUEST_INTERRUPT);
    }
}

static void await_news(struct watch *watch, int timeout_ms)
{
    struct pollfd sources[] = {{watch->requests, POLLIN, 0}, {watch->signals, POLLIN, 0}};
    poll(sources, LENGTH_OF(sources), timeout_ms);
    for (struct signalfd_siginfo signal; read(watch->signals, &signal, sizeof signal) > 0;)
        take_signal(watch, (int)signal.ssi_signo);
    if (sources[0].revents) {
        char request = REQUEST_STOP;
        if (read(watch->requests, &request, 1) <= 0)
            watch->requests = -1;
        obey(watch, (enum supervisor_request)request);
    }
}

/* perf ends its command with SIGTERM, then waits for it. While perfhost reads, perf itself may take any time. */
static void await_program(struct watch *watch)
{
    while (reap(watch) && watch->program) {
        if (watch->end.hung_up && !watch->hang_up_arrived)
            pass_on_hang_up(watch);
        if (watch->end.stopped && now_ms() - watch->stopped_at > GRACE_MS) {
            if (!watch->end.hung_up)
                signal_children(watch, watch->program, SIGKILL);
            if (watch->requests < 0 || watch->end.hung_up)
                kill(watch->program, SIGKILL);
        }
        await_news(watch, watch->end.stopped ? 5 * TICK_MS : -1);
    }
    /* A terminal's signals reach the whole group, and perf may have been quicker. */
    await_news(watch, 0);
    watch->end.hung_up |=
        !watch->end.stopped && WIFSIGNALED(watch->end.status) && WTERMSIG(watch->end.status) == SIGHUP;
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

static int spawn_program(const struct launch *launch, const struct forked_process *self, pid_t *program)
{
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGPIPE);
    sigaddset(&defaults, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &self->mask);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    if (dup2(self->pipe, STDOUT_FILENO) < 0 ||
        (launch->without_input && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0))
        return errno;
    /* perf puts the folder that it was called by in front of PATH, where it would hide the user's own programs. */
    char **words = launch->command->items;
    const char *path = words[0];
    words[0] = (char *)base_name(path);
    return posix_spawn(program, path, NULL, &attributes, words, environ);
}

bool hang_ups_are_ignored(void)
{
    struct sigaction action;
    return sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* It starts with every signal blocked, and keeps them so. */
static _Noreturn void supervise(const struct launch *launch, const struct forked_process *self)
{
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, SIGINT);
    sigaddset(&heard, SIGTERM);
    sigaddset(&heard, SIGALRM);
    sigaddset(&heard, BEGINNING);
    if (!hang_ups_are_ignored())
        sigaddset(&heard, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* So that `pkill -9 perfhost` spares the one process that cleans up. */
    prctl(PR_SET_NAME, SUPERVISOR_NAME);
    struct watch watch = {launch, .requests = self->socket,
                          .signals = signalfd(-1, &heard, SFD_CLOEXEC | SFD_NONBLOCK)};
    watch.end.start_error = watch.signals < 0 ? errno : spawn_program(launch, self, &watch.program);
    close(self->pipe);
    close(STDOUT_FILENO);
    if (!watch.end.start_error)
        await_program(&watch);
    /* What a command that ran to its end left in the background is meant to stay, as is what outlives a hang-up. */
    if (!watch.end.hung_up && (watch.end.stopped || WIFSIGNALED(watch.end.status)))
        end_descendants(&watch);
    send(self->socket, &watch.end, sizeof watch.end, MSG_NOSIGNAL);
    _exit(0);
}

bool supervisor_start(struct supervisor *supervisor, const struct launch *launch)
{
    struct forked_process child;
    if (!fork_with_channels(&child))
        return false;
    if (child.pid == 0 && launch->inherited >= 0)
        fcntl(launch->inherited, F_SETFD, 0);
    if (child.pid == 0)
        supervise(launch, &child);
    *supervisor = (struct supervisor){child.pid, child.socket, child.pipe};
    return true;
}

void supervisor_tell_beginning(const struct supervisor *supervisor)
{
    /* While the output is open, the supervisor lives and its pid is nobody else's. */
    if (supervisor_has_output_open(supervisor))
        kill(supervisor->pid, BEGINNING);
}

void supervisor_ask(int socket, enum supervisor_request request)
{
    send(socket, &(char){(char)request}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool supervisor_has_output_open(const struct supervisor *supervisor)
{
    struct pollfd output = {supervisor->output, POLLIN, 0};
    return poll(&output, 1, 0) <= 0 || !(output.revents & POLLHUP);
}

struct program_end supervisor_finish(struct supervisor *supervisor)
{
    if (supervisor_has_output_open(supervisor))
        shutdown(supervisor->socket, SHUT_WR);
    close(supervisor->output);
    struct program_end end;
    if (TEMP_FAILURE_RETRY(recv(supervisor->socket, &end, sizeof end, MSG_WAITALL)) != sizeof end)
        end = (struct program_end){.status = SIGKILL};
    TEMP_FAILURE_RETRY(waitpid(supervisor->pid, NULL, 0));
    close(supervisor->socket);
    return end;
}
