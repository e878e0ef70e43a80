#include "load/guard.h"

#include <limits.h>
#include <perfhost/abi/reader.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system/messages.h"
#include "util/os/mapping.h"
#include "util/temporary.h"

enum { SIGNAL_STACK_SIZE = 128 << 10 };

_Thread_local struct guard guard;

static pid_t host_process;

static const struct {
    int number;
    const char *name;
} crashes[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"}, {SIGABRT, "SIGABRT"},
    {SIGFPE, "SIGFPE"},   {SIGILL, "SIGILL"}, {SIGTRAP, "SIGTRAP"},
};

/* stdio is not safe in a signal handler. */
static const char *in_decimal(uint64_t number, char *end)
{
    *end = '\0';
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

static _Noreturn void report_and_exit(const char *deed, const char *detail, const struct watch *changed)
{
    char digits[24];
    char recording[PATH_MAX] = "";
    memccpy(recording, guard.recording ? guard.recording : "", '\0', sizeof recording - 1);
    make_printable(recording);
    const char *plugin = guard.plugin;
    exit_at_once((const char *[]){
        plugin ? "the plugin " : "the host",
        plugin ? plugin : "",
        deed,
        detail,
        plugin ? " in its callback " : "",
        plugin ? guard.callback : "",
        guard.offset ? ", on the record at offset " : "",
        guard.offset ? in_decimal(*guard.offset, digits + sizeof digits - 1) : "",
        !*recording    ? ""
        : guard.offset ? " of "
                       : ", for ",
        recording,
        ".\n          ",
        changed ? watch_path(changed) : "",
        changed ? " " : "",
        changed ? watch_deed(changed) : "",
        changed ? " while it was being read, which may be the cause. " CHANGED_FILE_CURE
        : plugin
            ? "No output file was replaced after that. To find the line, build the plugin with -g and run it under gdb."
            : "This is a bug: please report it.",
        NULL,
    });
}

static void on_crash(int number, siginfo_t *info, void *context)
{
    if (unchecked_allocation_failed())
        out_of_memory();
    for (size_t at = 0; at < LENGTH_OF(crashes); at++)
        if (crashes[at].number == number)
            report_and_exit(" crashed with ", crashes[at].name, find_changed_mapping());
}

/* A child that a plugin forked may exit as it likes. No thread of the host's calls exit, but for the main one. */
static void on_exit_call(int status, void *unused)
{
    if (getpid() != host_process || (!guard.plugin && gettid() == host_process))
        return;
    fflush(stdout);
    if (guard.plugin)
        report_and_exit(" called exit", "", NULL);
    exit_at_once((const char *[]){"a thread that a plugin started called exit, so there is no result.", NULL});
}

/* These stand in for the C library's, which run no handlers and would let a lost result pass as success. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((visibility("default"))) void _exit(int status)
{
    if (status == 0)
        on_exit_call(status, NULL);
    for (;;)
        syscall(SYS_exit_group, status);
}

__attribute__((visibility("default"))) void _Exit(int status)
{
    _exit(status);
}
// NOLINTEND(bugprone-reserved-identifier)

static void on_termination(int number)
{
    temporary_remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

/* Unlike SIG_IGN, a handler is not passed on to child processes. The write that caused the signal reports it. */
static void on_failed_write(int number)
{
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        return;
    action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART};
    sigaction(number, &action, NULL);
}

void guard_install(void)
{
    static const int terminations[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    for (size_t at = 0; at < LENGTH_OF(crashes); at++) {
        /* Looking at the mappings can itself fault on one that was cut. */
        const int flags = SA_SIGINFO | SA_ONSTACK | (crashes[at].number == SIGBUS ? SA_NODEFER : 0);
        sigaction(crashes[at].number, &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = flags}, NULL);
    }
    ph_catch_file_faults();
    for (size_t at = 0; at < LENGTH_OF(terminations); at++)
        handle(terminations[at], on_termination);
    handle(SIGPIPE, on_failed_write);
    handle(SIGXFSZ, on_failed_write);
    host_process = getpid();
    on_exit(on_exit_call, NULL);
}

void *guard_start_thread(void)
{
    stack_t stack;
    /* A sanitizer brings its own. */
    if (sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE))
        return NULL;
    stack = (stack_t){.ss_sp = must_resize(NULL, SIGNAL_STACK_SIZE, 1), .ss_size = SIGNAL_STACK_SIZE};
    sigaltstack(&stack, NULL);
    return stack.ss_sp;
}

void guard_end_thread(void *stack)
{
    if (stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(stack);
}
