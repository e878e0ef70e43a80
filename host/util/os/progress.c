#include "util/os/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* In milliseconds. */
enum { FIRST_DELAY = 500, INTERVAL = 200 };

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
}

struct progress progress_start(bool wanted)
{
    return (struct progress){.enabled = wanted && isatty(STDERR_FILENO), .next_time = now() + FIRST_DELAY};
}

void progress_show(struct progress *progress, uint64_t done, uint64_t total, const char *unit)
{
    if (!progress->enabled || now() < progress->next_time)
        return;
    progress->next_time = now() + INTERVAL;
    progress->shown = true;
    if (total)
        fprintf(stderr, "\rperfhost: %" PRIu64 " of %" PRIu64 " %s\033[K", done < total ? done : total, total, unit);
    else
        fprintf(stderr, "\rperfhost: %" PRIu64 " %s\033[K", done, unit);
}

void progress_end(struct progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    *progress = (struct progress){0};
}
