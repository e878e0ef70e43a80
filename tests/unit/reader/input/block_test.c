#include "unit.h"

#include "input/block.h"

enum { BLOCKS = 40 };

TEST(blocks_past_the_budget_keep_their_contents)
{
    struct block_pool *pool = block_pool_new(2 * BLOCK_SIZE);
    struct block *blocks[BLOCKS];
    for (size_t at = 0; at < BLOCKS; at++) {
        blocks[at] = block_take(pool);
        blocks[at]->data[0] = blocks[at]->data[BLOCK_SIZE - 1] = (uint8_t)at;
    }
    for (size_t at = 0; at < BLOCKS; at++)
        assert_int_equal(blocks[at]->data[0] + blocks[at]->data[BLOCK_SIZE - 1], 2 * at);
    block_pool_free(pool);
}

TEST(a_block_is_used_again_only_after_its_last_user)
{
    struct block_pool *pool = block_pool_new(8 * BLOCK_SIZE);
    struct block *block = block_share(block_take(pool));
    block_release(block);
    assert_ptr_not_equal(block_take(pool), block);
    block_release(block);
    assert_ptr_equal(block_take(pool), block);
    block_pool_free(pool);
}

RUN_TESTS(cmocka_unit_test(blocks_past_the_budget_keep_their_contents),
          cmocka_unit_test(a_block_is_used_again_only_after_its_last_user))
