#include "symbols/background.h"

#include <pthread.h>
#include <signal.h>

#include "util/memory.h"

enum {
    /* One may spend long on the kernel's symbols while the other does the files. */
    MAX_THREADS = 2,
    /* A stack counts against `ulimit -d`. Jobs neither recurse nor demangle. */
    STACK_SIZE = 256 << 10,
};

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

/* If it fails, the work is done on demand. */
static void start_thread(struct background *background)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    /* Signals from outside are for the threads that expect them. */
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    if (pthread_create(&background->threads[background->thread_count], &attributes, work, background) == 0)
        background->thread_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

void background_add(struct background *background, void (*run)(void *argument), void *argument)
{
    pthread_mutex_lock(&background->lock);
    *ARRAY_PUSH(&background->jobs) = (struct job){run, argument};
    if (background->idle == 0 && background->thread_count < MAX_THREADS)
        start_thread(background);
    pthread_cond_signal(&background->changed);
    pthread_mutex_unlock(&background->lock);
}
