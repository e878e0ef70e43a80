#include "unit.h"

#include "util/number_map.h"
#include "util/strings.h"

enum { MANY = 20000 };

TEST(a_number_map_keeps_the_last_id_of_each_key)
{
    struct number_map map = {0};
    assert_int_equal(number_map_get(&map, 0), NO_ID);
    for (uint32_t round = 0; round < 2; round++)
        for (uint32_t at = 0; at < MANY; at++)
            number_map_set(&map, (uint64_t)at << 40, at + round);
    assert_int_equal(map.count, MANY);
    for (uint32_t at = 0; at < MANY; at++)
        assert_int_equal(number_map_get(&map, (uint64_t)at << 40), at + 1);
    assert_int_equal(number_map_get(&map, 1), NO_ID);
    number_map_free(&map);
}

TEST(an_index_gives_every_id_under_one_hash)
{
    struct hash_index index = {0};
    for (uint32_t id = 0; id < 100; id++)
        hash_index_add(&index, id % 2, id);
    uint32_t sum = 0;
    EACH_CANDIDATE(id, &index, 1) {
        sum += id;
    }
    assert_int_equal(sum, 50 * 50);
    hash_index_free(&index);
}

TEST(strings_get_dense_ids_and_never_move)
{
    struct strings strings = {0};
    assert_int_equal(strings_intern(&strings, ""), 0);
    const char *first = strings.by_id.items[0];
    for (uint32_t at = 0; at < 2 * MANY; at++) {
        AUTO_FREE char *name = must_format("name %u", at % MANY);
        assert_int_equal(strings_intern(&strings, name), at % MANY + 1);
    }
    assert_ptr_equal(strings.by_id.items[0], first);
    assert_int_equal(strings_find(&strings, "absent"), NO_ID);
    strings_free(&strings);
}

RUN_TESTS(cmocka_unit_test(a_number_map_keeps_the_last_id_of_each_key),
          cmocka_unit_test(an_index_gives_every_id_under_one_hash),
          cmocka_unit_test(strings_get_dense_ids_and_never_move))
