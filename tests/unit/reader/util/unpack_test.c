/* Unpacking a piece at a time, against unpacking at once. The debug cache decides which of them a section gets. */
#include "packed.h"

enum { ROUNDS = 400, LARGEST = 300 << 10, SMALL = 3000 };

static bool unpack_in_pieces(uint64_t *seed, enum packing packing, struct bytes packed, uint8_t *to, size_t size)
{
    struct unpacker *unpacker = unpacker_new(packing, packed);
    bool is_sound = true;
    for (size_t at = 0, piece, taken = 0; is_sound && at < size; at += piece) {
        piece = 1 + random_below(seed, 1 + ((size - at - 1) >> random_below(seed, 8)));
        is_sound = unpacker_take(unpacker, to + at, piece);
        assert_uint_in_range(unpacker_taken(unpacker), taken, packed.size);
        taken = unpacker_taken(unpacker);
    }
    return unpacker_end(unpacker) && is_sound;
}

/* Returns whether both ways take the data. */
static bool assert_ways_agree(uint64_t *seed, enum packing packing, struct bytes packed, size_t size)
{
    AUTO_FREE uint8_t *at_once = must_allocate(size, 1);
    AUTO_FREE uint8_t *in_pieces = must_allocate(size, 1);
    const bool is_sound = unpack_exactly(packing, packed, at_once, size);
    assert_int_equal(unpack_in_pieces(seed, packing, packed, in_pieces, size), is_sound);
    if (is_sound)
        assert_memory_equal(in_pieces, at_once, size);
    return is_sound;
}

TEST(pieces_of_any_size_add_up_to_the_plain_bytes)
{
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        const enum packing packing = round % 2;
        const size_t size = 1 + (random_below(&seed, LARGEST) >> random_below(&seed, 16));
        AUTO_FREE uint8_t *plain = plain_bytes(&seed, size);
        AUTO_FREE uint8_t *found = must_allocate(size, 1);
        size_t packed_size;
        AUTO_FREE uint8_t *packed = packed_bytes(packing, (struct bytes){plain, size}, round % 7, &packed_size);
        assert_true(unpack_in_pieces(&seed, packing, (struct bytes){packed, packed_size}, found, size));
        assert_memory_equal(found, plain, size);
    }
}

struct sample {
    enum packing packing;
    uint64_t seed;
    uint8_t *packed;
    size_t size;
};

/* It has SMALL plain bytes. */
static struct sample sample_new(enum packing packing)
{
    struct sample sample = {packing, 2};
    AUTO_FREE uint8_t *plain = plain_bytes(&sample.seed, SMALL);
    sample.packed = packed_bytes(packing, (struct bytes){plain, SMALL}, 3, &sample.size);
    return sample;
}

static bool is_taken(struct sample *sample, size_t packed_size, size_t plain_size)
{
    return assert_ways_agree(&sample->seed, sample->packing, (struct bytes){sample->packed, packed_size}, plain_size);
}

TEST(data_that_is_cut_or_has_another_size_is_refused)
{
    for (enum packing packing = PACKED_WITH_ZLIB; packing <= PACKED_WITH_ZSTD; packing++) {
        struct sample sample = sample_new(packing);
        assert_true(is_taken(&sample, sample.size, SMALL));
        assert_false(is_taken(&sample, sample.size, SMALL - 1));
        assert_false(is_taken(&sample, sample.size, SMALL + 1));
        for (size_t size = 0; size < sample.size; size++)
            assert_false(is_taken(&sample, size, SMALL));
        free(sample.packed);
    }
}

static void flip_each_bit(enum packing packing)
{
    struct sample sample = sample_new(packing);
    for (size_t bit = 0; bit < 8 * sample.size; bit++) {
        sample.packed[bit / 8] ^= 1 << bit % 8;
        is_taken(&sample, sample.size, SMALL);
        sample.packed[bit / 8] ^= 1 << bit % 8;
    }
    free(sample.packed);
}

TEST(both_ways_agree_on_zlib_data_with_any_bit_flipped)
{
    flip_each_bit(PACKED_WITH_ZLIB);
}

TEST(both_ways_agree_on_zstd_data_with_any_bit_flipped)
{
    flip_each_bit(PACKED_WITH_ZSTD);
}

TEST(both_ways_agree_on_every_zlib_header)
{
    struct sample sample = sample_new(PACKED_WITH_ZLIB);
    size_t taken = 0;
    /* Only multiples of 31 pass the header's own check, and flipped bits give the others. */
    for (unsigned header = 0; header <= UINT16_MAX; header += 31) {
        sample.packed[0] = (uint8_t)(header >> 8);
        sample.packed[1] = (uint8_t)header;
        taken += is_taken(&sample, sample.size, SMALL);
    }
    assert_true(taken > 0);
    free(sample.packed);
}

TEST(both_ways_agree_on_padding_after_the_data)
{
    for (enum packing packing = PACKED_WITH_ZLIB; packing <= PACKED_WITH_ZSTD; packing++) {
        struct sample sample = sample_new(packing);
        for (size_t size = sample.size + 1; size < sample.size + 20; size++) {
            sample.packed = must_resize(sample.packed, size, 1);
            sample.packed[size - 1] = 0;
            assert_int_equal(is_taken(&sample, size, SMALL), packing == PACKED_WITH_ZLIB);
        }
        free(sample.packed);
    }
}

TEST(zstd_data_may_have_several_frames)
{
    struct sample sample = sample_new(PACKED_WITH_ZSTD);
    sample.packed = must_resize(sample.packed, 2, sample.size);
    memcpy(sample.packed + sample.size, sample.packed, sample.size);
    assert_true(is_taken(&sample, 2 * sample.size, 2 * (size_t)SMALL));
    assert_false(is_taken(&sample, 2 * sample.size, SMALL));
    free(sample.packed);
}

/* As `zstd --long=28` writes when it does not know the size beforehand. */
RUN_TESTS(cmocka_unit_test(pieces_of_any_size_add_up_to_the_plain_bytes),
          cmocka_unit_test(data_that_is_cut_or_has_another_size_is_refused),
          cmocka_unit_test(both_ways_agree_on_zlib_data_with_any_bit_flipped),
          cmocka_unit_test(both_ways_agree_on_zstd_data_with_any_bit_flipped),
          cmocka_unit_test(both_ways_agree_on_every_zlib_header),
          cmocka_unit_test(both_ways_agree_on_padding_after_the_data),
          cmocka_unit_test(zstd_data_may_have_several_frames))
