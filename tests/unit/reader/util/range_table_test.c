#include "unit.h"

#include "util/range_table.h"

enum { RANGES = 60, SPAN = 500 };

TEST(the_highest_value_over_an_address_wins_as_ranges_are_added)
{
    for (uint64_t round = 0; round < 20; round++) {
        uint64_t seed = round << 32;
        uint64_t highest[2 * SPAN] = {0};
        struct range_table table = {0};
        for (size_t added = 0; added < RANGES; added++) {
            for (uint64_t address = 0; address < LENGTH_OF(highest); address++) {
                uint64_t value = 0;
                assert_int_equal(range_table_find(&table, address, &value), highest[address] != 0);
                assert_int_equal(value, highest[address]);
            }
            const uint64_t start = random_below(&seed, SPAN);
            const uint64_t end = start + random_below(&seed, added % 10 ? 20 : SPAN);
            const uint64_t value = 1 + random_below(&seed, 1000);
            range_table_add(&table, start, end, value);
            for (uint64_t address = start; address < end; address++)
                highest[address] = MAX(highest[address], value);
        }
        range_table_free(&table);
    }
}

RUN_TESTS(cmocka_unit_test(the_highest_value_over_an_address_wins_as_ranges_are_added))
