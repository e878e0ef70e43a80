#include "live/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "input/format.h"
#include "util/os/files.h"
#include "util/os/thread.h"

enum { PING_INTERVAL_MS = 200, CHUNK_SIZE = 256 << 10 };

/* perf sleeps until a buffer is half full. A ping wakes it: it answers, and then empties every buffer. */
struct pinger {
    /* -1 once perf has closed it. */
    int control;
    bool awaits_answer;
    /* The pings that were sent since perf last wrote anything. */
    unsigned quiet_pings;
    bool has_unflushed_records;
};

static void ping(struct pinger *pinger)
{
    static const char command[] = "ping\n";
    if (pinger->awaits_answer)
        return;
    pinger->awaits_answer = send(pinger->control, command, strlen(command), MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
    pinger->quiet_pings += pinger->awaits_answer;
}

/* Between two answers with nothing written, perf has found every buffer empty. That is a round, for which perf writes
 * no marker, and the reader holds records back until the round after theirs. */
static void take_answer(struct pinger *pinger, int to_reader)
{
    static const record_header round = {RECORD_FINISHED_ROUND, 0, sizeof round};
    char answer[16];
    if (recv(pinger->control, answer, sizeof answer, MSG_DONTWAIT) <= 0) {
        pinger->control = -1;
        return;
    }
    pinger->awaits_answer = false;
    if (!pinger->has_unflushed_records)
        return;
    if (pinger->quiet_pings == 1)
        ping(pinger);
    else if (pinger->quiet_pings)
        pinger->has_unflushed_records = !write_all(to_reader, &round, sizeof round);
}

/* False at the end of perf's output, or when nobody wants more of it. */
static bool pass_on(struct relay *relay, char *chunk)
{
    if (!relay->copy)
        return TEMP_FAILURE_RETRY(splice(relay->from_perf, NULL, relay->to_reader[1], NULL, CHUNK_SIZE, 0)) > 0;
    const ssize_t size = TEMP_FAILURE_RETRY(read(relay->from_perf, chunk, CHUNK_SIZE));
    if (size <= 0)
        return false;
    output_write(relay->copy, chunk, (size_t)size);
    write_all(relay->to_reader[1], chunk, (size_t)size);
    return true;
}

static void *run_relay(void *argument)
{
    struct relay *relay = argument;
    AUTO_FREE char *chunk = relay->copy ? must_allocate(CHUNK_SIZE, 1) : NULL;
    struct pinger pinger = {.control = relay->control};
    for (bool more = true; more;) {
        enum { PERF, READER, CONTROL };
        struct pollfd ends[] = {
            [PERF] = {relay->from_perf, POLLIN, 0},
            [READER] = {relay->copy ? -1 : relay->to_reader[1], 0, 0},
            [CONTROL] = {pinger.control, POLLIN, 0},
        };
        const int ready = poll(ends, LENGTH_OF(ends), PING_INTERVAL_MS);
        if (ends[PERF].revents) {
            more = pass_on(relay, chunk);
            pinger.quiet_pings = 0;
            pinger.has_unflushed_records = true;
        } else if (ends[READER].revents) {
            more = false;
        } else if (ends[CONTROL].revents) {
            /* What perf wrote before it answered may have come after its pipe was looked at. */
            if (poll(&ends[PERF], 1, 0) == 0)
                take_answer(&pinger, relay->to_reader[1]);
        } else if (ready == 0) {
            ping(&pinger);
        }
    }
    close(relay->to_reader[1]);
    return NULL;
}

bool relay_start(struct relay *relay)
{
    if (pipe2(relay->to_reader, O_CLOEXEC) != 0)
        return false;
    if (thread_start(&relay->thread, HELPER_STACK_SIZE, run_relay, relay))
        return true;
    close(relay->to_reader[0]);
    close(relay->to_reader[1]);
    errno = EAGAIN;
    return false;
}

void relay_finish(struct relay *relay)
{
    close(relay->to_reader[0]);
    pthread_join(relay->thread, NULL);
}
