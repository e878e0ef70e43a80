#include "order/read_ahead.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "util/os/thread.h"

enum { QUEUE_LENGTH = 11, MOST_QUEUED_PAYLOAD = 16 << 20 };

/* A scanner, which takes one file after another. */
struct lane {
    struct read_ahead *ahead;
    struct scanner *scanner;
    /* NULL between files. */
    struct stream *file;
    pthread_t thread;
};

STAILQ_HEAD(batch_queue, batch);

struct read_ahead {
    struct source *source;
    struct block_pool *pool;
    struct lane *lanes;
    size_t lane_count;
    size_t thread_count;
    /* Wakes a scanner that waits for a pipe. */
    int cancel;
    atomic_size_t files_begun;

    /* The batch that was taken last, the file that the next comes from, and the size of the files before that. */
    struct batch *taken;
    size_t file;
    uint64_t earlier_size;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    /* One for each file. */
    struct batch_queue *queues;
    size_t queued;
    /* The bytes of trace that were copied out of a pipe for the queued batches. */
    size_t queued_payload;
};

static size_t copied_payload(const struct batch *batch)
{
    size_t size = 0;
    for (size_t at = 0; at < batch->count; at++)
        size += batch->segments[at].owns_payload ? batch->segments[at].span.payload.size : 0;
    return size;
}

static bool wait_for_room(struct lane *lane)
{
    struct read_ahead *ahead = lane->ahead;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->stopping && ahead->lane_count == 1 &&
           (ahead->queued >= QUEUE_LENGTH || ahead->queued_payload > MOST_QUEUED_PAYLOAD)) {
        if (!lane->file || !stream_can_fetch(lane->file)) {
            pthread_cond_wait(&ahead->changed, &ahead->lock);
            continue;
        }
        pthread_mutex_unlock(&ahead->lock);
        stream_fetch(lane->file);
        pthread_mutex_lock(&ahead->lock);
    }
    const bool wanted = !ahead->stopping;
    pthread_mutex_unlock(&ahead->lock);
    return wanted;
}

/* False when no file is left. */
static bool scan_batch(struct lane *lane)
{
    struct read_ahead *ahead = lane->ahead;
    if (!lane->file) {
        const size_t file = ahead->files_begun++;
        if (file >= ahead->source->streams.count)
            return false;
        lane->file = &ahead->source->streams.items[file];
        scanner_begin(lane->scanner, lane->file);
    }
    struct batch *batch = scanner_next(lane->scanner);
    struct batch_queue *queue = &ahead->queues[lane->file - ahead->source->streams.items];
    if (batch->is_last)
        lane->file = NULL;
    const size_t payload = copied_payload(batch);
    pthread_mutex_lock(&ahead->lock);
    STAILQ_INSERT_TAIL(queue, batch, link);
    ahead->queued++;
    ahead->queued_payload += payload;
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_signal(&ahead->changed);
    return true;
}

static void *scan_all(void *argument)
{
    struct lane *lane = argument;
    while (wait_for_room(lane) && scan_batch(lane))
        continue;
    return NULL;
}

struct read_ahead *read_ahead_start(struct source *source, const struct recording *recording, struct block_pool *pool,
                                    size_t threads)
{
    struct read_ahead *ahead = NEW(struct read_ahead);
    *ahead = (struct read_ahead){source, pool, .lane_count = MAX(MIN(threads, source->streams.count), 1)};
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    ahead->queues = must_allocate(source->streams.count, sizeof *ahead->queues);
    for (size_t at = 0; at < source->streams.count; at++)
        STAILQ_INIT(&ahead->queues[at]);
    ahead->cancel = source->streams.items[0].cancel = threads ? eventfd(0, EFD_CLOEXEC) : -1;
    ahead->lanes = must_allocate(ahead->lane_count, sizeof *ahead->lanes);
    for (size_t at = 0; at < ahead->lane_count; at++) {
        struct lane *lane = &ahead->lanes[at];
        *lane = (struct lane){ahead, scanner_new(recording, pool)};
        if (ahead->cancel >= 0 && ahead->thread_count == at)
            ahead->thread_count += thread_start(&lane->thread, HELPER_STACK_SIZE, scan_all, lane);
    }
    return ahead;
}

struct batch *read_ahead_next(struct read_ahead *ahead)
{
    free(ahead->taken);
    if (!ahead->thread_count)
        scan_batch(&ahead->lanes[0]);
    struct batch_queue *queue = &ahead->queues[ahead->file];
    pthread_mutex_lock(&ahead->lock);
    while (STAILQ_EMPTY(queue))
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    struct batch *batch = ahead->taken = STAILQ_FIRST(queue);
    STAILQ_REMOVE_HEAD(queue, link);
    if (ahead->queued_payload)
        ahead->queued_payload -= copied_payload(batch);
    /* Waking the scanner costs a system call, so let it sleep until it has several batches to fill. */
    const bool running_low = --ahead->queued <= QUEUE_LENGTH / 2;
    pthread_mutex_unlock(&ahead->lock);
    if (running_low)
        pthread_cond_signal(&ahead->changed);

    batch->file = ahead->file;
    batch->progress += ahead->earlier_size;
    if (batch->is_last) {
        ahead->earlier_size = batch->progress;
        batch->is_last = ++ahead->file == ahead->source->streams.count;
    }
    return batch;
}

bool read_ahead_is_ready(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    const bool is_ready = !STAILQ_EMPTY(&ahead->queues[ahead->file]);
    pthread_mutex_unlock(&ahead->lock);
    return is_ready;
}

static void discard_batches(struct batch_queue *queue)
{
    for (struct batch *batch = STAILQ_FIRST(queue), *next; batch; batch = next) {
        next = STAILQ_NEXT(batch, link);
        for (size_t at = 0; at < batch->count; at++)
            segment_release(&batch->segments[at]);
        free(batch);
    }
}

void read_ahead_stop(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_signal(&ahead->changed);
    if (ahead->cancel >= 0)
        eventfd_write(ahead->cancel, 1);
    for (size_t at = 0; at < ahead->lane_count; at++) {
        if (at < ahead->thread_count)
            pthread_join(ahead->lanes[at].thread, NULL);
        scanner_free(ahead->lanes[at].scanner);
    }
    for (size_t at = 0; at < ahead->source->streams.count; at++)
        discard_batches(&ahead->queues[at]);
    block_pool_collect(ahead->pool);
    if (ahead->cancel >= 0)
        close(ahead->cancel);
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead->taken);
    free(ahead->queues);
    free(ahead->lanes);
    free(ahead);
}
