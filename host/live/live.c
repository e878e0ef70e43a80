#include "live/live.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "live/failure.h"
#include "live/probes.h"
#include "live/real_perf.h"
#include "live/recorded_events.h"
#include "live/relay.h"
#include "live/supervisor.h"
#include "util/os/process.h"

static const int interrupts[] = {SIGINT, SIGTERM};

struct live {
    char *perf;
    struct record_options options;
    const char *const *command;
    struct supervisor supervisor;
    struct relay relay;
    struct probes probes;
};

/* Process-wide, because the signal handler has to reach it. */
static struct {
    atomic_int socket;
    atomic_llong first_second;
    struct sigaction previous[LENGTH_OF(interrupts)];
} interruption;

static void restore_handlers(void)
{
    for (size_t at = 0; at < LENGTH_OF(interrupts); at++)
        sigaction(interrupts[at], &interruption.previous[at], NULL);
}

/* A repeat is the way out of a run that is stuck. A prompt one is not: `timeout` sends each signal twice. */
static void on_interrupt(int signal)
{
    const int saved = errno;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long first = -1;
    if (atomic_compare_exchange_strong(&interruption.first_second, &first, now.tv_sec)) {
        supervisor_interrupt(interruption.socket);
    } else if (now.tv_sec - first > GRACE_SECONDS + 1) {
        restore_handlers();
        raise(signal);
    }
    errno = saved;
}

static void catch_interrupts(int socket)
{
    const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    interruption.socket = socket;
    interruption.first_second = -1;
    for (size_t at = 0; at < LENGTH_OF(interrupts); at++)
        sigaction(interrupts[at], &action, &interruption.previous[at]);
}

/* When it writes to a pipe, perf gives the command its standard error as standard output. */
static word_list record_command(const struct live *live, const char *settings, const char *const *command)
{
    word_list words = {0};
    words_add(&words, "%s", live->perf);
    words_add(&words, "record");
    words_split(&words, settings);
    for (size_t at = 0; at < live->options.words.count; at++)
        words_add(&words, "%s", live->options.words.items[at]);
    words_add(&words, "--");
    for (; *command; command++)
        words_add(&words, "%s", *command);
    return words;
}

static struct error *prepare(struct live *live, const struct run *run)
{
    const struct settings *settings = run->session->settings;
    TRY(record_options_choose(&live->options, settings, run->instances.items, run->instances.count));
    TRY(find_real_perf("to record a command", &live->perf));
    AUTO_WORDS word_list programs = {0};
    find_programs(live->command[0], &programs);
    if (!programs.count)
        return error_failed("cannot run %s: %s.", live->command[0],
                            strchr(live->command[0], '/') ? "it is not an executable file" : "it is not on PATH");
    if (settings->keep && strcmp(settings->keep, "-") == 0)
        return error_usage("--keep takes the name of a file, such as perf.data.");
    return settings->keep ? output_to_path(settings->keep, NULL, &live->relay.copy) : NULL;
}

/* Starts perf with a socket for its --control, unless the user has a use for that. */
static bool start_perf(struct live *live)
{
    int control[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) != 0)
        return false;
    live->relay.control = control[0];
    const bool pinged = !words_have(&live->options.words, "--control");
    AUTO_FREE char *settings = must_copy("-q -o -");
    if (pinged)
        append_format(&settings, " --control fd:%d,%d", control[1], control[1]);
    AUTO_WORDS word_list words = record_command(live, settings, live->command);
    const bool started = supervisor_start(&live->supervisor, &words, pinged ? control[1] : -1);
    const int cause = errno;
    close(control[1]);
    errno = cause;
    return started;
}

/* perf shares standard error with the command, so its words could not be read. It says them again for a command
 * that does nothing. */
static struct error *diagnose(const struct live *live, const char *ending)
{
    AUTO_WORDS word_list probe = record_command(live, "-o -", (const char *const[]){"true", NULL});
    AUTO_FREE char *said = NULL;
    const bool failed = run_program(&probe, &said) != 0;
    const char *explanation = failed ? explain_record_failure(said) : NULL;
    AUTO_FREE char *options = words_joined(&live->options.words);
    const char *gap = *options ? " " : "";
    if (explanation)
        return error_failed("perf record%s%s failed: %s", gap, options, explanation);
    size_t length = failed ? strlen(said) : 0;
    while (length && said[length - 1] == '\n')
        length--;
    return error_failed("perf record%s%s gave no recording, and ended with %s.\n%.*s", gap, options, ending,
                        length ? (int)length : INT32_MAX, length ? said : "Run it by hand to see why.");
}

static struct error *judge(const struct live *live, struct program_end end, bool recorded)
{
    if (end.start_error)
        return error_failed("cannot run %s: %s.", live->perf, strerror(end.start_error));
    if (end.stopped)
        return recorded || interruption.first_second < 0 ? NULL
                                                         : error_failed("interrupted before the recording began.");
    AUTO_FREE char *ending = describe_ending(end.status);
    if (!recorded && end.status != 0)
        return diagnose(live, ending);
    /* perf ends the way its command did. */
    if (end.status != 0)
        note("%s ended with %s.", live->command[0], ending);
    return NULL;
}

static struct error *on_opened(void *context, struct session *session)
{
    return check_recorded_events(session->recording, &((struct live *)context)->options);
}

/* perf follows the children of what it attaches to, and the filters would drop those. */
static void stop_filtering_tasks(struct session *session)
{
    struct settings *settings = arena_copy(&session->recording->arena, session->settings, sizeof *settings);
    settings->filters.pids = settings->filters.tids = NULL;
    session->settings = settings;
}

static struct error *read_from_perf(struct live *live, struct run *run)
{
    live->relay.from_perf = live->supervisor.output;
    if (!relay_start(&live->relay))
        return error_failed("cannot read from perf: %s.", strerror(errno));
    if (live->options.attaches)
        stop_filtering_tasks(run->session);
    run_read(run, (struct read_options){live->relay.to_reader[0], .alone = true, .opened = on_opened, .context = live});
    /* The copy needs a proper end, even when the plugins want no more. */
    if (live->relay.copy && !run->read_to_end)
        supervisor_interrupt(live->supervisor.socket);
    relay_finish(&live->relay);
    return NULL;
}

static struct error *record(struct live *live, struct run *run)
{
    TRY(prepare(live, run));
    if (!start_perf(live))
        return error_failed("cannot start perf: %s.", strerror(errno));
    catch_interrupts(live->supervisor.socket);
    struct error *error = read_from_perf(live, run);
    const struct program_end end = supervisor_finish(&live->supervisor);
    restore_handlers();
    return error ?: judge(live, end, run->reader);
}

/* The plugins' results are good whatever becomes of the copy. */
static enum exit_code finish_copy(struct output *copy, const struct run *run)
{
    if (!copy || !run->reader || !run_has_results(run))
        return EXIT_DONE;
    output_finish(copy);
    return error_report(output_take_error(copy));
}

void live_read(struct run *run, struct binary_cache *binary_cache)
{
    struct live live = {.command = run->session->settings->command, .relay.control = -1};
    /* Why perf failed is worth more than what the reader made of its output. */
    struct error *error =
        probes_place(&live.probes, binary_cache, run->instances.items, run->instances.count) ?: record(&live, run);
    probes_remove(&live.probes);
    if (error) {
        error_free(run->error);
        run->error = error;
    }
    struct instance *first = run->instances.items[0];
    first->outcome = worse_exit_code(first->outcome, finish_copy(live.relay.copy, run));
    output_free(live.relay.copy);
    if (live.relay.control >= 0)
        close(live.relay.control);
    record_options_free(&live.options);
    free(live.perf);
}
