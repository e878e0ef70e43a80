#include "live/recorder/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "input/format.h"
#include "live/recorder/command_line.h"
#include "live/recorder/forked_process.h"
#include "live/recorder/kept_file.h"
#include "util/os/perf_clock.h"

enum { PING_INTERVAL_MS = 200, CHUNK_SIZE = 256 << 10 };

/* The state of the relaying process. */
struct passage {
    const struct supervisor *supervisor;
    int to_reader;
    int socket;
    /* Whether perfhost has spoken or gone, and so reads no more. */
    bool is_unread;
    /* Whether perf has got past its preparations, which can take seconds on a large machine. */
    bool has_begun;
    struct record_cutter cutter;
    struct kept_file kept;
    struct bytes command_line;
};

/* perf sleeps until a buffer is half full. A ping wakes it: it answers, and then empties every buffer. */
struct pinger {
    /* -1 once perf has closed it. */
    int control;
    bool awaits_answer;
    /* The pings that were sent since perf last wrote anything. */
    unsigned quiet_pings;
    bool has_unflushed_records;
    bool tells_time;
    /* When the first of the quiet pings was sent, by CLOCK_MONOTONIC. */
    uint64_t quiet_since;
};

/* A perfhost that has crashed may hold its pipe open without reading it. */
static void give_to_reader(struct passage *passage, const void *data, size_t size)
{
    for (const uint8_t *next = data; size && !passage->is_unread;) {
        const ssize_t written = write(passage->to_reader, next, size);
        if (written > 0) {
            next += written;
            size -= (size_t)written;
            continue;
        }
        struct pollfd ends[] = {{passage->socket, POLLIN, 0}, {passage->to_reader, POLLOUT, 0}};
        passage->is_unread = errno != EAGAIN || (poll(ends, LENGTH_OF(ends), -1) > 0 && ends[0].revents);
    }
}

static void see_beginning(struct passage *passage)
{
    if (!passage->has_begun)
        supervisor_tell_beginning(passage->supervisor);
    passage->has_begun = true;
}

static void ping(struct pinger *pinger)
{
    static const char command[] = "ping\n";
    if (pinger->awaits_answer)
        return;
    if (!pinger->quiet_pings)
        pinger->quiet_since = read_clock(CLOCK_MONOTONIC);
    pinger->awaits_answer = send(pinger->control, command, strlen(command), MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
    pinger->quiet_pings += pinger->awaits_answer;
}

static void tell_time(struct pinger *pinger, struct passage *passage)
{
    const struct settled_round round = {{RECORD_FINISHED_ROUND, 0, sizeof round}, pinger->quiet_since};
    give_to_reader(passage, &round, sizeof round);
    pinger->quiet_pings = 0;
}

/* Between two answers with nothing written, perf has found every buffer empty. That is a round, for which perf writes
 * no marker, and the reader holds records back until the round after theirs. */
static void take_answer(struct pinger *pinger, struct passage *passage)
{
    static const record_header round = {RECORD_FINISHED_ROUND, 0, sizeof round};
    char answer[16];
    if (recv(pinger->control, answer, sizeof answer, MSG_DONTWAIT) <= 0) {
        pinger->control = -1;
        return;
    }
    pinger->awaits_answer = false;
    see_beginning(passage);
    if (!pinger->has_unflushed_records && !pinger->tells_time)
        return;
    if (pinger->quiet_pings == 1) {
        ping(pinger);
    } else if (pinger->quiet_pings) {
        give_to_reader(passage, &round, sizeof round);
        pinger->has_unflushed_records = false;
        if (pinger->tells_time)
            tell_time(pinger, passage);
    }
}

static void see_record(struct passage *passage, struct output_piece record)
{
    if (passage->kept.output)
        kept_file_prepare(&passage->kept, record);
    if (record.type == RECORD_FINISHED_INIT || record.type == RECORD_FINISHED_ROUND)
        see_beginning(passage);
}

static void pass_pieces(struct passage *passage, struct bytes pieces)
{
    if (passage->kept.output)
        kept_file_write(&passage->kept, pieces);
    give_to_reader(passage, pieces.data, pieces.size);
}

static bool pass_records(struct passage *passage)
{
    struct record_cutter *cutter = &passage->cutter;
    const bool more = cutter_read(cutter, passage->supervisor->output, CHUNK_SIZE);
    const uint8_t *unsent = cutter_rest(cutter).data;
    for (struct output_piece piece; cutter_next(cutter, &piece);) {
        if (piece.type)
            see_record(passage, piece);
        if (is_bare_command_line(piece)) {
            pass_pieces(passage, (struct bytes){unsent, (size_t)(piece.data - unsent)});
            pass_pieces(passage, passage->command_line);
            unsent = piece.data + piece.size;
        }
    }
    const struct bytes rest = cutter_rest(cutter);
    pass_pieces(passage, (struct bytes){unsent, (size_t)(rest.data - unsent)});
    if (!more)
        give_to_reader(passage, rest.data, rest.size);
    return more && (passage->kept.output || !passage->is_unread);
}

/* False at the end of perf's output, or when nobody wants more of it. */
static bool pass_on(struct passage *passage)
{
    if (passage->kept.output || !passage->has_begun || cutter_rest(&passage->cutter).size)
        return pass_records(passage);
    return TEMP_FAILURE_RETRY(splice(passage->supervisor->output, NULL, passage->to_reader, NULL, CHUNK_SIZE, 0)) > 0;
}

static void pass_all(struct passage *passage, struct pinger pinger)
{
    for (bool more = true; more;) {
        enum { PERF, PERFHOST, CONTROL };
        struct pollfd ends[] = {
            [PERF] = {passage->supervisor->output, POLLIN, 0},
            [PERFHOST] = {passage->kept.output ? -1 : passage->socket, POLLIN, 0},
            [CONTROL] = {pinger.control, POLLIN, 0},
        };
        const int ready = poll(ends, LENGTH_OF(ends), PING_INTERVAL_MS);
        if (ends[PERFHOST].revents) {
            more = false;
        } else if (ends[PERF].revents) {
            more = pass_on(passage);
            pinger.quiet_pings = 0;
            pinger.has_unflushed_records = true;
        } else if (ends[CONTROL].revents) {
            /* What perf wrote before it answered may have come after its pipe was looked at. */
            if (poll(&ends[PERF], 1, 0) == 0)
                take_answer(&pinger, passage);
        } else if (ready == 0) {
            ping(&pinger);
        }
    }
}

/* It starts with every signal blocked, and keeps them so. If perfhost goes without a farewell, it puts the copy in
 * place itself. Its answer is the copy's errno, or 0. */
static _Noreturn void run_relay(struct passage *passage, struct pinger pinger)
{
    /* So that `pkill -9 perfhost` spares it. */
    prctl(PR_SET_NAME, RELAY_NAME);
    if (passage->kept.output)
        fcntl(passage->to_reader, F_SETFL, O_NONBLOCK);
    pass_all(passage, pinger);
    char farewell;
    /* After a crash, the threads that are left must not take the recording for whole. */
    ssize_t heard = recv(passage->socket, &farewell, 1, MSG_DONTWAIT);
    if (heard < 0) {
        close(passage->to_reader);
        heard = TEMP_FAILURE_RETRY(recv(passage->socket, &farewell, 1, 0));
    }
    if (heard > 0 || passage->kept.has_kernel_records) {
        const int failure = heard > 0 ? passage->kept.failure : kept_file_commit(&passage->kept);
        send(passage->socket, &failure, sizeof failure, MSG_NOSIGNAL);
    }
    _exit(0);
}

bool relay_start(struct relay *relay)
{
    struct forked_process child;
    if (!fork_with_channels(&child))
        return false;
    if (child.pid == 0) {
        /* The supervisor learns from this socket that perfhost is gone. */
        close(relay->supervisor->socket);
        run_relay(&(struct passage){relay->supervisor, child.pipe, child.socket, .kept = {relay->copy, relay->start},
                                    .command_line = relay->command_line},
                  (struct pinger){relay->control, .tells_time = relay->tells_time});
    }
    relay->pid = child.pid;
    relay->socket = child.socket;
    relay->to_reader = child.pipe;
    return true;
}

static int await_answer(const struct relay *relay)
{
    int failure;
    return TEMP_FAILURE_RETRY(recv(relay->socket, &failure, sizeof failure, MSG_WAITALL)) == sizeof failure ? failure
                                                                                                            : EIO;
}

void relay_finish(struct relay *relay)
{
    send(relay->socket, "", 1, MSG_NOSIGNAL);
    close(relay->to_reader);
    if (relay->copy)
        relay->copy->failure = await_answer(relay);
    TEMP_FAILURE_RETRY(waitpid(relay->pid, NULL, 0));
    close(relay->socket);
}

bool relay_abandon(const struct relay *relay)
{
    shutdown(relay->socket, SHUT_WR);
    struct pollfd answer = {relay->socket, POLLIN, 0};
    return TEMP_FAILURE_RETRY(poll(&answer, 1, 4 * GRACE_SECONDS * 1000)) > 0 && await_answer(relay) == 0;
}
