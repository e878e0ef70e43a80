#include "stacks/window_workers.h"

#include <pthread.h>

#include "binary/dwarf/prefetch.h"
#include "order/scanner.h"
#include "record/sample.h"

enum {
    /* How many jobs or look-ups a thread takes at once. */
    SHARE = 8,
    /* Waking a worker takes as long as this many jobs. */
    FEWEST_FOR_A_WORKER = 32,
    MOST_LOOKUPS = 1 << 14,
    /* After this many shares a worker lets the run's other background work go first. */
    LONGEST_TURN = 256,
};

/* What one thread at a time works with. */
struct workbench {
    struct chain_finder finder;
    /* Parsing writes to a layout. */
    struct layouts layouts;
    struct read_values reads;
    code_addresses met;
};

struct window_workers {
    struct stacks *stacks;
    struct background *background;
    /* For the reader's thread, which unwinds with the table's own finder. */
    struct workbench helper;

    /* It guards the rest. */
    pthread_mutex_t lock;
    pthread_cond_t all_stopped;
    /* A ring. An entry may be out of date, which its job's state shows. */
    struct window_job *waiting[WINDOW_JOBS];
    struct bytes waiting_records[WINDOW_JOBS];
    size_t added;
    size_t taken;
    /* Taken from the end, since the reader's thread comes to them from the start, and would wait for the same locks. */
    code_addresses lookups;
    enum lookup_depth depth;
    /* Turns that have been given to the background, and have not ended. */
    size_t turns;
    ARRAY(struct workbench *) free_benches;
};

struct share {
    size_t job_count;
    struct window_job *jobs[SHARE];
    /* Only to prefetch, since a job may have been taken back and used again. */
    struct bytes records[SHARE];
    size_t lookup_count;
    struct code_address lookups[SHARE];
    enum lookup_depth depth;
};

struct window_workers *window_workers_new(struct stacks *stacks, struct background *background)
{
    struct window_workers *workers = NEW(struct window_workers);
    workers->stacks = stacks;
    workers->background = background;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->all_stopped, NULL);
    return workers;
}

static void clear_bench(struct workbench *bench)
{
    chain_finder_free(&bench->finder);
    layouts_free(&bench->layouts);
    read_values_free(&bench->reads);
    free(bench->met.items);
}

void window_workers_forget(struct window_workers *workers)
{
    while (workers->free_benches.count) {
        AUTO_FREE struct workbench *bench = workers->free_benches.items[--workers->free_benches.count];
        clear_bench(bench);
    }
}

void window_workers_free(struct window_workers *workers)
{
    window_workers_stop(workers);
    window_workers_forget(workers);
    clear_bench(&workers->helper);
    free(workers->free_benches.items);
    free(workers->lookups.items);
    pthread_cond_destroy(&workers->all_stopped);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

static bool unwind_job(struct workbench *bench, struct chain_finder *finder, struct window_job *job)
{
    if (UNLIKELY(job->event >= bench->layouts.all.count))
        layouts_add_events(&bench->layouts, finder->recording, bench->layouts.all.count);
    struct layout *layout = bench->layouts.all.items[job->event];
    struct chain chain;
    if (!sample_parse(&bench->layouts, layout, job->record, &bench->reads) ||
        !chain_ahead(finder, &job->user, &layout->sample, &bench->met, &chain))
        return false;
    ARRAY_RESERVE(&job->words, chain.count);
    // NOLINTNEXTLINE(clang-analyzer-core.*): a chain has a word, so room was reserved.
    chain.words = memcpy(job->words.items, chain.words, chain.count * sizeof *chain.words);
    job->found = hash_chain(chain, job->context);
    return true;
}

/* Its registers, the top of its stack, and the fields at its end. */
static void prefetch_record(struct bytes record)
{
    enum { LINE = 64, START = 12 * LINE };
    for (size_t at = 0; at < START; at += LINE)
        __builtin_prefetch(record.data + at);
    __builtin_prefetch(record.data + record.size - 1);
}

static void work_off(const struct share *share, struct workbench *bench, struct chain_finder *finder)
{
    for (size_t at = 0; at < share->job_count; at++) {
        struct window_job *job = share->jobs[at];
        if (at + 1 < share->job_count)
            prefetch_record(share->records[at + 1]);
        if (atomic_compare_exchange_strong(&job->state, &(unsigned){JOB_READY}, JOB_RUNNING))
            atomic_store_explicit(&job->state, unwind_job(bench, finder, job) ? JOB_DONE : JOB_IDLE,
                                  memory_order_release);
    }
    for (size_t at = 0; at < share->lookup_count; at++)
        source_look_ahead(share->lookups[at].binary, share->lookups[at].link_address, share->depth);
}

/* These four are called with the lock. */
static bool take_jobs(struct window_workers *workers, struct share *share)
{
    *share = (struct share){.depth = workers->depth};
    while (share->job_count < SHARE && workers->taken < workers->added) {
        share->records[share->job_count] = workers->waiting_records[workers->taken % WINDOW_JOBS];
        share->jobs[share->job_count++] = workers->waiting[workers->taken++ % WINDOW_JOBS];
    }
    return share->job_count;
}

static bool take_lookups(struct window_workers *workers, struct share *share)
{
    while (share->lookup_count < SHARE && workers->lookups.count)
        share->lookups[share->lookup_count++] = workers->lookups.items[--workers->lookups.count];
    return share->lookup_count;
}

static void pass_on_lookups(struct window_workers *workers, struct workbench *bench)
{
    for (size_t at = 0; workers->depth && at < bench->met.count && workers->lookups.count < MOST_LOOKUPS; at++)
        *ARRAY_PUSH(&workers->lookups) = bench->met.items[at];
    bench->met.count = 0;
}

static struct workbench *take_bench(struct window_workers *workers)
{
    if (workers->free_benches.count)
        return workers->free_benches.items[--workers->free_benches.count];
    struct workbench *bench = NEW(struct workbench);
    bench->finder = chain_finder_for_worker(&workers->stacks->finder);
    return bench;
}

static void take_turn(void *argument)
{
    struct window_workers *workers = argument;
    struct share share;
    pthread_mutex_lock(&workers->lock);
    struct workbench *bench = take_bench(workers);
    for (size_t left = LONGEST_TURN; left && (take_jobs(workers, &share) || take_lookups(workers, &share)); left--) {
        pthread_mutex_unlock(&workers->lock);
        work_off(&share, bench, &bench->finder);
        pthread_mutex_lock(&workers->lock);
        pass_on_lookups(workers, bench);
    }
    *ARRAY_PUSH(&workers->free_benches) = bench;
    if (!--workers->turns)
        pthread_cond_signal(&workers->all_stopped);
    pthread_mutex_unlock(&workers->lock);
}

void window_workers_add(struct window_workers *workers, struct window_job *const *jobs, size_t count,
                        enum lookup_depth depth)
{
    pthread_mutex_lock(&workers->lock);
    workers->depth = depth;
    for (size_t at = 0; at < count; at++) {
        workers->waiting_records[workers->added % WINDOW_JOBS] =
            (struct bytes){(const uint8_t *)jobs[at]->record, jobs[at]->record->size};
        workers->waiting[workers->added++ % WINDOW_JOBS] = jobs[at];
    }
    if (workers->added - workers->taken > WINDOW_JOBS)
        workers->taken = workers->added - WINDOW_JOBS;
    const size_t work = workers->added - workers->taken + workers->lookups.count;
    const size_t wanted = MIN(work / FEWEST_FOR_A_WORKER, background_spare_cpus(workers->background));
    size_t missing = wanted - MIN(wanted, workers->turns);
    workers->turns += missing;
    pthread_mutex_unlock(&workers->lock);

    while (missing && background_add(workers->background, take_turn, workers))
        missing--;
    if (UNLIKELY(missing)) {
        pthread_mutex_lock(&workers->lock);
        workers->turns -= missing;
        pthread_mutex_unlock(&workers->lock);
    }
}

void window_workers_help(struct window_workers *workers)
{
    struct share share;
    pthread_mutex_lock(&workers->lock);
    pass_on_lookups(workers, &workers->helper);
    take_jobs(workers, &share);
    pthread_mutex_unlock(&workers->lock);
    work_off(&share, &workers->helper, &workers->stacks->finder);
}

void window_workers_stop(struct window_workers *workers)
{
    const size_t withdrawn = background_withdraw(workers->background, workers);
    pthread_mutex_lock(&workers->lock);
    workers->turns -= withdrawn;
    workers->taken = workers->added;
    workers->depth = LOOK_UP_NOTHING;
    workers->lookups.count = workers->helper.met.count = 0;
    while (workers->turns)
        pthread_cond_wait(&workers->all_stopped, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}
