#include "util/os/background.h"

#include <sys/queue.h>

#include "util/memory.h"
#include "util/os/cpus.h"
#include "util/os/thread.h"

struct job {
    void (*run)(void *argument);
    void *argument;
};

/* A call of background_share. Somebody waits for it, so it goes before the jobs. */
struct shared_work {
    LIST_ENTRY(shared_work) link;
    void (*run)(void *argument, size_t index);
    void *argument;
    size_t count;
    size_t begun;
    size_t finished;
};

struct background {
    size_t max_threads;
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    /* Shared work has come or ended, or all jobs have, or something was announced. */
    pthread_cond_t progressed;
    ARRAY(struct job) jobs;
    size_t taken;
    size_t running;
    /* The shared work that has parts which have not begun. */
    LIST_HEAD(, shared_work) shared;
    size_t idle;
    bool stopping;
    ARRAY(pthread_t) threads;
};

struct background *background_new(unsigned cpus)
{
    struct background *background = NEW(struct background);
    background->max_threads = (cpus ?: usable_cpu_count()) - 1;
    pthread_mutex_init(&background->lock, NULL);
    pthread_cond_init(&background->has_work, NULL);
    pthread_cond_init(&background->progressed, NULL);
    return background;
}

void background_free(struct background *background)
{
    pthread_mutex_lock(&background->lock);
    background->stopping = true;
    pthread_cond_broadcast(&background->has_work);
    pthread_mutex_unlock(&background->lock);
    for (size_t at = 0; at < background->threads.count; at++)
        pthread_join(background->threads.items[at], NULL);
    pthread_cond_destroy(&background->has_work);
    pthread_cond_destroy(&background->progressed);
    pthread_mutex_destroy(&background->lock);
    free(background->threads.items);
    free(background->jobs.items);
    free(background);
}

size_t background_spare_cpus(const struct background *background)
{
    return background->max_threads;
}

/* These two are called with the lock, and leave it while the work runs. */
static void run_part(struct background *background, struct shared_work *work)
{
    const size_t index = work->begun++;
    if (work->begun == work->count)
        LIST_REMOVE(work, link);
    pthread_mutex_unlock(&background->lock);
    work->run(work->argument, index);
    pthread_mutex_lock(&background->lock);
    if (++work->finished == work->count)
        pthread_cond_broadcast(&background->progressed);
}

static bool run_next(struct background *background)
{
    if (!LIST_EMPTY(&background->shared)) {
        run_part(background, LIST_FIRST(&background->shared));
        return true;
    }
    if (background->taken == background->jobs.count) {
        background->taken = background->jobs.count = 0;
        return false;
    }
    const struct job job = background->jobs.items[background->taken++];
    background->running++;
    pthread_mutex_unlock(&background->lock);
    job.run(job.argument);
    pthread_mutex_lock(&background->lock);
    if (--background->running == 0)
        pthread_cond_broadcast(&background->progressed);
    return true;
}

static void *work(void *argument)
{
    struct background *background = argument;
    pthread_mutex_lock(&background->lock);
    while (!background->stopping) {
        if (run_next(background))
            continue;
        background->idle++;
        pthread_cond_wait(&background->has_work, &background->lock);
        background->idle--;
    }
    pthread_mutex_unlock(&background->lock);
    return NULL;
}

/* Starts a thread if the idle ones are too few for the work that waits. */
static void wake_one(struct background *background, size_t waiting)
{
    pthread_t thread;
    if (background->idle < waiting && background->threads.count < background->max_threads && !background->stopping &&
        thread_start(&thread, HELPER_STACK_SIZE, work, background))
        *ARRAY_PUSH(&background->threads) = thread;
    pthread_cond_signal(&background->has_work);
}

bool background_add(struct background *background, void (*run)(void *argument), void *argument)
{
    pthread_mutex_lock(&background->lock);
    wake_one(background, background->jobs.count - background->taken + 1);
    const bool has_threads = background->threads.count > 0;
    if (has_threads)
        *ARRAY_PUSH(&background->jobs) = (struct job){run, argument};
    pthread_mutex_unlock(&background->lock);
    return has_threads;
}

size_t background_withdraw(struct background *background, const void *argument)
{
    pthread_mutex_lock(&background->lock);
    const size_t count = background->jobs.count;
    size_t kept = background->taken;
    for (size_t at = kept; at < count; at++)
        if (background->jobs.items[at].argument != argument)
            background->jobs.items[kept++] = background->jobs.items[at];
    background->jobs.count = kept;
    pthread_mutex_unlock(&background->lock);
    return count - kept;
}

void background_drain(struct background *background)
{
    pthread_mutex_lock(&background->lock);
    while (run_next(background))
        continue;
    pthread_mutex_unlock(&background->lock);
}

void background_finish(struct background *background)
{
    pthread_mutex_lock(&background->lock);
    for (bool has_run; (has_run = run_next(background)) || background->running;)
        if (!has_run)
            pthread_cond_wait(&background->progressed, &background->lock);
    pthread_mutex_unlock(&background->lock);
}

void background_share(struct background *background, size_t count, void (*run)(void *argument, size_t index),
                      void *argument)
{
    struct shared_work shared = {.run = run, .argument = argument, .count = count};
    if (count == 0)
        return;
    pthread_mutex_lock(&background->lock);
    LIST_INSERT_HEAD(&background->shared, &shared, link);
    for (size_t helpers = 1; helpers < count; helpers++)
        wake_one(background, helpers);
    pthread_cond_broadcast(&background->progressed);
    while (shared.begun < count)
        run_part(background, &shared);
    while (shared.finished < count)
        pthread_cond_wait(&background->progressed, &background->lock);
    pthread_mutex_unlock(&background->lock);
}

void background_await(struct background *background, const atomic_size_t *value, size_t least)
{
    if (LIKELY(*value >= least))
        return;
    pthread_mutex_lock(&background->lock);
    while (*value < least) {
        if (LIST_EMPTY(&background->shared))
            pthread_cond_wait(&background->progressed, &background->lock);
        else
            run_part(background, LIST_FIRST(&background->shared));
    }
    pthread_mutex_unlock(&background->lock);
}

void background_announce(struct background *background)
{
    pthread_mutex_lock(&background->lock);
    pthread_cond_broadcast(&background->progressed);
    pthread_mutex_unlock(&background->lock);
}

void background_once(struct background *background, struct background_once *once, void (*run)(void *argument),
                     void *argument)
{
    enum { NOT_BEGUN, RUNNING, DONE };
    if (UNLIKELY(once->state == NOT_BEGUN) &&
        atomic_compare_exchange_strong(&once->state, &(size_t){NOT_BEGUN}, RUNNING)) {
        run(argument);
        once->state = DONE;
        background_announce(background);
    }
    background_await(background, &once->state, DONE);
}
