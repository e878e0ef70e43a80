#include "unit.h"

#include "machine/space.h"

enum { ADDRESSES = 64, SPACES = 4, STEPS = 4000 };

static const struct module file = {.kind = MODULE_FILE};
static const struct module anonymous = {.kind = MODULE_PERF_MAP, .may_hold_jit_code = true};

static uint64_t bias_at(const struct space *space, uint64_t address)
{
    const struct mapping *mapping = space_find(space, address);
    return mapping ? mapping->bias : 0;
}

TEST(later_mappings_cover_earlier_ones_and_copies_stay_apart)
{
    struct space spaces[SPACES] = {0};
    uint64_t model[SPACES][ADDRESSES] = {0};
    uint64_t seed = 3;
    for (uint64_t step = 1; step <= STEPS; step++) {
        const uint64_t which = random_below(&seed, SPACES);
        const uint64_t start = random_below(&seed, ADDRESSES);
        const uint64_t end = start + random_below(&seed, MIN(ADDRESSES - start, 12) + 1);
        const uint64_t action = random_below(&seed, 10);
        if (action == 0) {
            space_copy(&spaces[which], &spaces[start % SPACES]);
            memmove(model[which], model[start % SPACES], sizeof model[0]);
        } else {
            space_map(&spaces[which], (struct mapping){start, end, step, action == 1 ? NULL : &file});
            for (uint64_t address = start; address < end; address++)
                model[which][address] = action == 1 ? 0 : step;
        }
        for (size_t each = 0; each < SPACES; each++)
            for (uint64_t address = 0; address < ADDRESSES; address++)
                assert_int_equal(bias_at(&spaces[each], address), model[each][address]);
    }
    for (size_t each = 0; each < SPACES; each++)
        space_clear(&spaces[each]);
}

TEST(jit_code_shows_through_anonymous_memory_but_not_through_a_file)
{
    struct space space = {0};
    space_map_jit_code(&space, (struct mapping){10, 20, 1, &file});
    space_map(&space, (struct mapping){0, 100, 2, &anonymous});
    space_map(&space, (struct mapping){15, 30, 3, &file});
    assert_int_equal(bias_at(&space, 9), 2);
    assert_int_equal(bias_at(&space, 10), 1);
    assert_int_equal(bias_at(&space, 15), 3);
    space_clear(&space);
}

RUN_TESTS(cmocka_unit_test(later_mappings_cover_earlier_ones_and_copies_stay_apart),
          cmocka_unit_test(jit_code_shows_through_anonymous_memory_but_not_through_a_file))
