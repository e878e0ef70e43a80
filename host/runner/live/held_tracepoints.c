#include "live/held_tracepoints.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "live/planner/events.h"
#include "util/os/perf_event.h"

/* The most leaves room under the usual limit of 1024 open files. */
enum { FEWEST_HELD = 8, MOST_HELD = 256 };

/* Not probes, which cannot be removed while they are open. */
static bool is_worth_holding(const struct event *event)
{
    return event->attr.type == PERF_TYPE_TRACEPOINT && event_is_system_call(event->view.name);
}

void tracepoints_hold(held_tracepoints *held, const struct recording *recording)
{
    size_t count = 0;
    for (size_t at = 0; at < recording->events.count; at++)
        count += is_worth_holding(recording->events.items[at]);
    if (count < FEWEST_HELD || held->count)
        return;
    for (size_t at = 0; at < recording->events.count && held->count < MOST_HELD; at++) {
        const struct event *event = recording->events.items[at];
        struct perf_event_attr attr = {PERF_TYPE_TRACEPOINT, sizeof attr, event->attr.config, .disabled = 1};
        const int descriptor = is_worth_holding(event) ? open_perf_event(&attr, 0, -1, -1) : -1;
        if (descriptor >= 0)
            *ARRAY_PUSH(held) = descriptor;
    }
}

/* False on a kernel before 5.9. */
static bool close_others(const held_tracepoints *held, int spared)
{
    int highest = spared;
    for (size_t at = 0; at < held->count; at++)
        highest = MAX(highest, held->items[at]);
    for (int descriptor = 0; descriptor < highest; descriptor++) {
        bool is_kept = descriptor == spared;
        for (size_t at = 0; at < held->count; at++)
            is_kept |= held->items[at] == descriptor;
        if (!is_kept)
            close(descriptor);
    }
    return syscall(SYS_close_range, highest + 1, ~0U, 0) == 0;
}

/* The grandchild has no other file of this process, and ends when the pipe does. */
static void start_closer(const held_tracepoints *held, int pipe)
{
    const pid_t child = fork();
    if (child == 0) {
        if (close_others(held, pipe) && fork() == 0)
            (void)!TEMP_FAILURE_RETRY(read(pipe, &(char){0}, 1));
        _exit(0);
    }
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

void tracepoints_release(held_tracepoints *held)
{
    int ends[2];
    const bool has_closer = held->count && pipe2(ends, O_CLOEXEC) == 0;
    if (has_closer)
        start_closer(held, ends[0]);
    for (size_t at = 0; at < held->count; at++)
        close(held->items[at]);
    if (has_closer) {
        close(ends[0]);
        close(ends[1]);
    }
    free(held->items);
    *held = (held_tracepoints){0};
}
