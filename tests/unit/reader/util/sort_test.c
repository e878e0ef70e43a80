#include "util/sort.h"

#include "unit.h"

TEST(sorts_any_spread_of_keys_and_keeps_the_order_of_equal_ones)
{
    enum { COUNT = 700 };
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        const uint64_t mask = random_next(&seed) & random_next(&seed) >> random_below(&seed, 64);
        uint64_t keys[COUNT];
        struct keyed items[COUNT];
        for (uint32_t id = 0; id < COUNT; id++) {
            keys[id] = (random_next(&seed) & mask) << round % 2 * 8;
            items[id] = (struct keyed){keys[id], id};
        }
        sort_by_key(items, COUNT);
        for (size_t at = 1; at < COUNT; at++) {
            assert_int_equal(items[at].key, keys[items[at].id]);
            assert_true(items[at - 1].key < items[at].key ||
                        (items[at - 1].key == items[at].key && items[at - 1].id < items[at].id));
        }
    }
}

TEST(counts_the_items_up_to_a_key)
{
    const uint64_t keys[] = {3, 5, 5, UINT64_MAX};
    assert_int_equal(count_up_to(keys, 4, sizeof *keys, 2), 0);
    assert_int_equal(count_up_to(keys, 4, sizeof *keys, 5), 3);
    assert_int_equal(count_up_to(keys, 4, sizeof *keys, UINT64_MAX), 4);
}

RUN_TESTS(cmocka_unit_test(sorts_any_spread_of_keys_and_keeps_the_order_of_equal_ones),
          cmocka_unit_test(counts_the_items_up_to_a_key))
