#include "util/os/background.h"

#include "util/memory.h"
#include "util/os/thread.h"

/* One may spend long on the kernel's symbols while the other does the files. */
enum { MAX_THREADS = 2 };

struct job {
    void (*run)(void *argument);
    void *argument;
};

struct background {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ARRAY(struct job) jobs;
    size_t taken;
    size_t idle;
    bool stopping;
    pthread_t threads[MAX_THREADS];
    size_t thread_count;
};

struct background *background_new(void)
{
    struct background *background = NEW(struct background);
    pthread_mutex_init(&background->lock, NULL);
    pthread_cond_init(&background->changed, NULL);
    return background;
}

void background_free(struct background *background)
{
    pthread_mutex_lock(&background->lock);
    background->stopping = true;
    pthread_cond_broadcast(&background->changed);
    pthread_mutex_unlock(&background->lock);
    for (size_t at = 0; at < background->thread_count; at++)
        pthread_join(background->threads[at], NULL);
    pthread_cond_destroy(&background->changed);
    pthread_mutex_destroy(&background->lock);
    free(background->jobs.items);
    free(background);
}

static void *work(void *argument)
{
    struct background *background = argument;
    pthread_mutex_lock(&background->lock);
    while (!background->stopping) {
        if (background->taken == background->jobs.count) {
            background->taken = background->jobs.count = 0;
            background->idle++;
            pthread_cond_wait(&background->changed, &background->lock);
            background->idle--;
            continue;
        }
        const struct job job = background->jobs.items[background->taken++];
        pthread_mutex_unlock(&background->lock);
        job.run(job.argument);
        pthread_mutex_lock(&background->lock);
    }
    pthread_mutex_unlock(&background->lock);
    return NULL;
}

void background_add(struct background *background, void (*run)(void *argument), void *argument)
{
    pthread_mutex_lock(&background->lock);
    *ARRAY_PUSH(&background->jobs) = (struct job){run, argument};
    /* If no thread starts, the work is done on demand. */
    if (background->idle == 0 && background->thread_count < MAX_THREADS &&
        thread_start(&background->threads[background->thread_count], HELPER_STACK_SIZE, work, background))
        background->thread_count++;
    pthread_cond_signal(&background->changed);
    pthread_mutex_unlock(&background->lock);
}
