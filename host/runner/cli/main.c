/* The program: a sub-command, or a run of plugins. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/execute.h"
#include "cli/help.h"
#include "load/guard.h"
#include "stand_in/as_perf.h"
#include "system/messages.h"
#include "system/terminal.h"
#include "util/os/files.h"
#include "util/os/files_read.h"

static const struct {
    const char *name;
    struct error *(*carry_out)(const char *const *words);
} commands[] = {{"new", command_new},
                {"check", command_check},
                {"list", command_list},
                {"--write-test-recording", command_write_test_recording}};

/* For what was printed through stdio. */
static enum exit_code finish_printing(struct error *error)
{
    if (!error && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        error = error_failed("cannot write standard output: %s.", strerror(errno));
    return error_report(error);
}

/* A plugin that reads no recording starts its command itself, and that must find the terminal as it is. */
static struct error *guard_terminals(const struct settings *settings)
{
    if ((settings->plugins.count && settings->plugins.items[0].plugin->script.run) ||
        (terminal_guard(STDOUT_FILENO) && terminal_guard(STDERR_FILENO)))
        return NULL;
    return error_failed("cannot write to the terminal: %s.\nRedirect the output and the messages.", strerror(errno));
}

static enum exit_code run_plugins(const char *const *words)
{
    struct settings settings;
    enum wish wish;
    struct error *error = parse_arguments(words, &settings, &wish);
    if (!error && wish == WISH_VERSION)
        printf("perfhost %s (ABI %d.%d)\n", PERFHOST_VERSION, PH_ABI_MAJOR, PH_ABI_MINOR);
    else if (!error && wish == WISH_HELP && settings.plugins.count)
        print_plugin_help(settings.plugins.items[settings.plugins.count - 1].plugin);
    else if (!error && wish == WISH_HELP)
        print_host_help();
    if (!error && wish == WISH_RUN)
        error = guard_terminals(&settings);
    const enum exit_code outcome = error || wish != WISH_RUN ? finish_printing(error) : execute(&settings);
    settings_free(&settings);
    fflush(stdout);
    terminal_flush_all();
    return outcome;
}

static enum exit_code obey(const char *const *words)
{
    static const char *const help[] = {"--help", NULL};
    for (size_t at = 0; *words && at < LENGTH_OF(commands); at++)
        if (strcmp(*words, commands[at].name) == 0)
            return finish_printing(commands[at].carry_out(words + 1));
    return run_plugins(*words && strcmp(*words, "help") == 0 && !words[1] ? help : words);
}

/* A file that took the number of a closed standard stream would get what is meant for that. */
static void occupy_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int count, char **arguments)
{
    if (count < 1)
        return EXIT_USAGE;
    const bool is_perf = strcmp(base_name(arguments[0]), "perf") == 0;
    const char *const *words = is_perf ? answer_as_perf(arguments) : (const char *const *)arguments + 1;
    occupy_standard_streams();
    error_set_fatal(exit_at_once);
    tune_allocator();
    files_read_keep();
    guard_install();
    void *signal_stack = guard_start_thread();
    const enum exit_code outcome = obey(words);
    guard_end_thread(signal_stack);
    return (int)outcome;
}
