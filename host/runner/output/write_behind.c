#include "output/write_behind.h"

#include <errno.h>
#include <sys/stat.h>

#include "util/memory.h"
#include "util/os/cpus.h"
#include "util/os/files.h"
#include "util/os/thread.h"

enum { QUEUE_LENGTH = 4 };

struct queued_buffer {
    char *bytes;
    size_t size;
};

struct write_behind {
    int descriptor;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    int failure;
    /* Counts of buffers. */
    size_t queued;
    size_t written;
    struct queued_buffer queue[QUEUE_LENGTH];
};

static void *write_all_queued(void *argument)
{
    struct write_behind *behind = argument;
    int failure = 0;
    pthread_mutex_lock(&behind->lock);
    while (behind->written < behind->queued || !behind->stopping) {
        if (behind->written == behind->queued) {
            pthread_cond_wait(&behind->changed, &behind->lock);
            continue;
        }
        const struct queued_buffer next = behind->queue[behind->written % QUEUE_LENGTH];
        pthread_mutex_unlock(&behind->lock);
        if (!failure && !write_all(behind->descriptor, next.bytes, next.size))
            failure = errno ? errno : EIO;
        pthread_mutex_lock(&behind->lock);
        behind->failure = failure;
        behind->written++;
        pthread_cond_signal(&behind->changed);
    }
    pthread_mutex_unlock(&behind->lock);
    return NULL;
}

static void release(struct write_behind *behind)
{
    for (size_t at = 0; at < QUEUE_LENGTH; at++)
        free(behind->queue[at].bytes);
    pthread_cond_destroy(&behind->changed);
    pthread_mutex_destroy(&behind->lock);
    free(behind);
}

struct write_behind *write_behind_start(int descriptor, size_t buffer_size)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || S_ISCHR(status.st_mode))
        return NULL;
    widen_pipe(descriptor);
    if (usable_cpu_count() < 2)
        return NULL;

    struct write_behind *behind = NEW(struct write_behind);
    behind->descriptor = descriptor;
    pthread_mutex_init(&behind->lock, NULL);
    pthread_cond_init(&behind->changed, NULL);
    for (size_t at = 0; at < QUEUE_LENGTH; at++)
        behind->queue[at].bytes = must_resize(NULL, buffer_size, 1);
    if (thread_start(&behind->thread, HELPER_STACK_SIZE, write_all_queued, behind))
        return behind;
    release(behind);
    return NULL;
}

void write_behind_stop(struct write_behind *behind)
{
    if (!behind)
        return;
    pthread_mutex_lock(&behind->lock);
    behind->stopping = true;
    pthread_mutex_unlock(&behind->lock);
    pthread_cond_signal(&behind->changed);
    pthread_join(behind->thread, NULL);
    release(behind);
}

/* Returns with the lock held. */
static void wait_for_backlog(struct write_behind *behind, size_t most)
{
    pthread_mutex_lock(&behind->lock);
    while (behind->queued - behind->written > most)
        pthread_cond_wait(&behind->changed, &behind->lock);
}

int write_behind_trade(struct write_behind *behind, char **buffer, size_t size)
{
    wait_for_backlog(behind, QUEUE_LENGTH - 1);
    struct queued_buffer *slot = &behind->queue[behind->queued++ % QUEUE_LENGTH];
    char *empty = slot->bytes;
    *slot = (struct queued_buffer){*buffer, size};
    *buffer = empty;
    const int failure = behind->failure;
    pthread_mutex_unlock(&behind->lock);
    pthread_cond_signal(&behind->changed);
    return failure;
}

int write_behind_drain(struct write_behind *behind)
{
    wait_for_backlog(behind, 0);
    const int failure = behind->failure;
    pthread_mutex_unlock(&behind->lock);
    return failure;
}
