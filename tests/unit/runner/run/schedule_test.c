#include "run/schedule.h"

#include "unit.h"
#include "util/number_map.h"

static uint64_t random_time(uint64_t *seed, uint64_t *clock, uint64_t length)
{
    switch (random_below(seed, 12)) {
    case 0:
        return random_below(seed, INT64_MAX);
    case 1:
        return INT64_MAX - random_below(seed, 2 * length);
    case 2:
        return *clock + random_below(seed, 3 * MOST_EMPTY_INTERVALS * length);
    case 3:
        return random_below(seed, *clock + 1);
    default:
        return *clock += random_below(seed, 200 * length);
    }
}

TEST(any_times_take_few_steps_and_use_no_number_twice)
{
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round << 32;
        const uint64_t length = 1 + random_below(&seed, 1000) * (round % 2);
        struct schedule schedule = {.length = length, .end = length};
        struct number_map used = {0};
        number_map_set(&used, 0, 0);
        for (uint64_t clock = 0, left = 40; left; left--) {
            const uint64_t time = random_time(&seed, &clock, length);
            for (size_t steps = 0; schedule_is_over(&schedule, time); steps++) {
                schedule_advance(&schedule, time);
                assert_true(steps <= MOST_EMPTY_INTERVALS + 2 && schedule.start <= schedule.end);
                assert_int_equal(number_map_get(&used, schedule.number), NO_ID);
                number_map_set(&used, schedule.number, 0);
            }
        }
        number_map_free(&used);
        schedule_free(&schedule);
    }
}

TEST(times_in_order_lie_in_their_own_interval)
{
    uint64_t seed = 1;
    struct schedule schedule = {.length = 7, .end = 7};
    for (uint64_t time = 0; time < 1000000; time += random_below(&seed, 3) ? 3 : random_below(&seed, 20000)) {
        while (schedule_is_over(&schedule, time)) {
            const uint64_t end = schedule.end;
            schedule_advance(&schedule, time);
            assert_int_equal(schedule.start, end);
        }
        assert_int_equal(schedule.number, time / 7);
    }
    schedule_free(&schedule);
}

RUN_TESTS(cmocka_unit_test(any_times_take_few_steps_and_use_no_number_twice),
          cmocka_unit_test(times_in_order_lie_in_their_own_interval))
