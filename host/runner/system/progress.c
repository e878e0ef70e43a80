#include "system/progress.h"

#include <inttypes.h>
#include <time.h>

#include "system/messages.h"
#include "util/memory.h"
#include "util/os/perf_clock.h"

/* In milliseconds. */
enum { FIRST_DELAY = 500, INTERVAL = 200 };

static uint64_t now(void)
{
    return read_clock(CLOCK_MONOTONIC_COARSE) / 1000000;
}

struct progress progress_start(bool wanted)
{
    return (struct progress){.enabled = wanted && messages_go_to_terminal(), .next_time = now() + FIRST_DELAY};
}

void progress_show(struct progress *progress, uint64_t done, uint64_t total, const char *unit)
{
    if (!progress->enabled || now() < progress->next_time)
        return;
    progress->next_time = now() + INTERVAL;
    progress->shown = true;
    AUTO_FREE char *line = must_format("\rperfhost: %" PRIu64, total ? MIN(done, total) : done);
    if (total)
        append_format(&line, " of %" PRIu64, total);
    append_format(&line, " %s\033[K", unit);
    write_message(line);
}

void progress_end(struct progress *progress)
{
    if (progress->shown)
        clear_progress_line();
    *progress = (struct progress){0};
}
