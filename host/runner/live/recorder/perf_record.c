#include "live/recorder/perf_record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#include "live/recorder/command_line.h"
#include "live/recorder/failure.h"
#include "live/recorder/interrupts.h"
#include "live/recorder/priority.h"
#include "system/messages.h"
#include "system/process.h"
#include "util/temporary.h"

enum { LONGEST_SHOWN_OPTIONS = 400 };

enum { HIGH_DESCRIPTOR = 900 };

/* The one with a copy to save, should this process end suddenly. A signal handler has to reach it. */
static _Atomic(const struct perf_record *) keeping;

/* When it writes to a pipe, perf gives the command its standard error as standard output. */
static word_list record_command(const struct perf_record *record, const char *settings, const char *const *command)
{
    word_list words = {0};
    words_add(&words, "%s", record->perf);
    words_add(&words, "record");
    words_split(&words, settings);
    for (size_t at = 0; at < record->options->count; at++)
        words_add(&words, "%s", record->options->items[at]);
    if (*command)
        words_add(&words, "--");
    for (; *command; command++)
        words_add(&words, "%s", *command);
    return words;
}

/* Starts perf with a socket for its --control, unless the user has a use for that. */
static bool start_perf(struct perf_record *record)
{
    int control[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) != 0)
        return false;
    /* The command inherits perf's end, which should not lie among the numbers that it will use. */
    const int moved = fcntl(control[1], F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (moved >= 0) {
        close(control[1]);
        control[1] = moved;
    }
    record->relay = (struct relay){&record->supervisor, control[0], record->copy, .tells_time = record->tells_time};
    clock_gettime(CLOCK_REALTIME, &record->relay.start);
    const bool pinged = !words_have(record->options, "--control");
    AUTO_FREE char *settings = must_copy("-q -o -");
    if (pinged)
        append_format(&settings, " --control fd:%d,%d", control[1], control[1]);
    AUTO_WORDS word_list words = record_command(record, settings, record->command);
    const struct launch launch = {&words, pinged ? control[1] : -1, record->without_input, record->duration,
                                  record->is_urgent};
    const bool started = supervisor_start(&record->supervisor, &launch);
    const int cause = errno;
    close(control[1]);
    if (started)
        record->relay.command_line = command_line_record(&words);
    else
        close(control[0]);
    errno = cause;
    return started;
}

static void save_copy(void)
{
    const struct perf_record *record = atomic_exchange(&keeping, NULL);
    if (!record)
        return;
    shutdown(record->supervisor.socket, SHUT_WR);
    if (!relay_abandon(&record->relay))
        return;
    write_message("perfhost: what was recorded is in the file that --keep names.\n");
}

static struct program_end finish_perf(struct perf_record *record)
{
    interrupts_forward(-1);
    const struct program_end end = supervisor_finish(&record->supervisor);
    close(record->relay.control);
    free((void *)record->relay.command_line.data);
    if (record->has_raised_priority)
        restore_priority();
    return end;
}

struct error *perf_record_start(struct perf_record *record)
{
    if (!start_perf(record))
        return error_failed("cannot start perf: %s.", strerror(errno));
    /* The supervisor has been forked, so the command does not inherit this. */
    record->has_raised_priority = record->is_urgent && raise_priority(0);
    if (!relay_start(&record->relay)) {
        struct error *error = error_failed("cannot read from perf: %s.", strerror(errno));
        finish_perf(record);
        return error;
    }
    interrupts_forward(record->supervisor.socket);
    keeping = record->copy ? record : NULL;
    temporary_before_sudden_end(save_copy);
    return NULL;
}

struct program_end perf_record_finish(struct perf_record *record, bool wants_copy)
{
    /* The copy needs a proper end, even when the plugins want no more. */
    if (record->copy && supervisor_has_output_open(&record->supervisor))
        supervisor_ask(record->supervisor.socket, REQUEST_STOP);
    relay_finish(&record->relay);
    keeping = NULL;
    if (record->copy && wants_copy)
        output_finish(record->copy);
    return finish_perf(record);
}

/* perf shares standard error with the command, so its words could not be read. It says them again for a command
 * that does nothing. */
struct error *perf_record_diagnose(const struct perf_record *record, int status)
{
    AUTO_WORDS word_list probe = record_command(record, "-o -", (const char *const[]){"true", NULL});
    AUTO_FREE char *said = NULL;
    const bool failed = run_program(&probe, &said) != 0;
    const char *explanation = failed ? explain_record_failure(said) : NULL;
    AUTO_FREE char *options = words_joined(record->options);
    const char *gap = *options ? " " : "";
    /* A hundred tracepoints would bury the cause. */
    if (strlen(options) > LONGEST_SHOWN_OPTIONS)
        strcpy(options + LONGEST_SHOWN_OPTIONS - strlen("..."), "...");
    if (explanation)
        return error_failed("perf record%s%s failed: %s", gap, options, explanation);
    AUTO_FREE char *ending = describe_ending(status);
    size_t length = failed ? strlen(said) : 0;
    while (length && said[length - 1] == '\n')
        length--;
    return error_failed("perf record%s%s gave no recording, and ended with %s.\n%.*s", gap, options, ending,
                        length ? (int)length : INT32_MAX, length ? said : "Run it by hand to see why.");
}
