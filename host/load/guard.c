#include "load/guard.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "util/error.h"
#include "util/os/files.h"
#include "util/temporary.h"

enum { SIGNAL_STACK_SIZE = 128 << 10 };

_Thread_local struct guard guard;

static const struct {
    int number;
    const char *name;
} crashes[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"}, {SIGABRT, "SIGABRT"},
    {SIGFPE, "SIGFPE"},   {SIGILL, "SIGILL"}, {SIGTRAP, "SIGTRAP"},
};

/* stdio is not safe in a signal handler. */
static void say(const char *text)
{
    write_all(STDERR_FILENO, text, strlen(text));
}

static void say_number(uint64_t number)
{
    char digits[24] = "";
    char *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    say(first);
}

static _Noreturn void report_and_exit(const char *deed, const char *detail)
{
    say(guard.plugin ? "perfhost: the plugin " : "perfhost: the host");
    say(guard.plugin ? guard.plugin : "");
    say(deed);
    say(detail);
    if (guard.plugin) {
        say(" in its callback ");
        say(guard.callback);
    }
    if (guard.offset) {
        say(", on the record at offset ");
        say_number(*guard.offset);
    }
    if (guard.recording) {
        say(guard.offset ? " of " : ", for ");
        say(guard.recording);
    }
    say(guard.plugin
            ? ".\n          No output file was replaced after that. To find the line, build the plugin with -g and "
              "run it under gdb.\n"
            : ".\n          Unless a file was cut short while it was being read, this is a bug: please report it.\n");
    temporary_remove_all();
    _exit(EXIT_FAILED);
}

static void on_crash(int number)
{
    for (size_t at = 0; at < LENGTH_OF(crashes); at++)
        if (crashes[at].number == number)
            report_and_exit(" crashed with ", crashes[at].name);
}

/* A child that a plugin forked may exit as it likes. */
static void on_exit_call(int status, void *process)
{
    if (guard.plugin && getpid() == (intptr_t)process) {
        fflush(stdout);
        report_and_exit(" called exit", "");
    }
}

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

static void handle(int number, void (*handler)(int), bool even_if_ignored)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN && !even_if_ignored)
        return;
    action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART};
    sigaction(number, &action, NULL);
}

void guard_install(void)
{
    static const int terminations[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    for (size_t at = 0; at < LENGTH_OF(crashes); at++)
        handle(crashes[at].number, on_crash, true);
    for (size_t at = 0; at < LENGTH_OF(terminations); at++)
        handle(terminations[at], on_termination, false);
    handle(SIGPIPE, on_failed_write, false);
    handle(SIGXFSZ, on_failed_write, false);
    on_exit(on_exit_call, (void *)(intptr_t)getpid());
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
