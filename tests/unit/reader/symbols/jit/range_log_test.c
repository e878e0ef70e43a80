#include "symbols/jit/range_log.h"

#include "unit.h"
#include "util/hash.h"

enum { SPAN = 600, RANGES = 400 };

static void compare_with_an_array(bool earliest_wins)
{
    struct range_log log = {.earliest_wins = earliest_wins};
    uint32_t expected[SPAN];
    memset(expected, 0xff, sizeof expected);
    for (uint32_t id = 0; id < RANGES; id++) {
        const uint64_t start = hash_pair(id, 1) % (SPAN - 40);
        const uint64_t size = hash_pair(id, 2) % (id % 9 ? 6 : 40);
        range_log_add(&log, start, size, id);
        for (uint64_t address = start; address < start + size; address++)
            if (!earliest_wins || expected[address] == NO_ID)
                expected[address] = id;
        for (uint64_t address = 0; address < SPAN; address++)
            assert_int_equal(range_log_find(&log, address), expected[address]);
    }
    assert_uint_in_range(log.layers.count, 1, 9);
    range_log_free(&log);
}

TEST(the_latest_range_wins_after_each_addition)
{
    compare_with_an_array(false);
}

TEST(or_else_the_earliest)
{
    compare_with_an_array(true);
}

TEST(a_range_past_the_end_of_memory_is_ignored)
{
    struct range_log log = {0};
    range_log_add(&log, UINT64_MAX - 1, 8, 1);
    assert_int_equal(range_log_find(&log, UINT64_MAX - 1), NO_ID);
    assert_int_equal(range_log_find(&log, 2), NO_ID);
    range_log_free(&log);
}

RUN_TESTS(cmocka_unit_test(the_latest_range_wins_after_each_addition), cmocka_unit_test(or_else_the_earliest),
          cmocka_unit_test(a_range_past_the_end_of_memory_is_ignored))
