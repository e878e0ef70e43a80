#include "runner/made_profile.h"

static void assert_same_tuples(const struct tuples *a, const struct tuples *b)
{
    assert_int_equal(a->words.count, b->words.count);
    assert_memory_equal(a->words.items, b->words.items, a->words.count * sizeof(uint32_t));
}

TEST(sorting_hides_the_order_in_which_costs_came)
{
    enum { COSTS = 2000 };
    struct profile profiles[2] = {0};
    for (int side = 0; side < 2; side++) {
        for (uint64_t at = 0; at < COSTS; at++) {
            uint64_t seed = 8 * (side ? at : COSTS - 1 - at);
            const uint64_t bits = random_next(&seed);
            AUTO_FREE char *stack =
                must_format(bits & 1 ? "f%d,f%d,f%d" : "f%d,f%d", (int)(bits % 7), (int)(bits % 11), (int)(bits % 13));
            add_cost(&profiles[side], labels_for(&profiles[side], "cycles", bits & 2 ? "a" : "b"), stack, 1, bits % 99);
        }
        profile_sort(&profiles[side]);
    }
    assert_same_tuples(&profiles[0].places, &profiles[1].places);
    assert_same_tuples(&profiles[0].labels, &profiles[1].labels);
    assert_same_tuples(&profiles[0].stacks, &profiles[1].stacks);
    assert_int_equal(profiles[0].costs.list.count, profiles[1].costs.list.count);
    assert_memory_equal(profiles[0].costs.list.items, profiles[1].costs.list.items,
                        profiles[0].costs.list.count * sizeof(struct cost));
    profile_free(&profiles[0]);
    profile_free(&profiles[1]);
}

TEST(unmarking_joins_a_cut_stack_with_its_like_and_leaves_none_empty)
{
    struct profile *profile = profile_in(*state);
    const struct labels labels = labels_for(profile, "cycles", "app");
    add_cost(profile, labels, "main,lex", 1, 1);
    add_cost(profile, labels, "[truncated],main,lex", 2, 2);
    add_cost(profile, labels, "[truncated]", 4, 4);
    profile_unmark_stacks(profile);
    profile_sort(profile);
    assert_int_equal(profile->costs.list.count, 2);
    assert_int_equal(tuples_get(&profile->stacks, 0).count, 1);
    assert_int_equal(profile->costs.list.items[1].samples, 3);
}

RUN_TESTS(cmocka_unit_test(sorting_hides_the_order_in_which_costs_came),
          PROFILE_TEST(unmarking_joins_a_cut_stack_with_its_like_and_leaves_none_empty))
