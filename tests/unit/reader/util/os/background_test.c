/* Waiting for other threads' work. A wait that never ends is ended by an alarm. */
#include "unit.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "util/os/background.h"

enum { ROUNDS = 200, JOBS = 16, MOST_CPUS = 4, HUNG_SECONDS = 120 };

struct work {
    struct background *background;
    struct background_once once;
    /* Not atomic, so that a thread sanitizer sees a wait that orders nothing. */
    size_t runs;
    atomic_size_t begun;
    atomic_size_t ended;
};

static struct background *start(unsigned cpus)
{
    alarm(HUNG_SECONDS);
    return background_new(cpus);
}

static void add_or_run(struct work *work, void (*run)(void *work))
{
    if (!background_add(work->background, run, work))
        run(work);
}

static void yield_in_part(void *work, size_t index)
{
    sched_yield();
}

static void run_slowly(void *argument)
{
    struct work *work = argument;
    background_share(work->background, 3, yield_in_part, work);
    work->runs++;
}

static void need_once(void *argument)
{
    struct work *work = argument;
    background_once(work->background, &work->once, run_slowly, work);
    work->ended += work->runs == 1;
}

TEST(work_that_many_threads_need_runs_once_and_ends_before_any_goes_on)
{
    for (unsigned cpus = 1; cpus <= MOST_CPUS; cpus++) {
        struct background *background = start(cpus);
        for (int round = 0; round < ROUNDS; round++) {
            struct work work = {background};
            for (int job = 0; job < JOBS; job++)
                add_or_run(&work, need_once);
            need_once(&work);
            background_finish(background);
            assert_int_equal(work.ended, JOBS + 1);
        }
        background_free(background);
    }
}

static void add_more(void *argument)
{
    struct work *work = argument;
    const bool is_last = ++work->begun >= JOBS;
    sched_yield();
    if (!is_last)
        add_or_run(work, add_more);
    work->ended++;
}

TEST(finishing_waits_for_the_jobs_that_run_and_for_those_that_they_add)
{
    for (unsigned cpus = 1; cpus <= MOST_CPUS; cpus++) {
        struct background *background = start(cpus);
        for (int round = 0; round < ROUNDS; round++) {
            struct work work = {background};
            add_or_run(&work, add_more);
            /* So that another thread has the job, and none waits. */
            while (!work.begun)
                sched_yield();
            background_finish(background);
            assert_int_equal(work.ended, JOBS);
        }
        background_free(background);
    }
}

/* The two threads take turns to raise the value. */
static void take_odd_turns(void *argument)
{
    struct work *work = argument;
    for (size_t turn = 1; turn < ROUNDS; turn += 2) {
        background_await(work->background, &work->begun, turn);
        work->runs++;
        work->begun++;
        background_announce(work->background);
    }
}

TEST(a_wait_ends_when_its_value_has_been_reached_and_announced)
{
    struct work work = {start(2)};
    assert_true(background_add(work.background, take_odd_turns, &work));
    for (size_t turn = 0; turn < ROUNDS; turn += 2) {
        work.begun++;
        background_announce(work.background);
        background_await(work.background, &work.begun, turn + 2);
        assert_int_equal(work.runs, turn / 2 + 1);
    }
    background_free(work.background);
}

/* No part ends until both have begun, so it takes two threads. */
static void meet(void *argument, size_t index)
{
    struct work *work = argument;
    for (work->begun++; work->begun < 2;)
        sched_yield();
}

static void *share_a_meeting(void *argument)
{
    struct work *work = argument;
    background_share(work->background, 2, meet, work);
    work->ended = 1;
    background_announce(work->background);
    return NULL;
}

TEST(a_thread_that_waits_helps_with_shared_work)
{
    struct background *without_helpers = start(1);
    for (int round = 0; round < ROUNDS; round++) {
        struct work work = {without_helpers};
        pthread_t sharer;
        assert_int_equal(pthread_create(&sharer, NULL, share_a_meeting, &work), 0);
        background_await(without_helpers, &work.ended, 1);
        assert_int_equal(work.begun, 2);
        pthread_join(sharer, NULL);
    }
    background_free(without_helpers);
}

RUN_TESTS(cmocka_unit_test(work_that_many_threads_need_runs_once_and_ends_before_any_goes_on),
          cmocka_unit_test(finishing_waits_for_the_jobs_that_run_and_for_those_that_they_add),
          cmocka_unit_test(a_wait_ends_when_its_value_has_been_reached_and_announced),
          cmocka_unit_test(a_thread_that_waits_helps_with_shared_work))
