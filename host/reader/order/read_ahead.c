#include "order/read_ahead.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "util/os/thread.h"

enum { QUEUE_LENGTH = 12, MOST_QUEUED_PAYLOAD = 16 << 20 };

struct read_ahead {
    struct scanner *scanner;
    bool threaded;
    pthread_t thread;
    /* Wakes a scanner that waits for a pipe. */
    int cancel;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    /* Counts of batches. The one taken last is still in use. */
    size_t filled;
    size_t taken;
    /* The bytes of trace that were copied out of a pipe for the batches not yet taken. */
    size_t queued_payload;
    struct batch queue[QUEUE_LENGTH];
};

static size_t copied_payload(const struct batch *batch)
{
    size_t size = 0;
    for (size_t at = 0; at < batch->count; at++)
        size += batch->segments[at].owns_payload ? batch->segments[at].span.payload.size : 0;
    return size;
}

static bool wait_for_room(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->stopping &&
           (ahead->filled - ahead->taken >= QUEUE_LENGTH - 1 || ahead->queued_payload > MOST_QUEUED_PAYLOAD))
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    const bool wanted = !ahead->stopping;
    pthread_mutex_unlock(&ahead->lock);
    return wanted;
}

static void *scan_all(void *argument)
{
    struct read_ahead *ahead = argument;
    for (bool more = true; more && wait_for_room(ahead);) {
        struct batch *batch = &ahead->queue[ahead->filled % QUEUE_LENGTH];
        scanner_fill(ahead->scanner, batch);
        more = !batch->is_last;
        pthread_mutex_lock(&ahead->lock);
        ahead->filled++;
        ahead->queued_payload += copied_payload(batch);
        pthread_mutex_unlock(&ahead->lock);
        pthread_cond_signal(&ahead->changed);
    }
    return NULL;
}

struct read_ahead *read_ahead_start(struct scanner *scanner, struct source *source, bool threaded)
{
    struct read_ahead *ahead = NEW(struct read_ahead);
    ahead->scanner = scanner;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    ahead->cancel = source->streams.items[0].cancel = threaded ? eventfd(0, EFD_CLOEXEC) : -1;
    ahead->threaded = ahead->cancel >= 0 && thread_start(&ahead->thread, HELPER_STACK_SIZE, scan_all, ahead);
    return ahead;
}

struct batch *read_ahead_next(struct read_ahead *ahead)
{
    if (!ahead->threaded) {
        scanner_fill(ahead->scanner, &ahead->queue[0]);
        return &ahead->queue[0];
    }
    pthread_mutex_lock(&ahead->lock);
    while (ahead->taken == ahead->filled)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    struct batch *batch = &ahead->queue[ahead->taken++ % QUEUE_LENGTH];
    if (ahead->queued_payload)
        ahead->queued_payload -= copied_payload(batch);
    /* Waking the scanner costs a system call, so let it sleep until it has several batches to fill. */
    const bool running_low = ahead->filled - ahead->taken <= QUEUE_LENGTH / 2;
    pthread_mutex_unlock(&ahead->lock);
    if (running_low)
        pthread_cond_signal(&ahead->changed);
    return batch;
}

bool read_ahead_is_ready(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    const bool is_ready = ahead->taken < ahead->filled;
    pthread_mutex_unlock(&ahead->lock);
    return is_ready;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    if (ahead->threaded) {
        pthread_mutex_lock(&ahead->lock);
        ahead->stopping = true;
        pthread_mutex_unlock(&ahead->lock);
        pthread_cond_signal(&ahead->changed);
        eventfd_write(ahead->cancel, 1);
        pthread_join(ahead->thread, NULL);
    }
    for (; ahead->taken < ahead->filled; ahead->taken++) {
        struct batch *batch = &ahead->queue[ahead->taken % QUEUE_LENGTH];
        for (size_t at = 0; at < batch->count; at++)
            segment_release(&batch->segments[at]);
    }
    if (ahead->cancel >= 0)
        close(ahead->cancel);
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}
