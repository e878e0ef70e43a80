#include "live/live.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "live/real_perf.h"
#include "live/record_options.h"
#include "live/supervisor.h"
#include "util/os/process.h"

static const int interrupts[] = {SIGINT, SIGTERM};

struct live {
    char *perf;
    word_list options;
    const char *const *command;
    struct supervisor supervisor;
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
    for (size_t at = 0; at < live->options.count; at++)
        words_add(&words, "%s", live->options.items[at]);
    words_add(&words, "--");
    for (; *command; command++)
        words_add(&words, "%s", *command);
    return words;
}

static void live_free(struct live *live)
{
    free(live->perf);
    words_free(&live->options);
    free(live);
}

static struct error *launch(struct live *live, const char *user_options, struct instance *const *instances,
                            size_t count)
{
    TRY(add_record_options(&live->options, instances, count, user_options));
    TRY(find_real_perf("to record a command", &live->perf));
    AUTO_WORDS word_list programs = {0};
    find_programs(live->command[0], &programs);
    if (!programs.count)
        return error_failed("cannot run %s: %s.", live->command[0],
                            strchr(live->command[0], '/') ? "it is not an executable file" : "it is not on PATH");
    AUTO_WORDS word_list words = record_command(live, "-q -o -", live->command);
    if (!supervisor_start(&live->supervisor, &words))
        return error_failed("cannot start perf: %s.", strerror(errno));
    catch_interrupts(live->supervisor.socket);
    return NULL;
}

struct error *live_start(const struct settings *settings, struct instance *const *instances, size_t count,
                         struct live **live, int *descriptor)
{
    struct live *started = NEW(struct live);
    started->command = settings->command;
    struct error *error = launch(started, settings->record_arguments, instances, count);
    if (error) {
        live_free(started);
        return error;
    }
    *live = started;
    *descriptor = started->supervisor.output;
    return NULL;
}

/* perf shares standard error with the command, so its words could not be read. It says them again for a command
 * that does nothing. */
static struct error *diagnose(const struct live *live, const char *ending)
{
    AUTO_WORDS word_list probe = record_command(live, "-o -", (const char *const[]){"true", NULL});
    AUTO_FREE char *said = NULL;
    const bool failed = run_program(&probe, &said) != 0;
    const char *explanation = failed ? explain_record_failure(said) : NULL;
    AUTO_FREE char *options = words_joined(&live->options);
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

struct error *live_finish(struct live *live, bool recorded)
{
    const struct program_end end = supervisor_finish(&live->supervisor);
    restore_handlers();
    struct error *error = judge(live, end, recorded);
    live_free(live);
    return error;
}

void live_read(struct run *run)
{
    struct live *live;
    int descriptor;
    run->error = live_start(run->session->settings, run->instances.items, run->instances.count, &live, &descriptor);
    if (run->error)
        return;
    run_read(run, (struct read_options){.descriptor = descriptor, .alone = true});
    struct error *error = live_finish(live, run->reader);
    if (error) {
        error_free(run->error);
        run->error = error;
    }
}
