/* That the tree has perf's shape is tested against perf, in tests/e2e/test_symbols.py. */
#include "binary/perf_tree.h"

#include "unit.h"

TEST(finds_just_the_ranges_that_were_inserted_and_not_erased)
{
    enum { COUNT = 300 };
    uint64_t seed = 2;
    bool present[COUNT] = {0};
    struct perf_tree *tree = perf_tree_new(COUNT);
    for (int step = 0; step < 3000; step++) {
        const uint32_t changed = (uint32_t)random_below(&seed, COUNT);
        if (present[changed])
            perf_tree_erase(tree, changed);
        else
            perf_tree_insert(tree, changed, changed * 10, changed * 10 + 5);
        present[changed] = !present[changed];
        for (uint32_t id = 0; id < COUNT; id++) {
            assert_int_equal(perf_tree_find(tree, id * 10 + 5), present[id] ? id : NO_ID);
            assert_int_equal(perf_tree_find(tree, id * 10 + 6), NO_ID);
        }
    }
    perf_tree_free(tree);
}

TEST(misses_an_outer_range_that_lies_left_of_an_inner_one)
{
    struct perf_tree *tree = perf_tree_new(2);
    perf_tree_insert(tree, 0, 20, 29);
    perf_tree_insert(tree, 1, 10, 99);
    assert_int_equal(perf_tree_find(tree, 15), 1);
    assert_int_equal(perf_tree_find(tree, 50), NO_ID);
    perf_tree_free(tree);
}

RUN_TESTS(cmocka_unit_test(finds_just_the_ranges_that_were_inserted_and_not_erased),
          cmocka_unit_test(misses_an_outer_range_that_lies_left_of_an_inner_one))
