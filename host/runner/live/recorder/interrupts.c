#include "live/recorder/interrupts.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "live/recorder/supervisor.h"

static const int insistent[] = {SIGINT, SIGTERM};

/* Process-wide, because the signal handlers have to reach it. */
static struct {
    atomic_int socket;
    /* The latest signal, or 0. */
    atomic_int signal;
    atomic_llong first_second;
    struct sigaction previous[LENGTH_OF(insistent)];
} interruption = {.socket = -1, .first_second = -1};

static void forward(int signal)
{
    const int saved = errno;
    interruption.signal = signal;
    supervisor_ask(interruption.socket, signal == SIGHUP ? REQUEST_HANG_UP : REQUEST_INTERRUPT);
    errno = saved;
}

/* A repeat is the way out of a run that is stuck. A prompt one is not: `timeout` sends each signal twice. */
static void on_interrupt(int signal)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long first = -1;
    if (atomic_compare_exchange_strong(&interruption.first_second, &first, now.tv_sec)) {
        forward(signal);
    } else if (now.tv_sec - first > GRACE_SECONDS + 1) {
        interrupts_release();
        raise(signal);
    }
}

void interrupts_catch(void)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    for (size_t at = 0; at < LENGTH_OF(insistent); at++)
        sigaction(insistent[at], &action, &interruption.previous[at]);
    action.sa_handler = forward;
    if (!hang_ups_are_ignored())
        sigaction(SIGHUP, &action, NULL);
}

void interrupts_forward(int socket)
{
    interruption.socket = socket;
    if (interruption.signal)
        forward(interruption.signal);
}

bool interrupts_came(void)
{
    return interruption.signal;
}

void interrupts_release(void)
{
    for (size_t at = 0; at < LENGTH_OF(insistent); at++)
        sigaction(insistent[at], &interruption.previous[at], NULL);
}
