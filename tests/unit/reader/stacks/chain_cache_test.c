#include "stacks/chain_cache.h"
#include "unit.h"

enum { CHAINS = 300000 };

static __uint128_t hash_of(uint64_t chain)
{
    return (__uint128_t)hash_pair(chain, 1) << 64 | hash_pair(chain, 2);
}

/* Adds each chain, and asks for it `repeats` times. Returns how many are still known at the end. */
static uint32_t count_kept(int repeats)
{
    struct chain_cache cache = {0};
    for (uint32_t chain = 0; chain < CHAINS; chain++) {
        assert_int_equal(chain_cache_get(&cache, hash_of(chain)), NO_ID);
        chain_cache_add(&cache, hash_of(chain), chain);
        for (int turn = 0; turn < repeats; turn++)
            assert_int_equal(chain_cache_get(&cache, hash_of(chain)), chain);
    }
    uint32_t kept = 0;
    for (uint32_t chain = 0; chain < CHAINS; chain++) {
        const uint32_t found = chain_cache_get(&cache, hash_of(chain));
        assert_true(found == chain || found == NO_ID);
        kept += found == chain;
    }
    chain_cache_free(&cache);
    return kept;
}

TEST(it_grows_while_chains_come_again)
{
    assert_int_equal(count_kept(2), CHAINS);
}

TEST(it_stays_small_when_none_does)
{
    assert_uint_in_range(count_kept(0), 1, CHAINS / 8);
}

RUN_TESTS(cmocka_unit_test(it_grows_while_chains_come_again), cmocka_unit_test(it_stays_small_when_none_does))
