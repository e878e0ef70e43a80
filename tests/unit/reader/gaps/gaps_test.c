#include "gaps/gaps.h"

#include "gaps/wording.h"
#include "unit.h"

static struct gap counted(enum gap_cause cause, const char *owner, uint64_t samples)
{
    return (struct gap){cause, owner, .samples = samples, .is_counted = true};
}

static void fill_at_random(struct gaps *gaps, uint64_t *seed)
{
    static const char *const texts[] = {NULL, "", "a", "b"};
    const char *label = texts[1 + random_below(seed, 3)];
    *gaps = (struct gaps){.recordings = 1, .samples = random_below(seed, 1000)};
    for (uint64_t left = random_below(seed, 30); left; left--) {
        struct gap gap = {GAP_LOST + random_below(seed, 8), texts[random_below(seed, 4)], texts[random_below(seed, 4)]};
        gap.samples = random_below(seed, 20);
        gap.is_counted = random_below(seed, 8);
        gap.amounts[0] = random_next(seed) >> random_below(seed, 64);
        gap.circumstances = 1U << random_below(seed, 8);
        gap.buffer_size = random_below(seed, 1 << 30);
        gaps_add_of(gaps, label, gap);
    }
}

static char *listing(const struct gaps *gaps)
{
    char *text = must_format("%zu %zu", (size_t)gaps->recordings, (size_t)gaps->samples);
    AUTO_FREE struct gap *all = gaps_sorted(gaps);
    for (const struct gap *gap = all; gap < all + gaps->list.count; gap++) {
        AUTO_FREE char *line = gap_line(gaps, gap);
        append_format(&text, "\n%s %s %zu %x %s", gap->example, gap->owner, (size_t)gap->recordings, gap->circumstances,
                      line);
    }
    return text;
}

TEST(any_order_and_grouping_of_merges_gives_the_same)
{
    enum { PARTS = 6 };
    for (uint64_t seed = 1, round = 0; round < 100; round++) {
        struct gaps parts[PARTS];
        struct gaps in_order = {0};
        for (size_t at = 0; at < PARTS; at++) {
            fill_at_random(&parts[at], &seed);
            gaps_merge(&in_order, &parts[at], ALL_ASPECTS);
        }
        for (size_t left = PARTS; left > 1; left--) {
            const size_t taken = random_below(&seed, left);
            struct gaps part = parts[taken];
            parts[taken] = parts[left - 1];
            gaps_merge(&parts[random_below(&seed, left - 1)], &part, ALL_ASPECTS);
            gaps_free(&part);
        }
        AUTO_FREE char *expected = listing(&in_order);
        AUTO_FREE char *found = listing(&parts[0]);
        assert_string_equal(found, expected);
        gaps_free(&in_order);
        gaps_free(&parts[0]);
    }
}

TEST(the_worst_come_first_and_a_loss_is_never_negligible)
{
    struct gaps gaps = {.samples = 10000};
    gaps_add_of(&gaps, "a", counted(GAP_STRIPPED, "small", 10));
    gaps_add_of(&gaps, "a", (struct gap){GAP_MAPS_TIMED_OUT});
    gaps_add_of(&gaps, "a", counted(GAP_LOST, NULL, 1));
    gaps_add_of(&gaps, "a", counted(GAP_NO_FILE, "large", 5000));
    gaps_add_left_out(&gaps, "b", 1);
    const enum gap_cause expected[] = {GAP_LEFT_OUT, GAP_NO_FILE, GAP_LOST, GAP_MAPS_TIMED_OUT, GAP_STRIPPED};
    AUTO_FREE struct gap *all = gaps_sorted(&gaps);
    for (size_t at = 0; at < LENGTH_OF(expected); at++) {
        assert_int_equal(all[at].cause, expected[at]);
        assert_int_equal(gap_is_negligible(&gaps, &all[at]), expected[at] == GAP_STRIPPED);
    }
    gaps_free(&gaps);
}

TEST(a_result_without_names_misses_none_unless_they_chose_its_samples)
{
    struct gaps part = {0};
    struct gaps total = {0};
    gaps_add(&part, &(struct gap){GAP_STRIPPED, "unseen"});
    gaps_add(&part, &(struct gap){GAP_STRIPPED, "filtered", .circumstances = FILTERS_BY_NAME});
    gaps_merge(&total, &part, ASPECT_STACKS);
    assert_int_equal(total.list.count, 1);
    assert_string_equal(total.list.items[0].owner, "filtered");
    gaps_free(&part);
    gaps_free(&total);
}

TEST(of_thousands_the_least_are_only_counted_and_losses_stay)
{
    struct gaps part = {.samples = 100000};
    struct gaps total = {0};
    gaps_add_of(&part, "a", counted(GAP_LOST, NULL, 1));
    for (int at = 0; at < 3000; at++) {
        AUTO_FREE char *name = must_format("%d.so", at);
        gaps_add_of(&part, "a", counted(GAP_NO_FILE, name, 1000));
    }
    gaps_merge(&total, &part, ALL_ASPECTS);
    uint64_t samples = 0;
    for (size_t at = 0; at < total.list.count; at++)
        samples += total.list.items[at].samples;
    assert_int_equal(total.list.count, 1002);
    assert_int_equal(samples, 3000 * 1000 + 1);
    assert_int_equal(gaps_missed_samples(&total), 1);
    gaps_free(&part);
    gaps_free(&total);
}

RUN_TESTS(cmocka_unit_test(any_order_and_grouping_of_merges_gives_the_same),
          cmocka_unit_test(the_worst_come_first_and_a_loss_is_never_negligible),
          cmocka_unit_test(a_result_without_names_misses_none_unless_they_chose_its_samples),
          cmocka_unit_test(of_thousands_the_least_are_only_counted_and_losses_stay))
