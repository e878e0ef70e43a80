/* Parts of a compressed section, loaded by way of the debug cache, against its plain bytes. */
#include <fcntl.h>

#include "binary/dwarf/paged_section.h"
#include "packed.h"
#include "reader/symbols/scene.h"

enum { PAGE = 4 << 10, PIECE = 1 << 20, USUAL_SIZE = 2 * PIECE + PAGE + 5, LOADS = 40, THREADS = 4 };

struct subject {
    struct scene *scene;
    uint64_t seed;
    uint8_t *plain;
    uint8_t *packed_bytes;
    struct packed_section packed;
    char *path;
    uint64_t entry_seed;
    /* While it is open. */
    uint8_t *room;
    struct paged_section *section;
    atomic_size_t wrong_loads;
};

static struct subject subject_new(struct scene *scene, enum packing packing, size_t size)
{
    struct subject subject = {scene, size, .packed = {packing, .plain_size = size}};
    subject.path = must_format("%s/binaries/section.cached", scene->binary_cache->cache_folder);
    subject.plain = plain_bytes(&subject.seed, size);
    /* One string crosses pages, and the last has no end. */
    memset(subject.plain + PAGE - 10, 'x', 2 * (size_t)PAGE);
    subject.plain[size - 1] = 'x';
    subject.packed.bytes.data = subject.packed_bytes =
        packed_bytes(packing, (struct bytes){subject.plain, size}, 1, &subject.packed.bytes.size);
    return subject;
}

static void close_section(struct subject *subject)
{
    paged_section_close(subject->section);
    free(subject->room);
}

static void subject_free(struct subject *subject)
{
    close_section(subject);
    unlink(subject->path);
    free(subject->path);
    free(subject->plain);
    free(subject->packed_bytes);
}

/* As a new run does. */
static void reopen(struct subject *subject)
{
    close_section(subject);
    subject->room = must_allocate(subject->packed.plain_size, 1);
    subject->section = paged_section_open(
        subject->packed, subject->room,
        (struct cache_entry){must_copy(subject->path), subject->entry_seed, subject->scene->binary_cache});
    assert_non_null(subject->section);
}

static void fill_cache(struct subject *subject)
{
    unlink(subject->path);
    reopen(subject);
    assert_true(paged_section_is_unpacking(subject->section));
    assert_true(paged_section_unpack(subject->section));
    assert_false(paged_section_is_unpacking(subject->section));
}

static bool loads_right(struct subject *subject, size_t offset, size_t size)
{
    return paged_section_load(subject->section, offset, size) &&
           memcmp(subject->room + offset, subject->plain + offset, MIN(size, subject->packed.plain_size - offset)) == 0;
}

static void load_at_random(void *argument, size_t thread)
{
    struct subject *subject = argument;
    uint64_t seed = subject->seed + thread * PIECE;
    for (int load = 0; load < LOADS; load++) {
        const size_t offset = random_below(&seed, subject->packed.plain_size);
        subject->wrong_loads += !loads_right(subject, offset, random_below(&seed, PIECE) >> random_below(&seed, 20));
    }
}

static void assert_loads_right(struct subject *subject)
{
    background_share(subject->scene->binary_cache->background, THREADS, load_at_random, subject);
    assert_int_equal(subject->wrong_loads, 0);
    assert_true(loads_right(subject, 0, SIZE_MAX));
}

static struct scene *with_threads(struct scene *scene, uint32_t threads)
{
    scene->options.threads = threads;
    new_run(scene);
    return scene;
}

TEST(any_part_loads_right_and_a_later_run_needs_only_the_entry)
{
    const size_t sizes[] = {3 * (size_t)PAGE, PIECE - 1, PIECE, PIECE + 1, USUAL_SIZE};
    for (size_t at = 0; at < 2 * LENGTH_OF(sizes); at++) {
        struct subject subject = subject_new(with_threads(*state, 1 + at % 3), at % 2, sizes[at / 2]);
        fill_cache(&subject);
        assert_loads_right(&subject);
        memset(subject.packed_bytes, 0, subject.packed.bytes.size);
        reopen(&subject);
        assert_false(paged_section_is_unpacking(subject.section));
        assert_true(paged_section_unpack(subject.section));
        assert_loads_right(&subject);
        subject_free(&subject);
    }
}

TEST(only_the_pages_of_a_string_are_loaded_for_it)
{
    struct subject subject = subject_new(*state, PACKED_WITH_ZSTD, USUAL_SIZE);
    fill_cache(&subject);
    assert_true(paged_section_load_string(subject.section, PAGE - 10));
    assert_true(strlen((char *)subject.room + PAGE - 10) >= 2 * (size_t)PAGE);
    assert_string_equal((char *)subject.room + PAGE - 10, (char *)subject.plain + PAGE - 10);
    for (size_t at = 4 * (size_t)PAGE; at < USUAL_SIZE; at++)
        assert_int_equal(subject.room[at], 0);
    assert_false(paged_section_load_string(subject.section, USUAL_SIZE - 1));
    assert_false(paged_section_load_string(subject.section, UINT64_MAX));
    subject_free(&subject);
}

static void unpack_or_load(void *argument, size_t thread)
{
    struct subject *subject = argument;
    if (thread)
        load_at_random(subject, thread);
    else
        subject->wrong_loads += !paged_section_unpack(subject->section);
}

TEST(other_threads_load_while_the_section_is_unpacked)
{
    struct subject subject = subject_new(with_threads(*state, THREADS), PACKED_WITH_ZLIB, USUAL_SIZE);
    for (int round = 0; round < 10; round++, subject.seed += LOADS) {
        unlink(subject.path);
        reopen(&subject);
        background_share(subject.scene->binary_cache->background, THREADS, unpack_or_load, &subject);
        assert_int_equal(subject.wrong_loads, 0);
    }
    subject_free(&subject);
}

TEST(an_entry_that_is_damaged_even_while_in_use_is_removed_and_done_without)
{
    struct subject subject = subject_new(with_threads(*state, THREADS), PACKED_WITH_ZLIB, USUAL_SIZE);
    for (int round = 0; round < 12; round++) {
        fill_cache(&subject);
        const int entry = open(subject.path, O_RDWR);
        const size_t offset = random_below(&subject.seed, USUAL_SIZE);
        if (round % 3 == 0) {
            assert_int_equal(ftruncate(entry, (off_t)offset), 0);
        } else if (round % 3 == 1) {
            assert_int_equal(pwrite(entry, &(uint8_t){subject.plain[offset] ^ 1}, 1, (off_t)offset), 1);
        } else {
            subject.entry_seed++;
            reopen(&subject);
        }
        close(entry);
        assert_loads_right(&subject);
        assert_int_equal(access(subject.path, F_OK), -1);
    }
    subject_free(&subject);
}

TEST(a_page_does_not_pass_in_anothers_place_even_with_its_checksum)
{
    struct subject subject = subject_new(*state, PACKED_WITH_ZSTD, USUAL_SIZE);
    fill_cache(&subject);
    const int entry = open(subject.path, O_RDWR);
    uint64_t checksum;
    assert_int_equal(pread(entry, &checksum, sizeof checksum, USUAL_SIZE), sizeof checksum);
    assert_int_equal(pwrite(entry, &checksum, sizeof checksum, USUAL_SIZE + sizeof checksum), sizeof checksum);
    assert_int_equal(pwrite(entry, subject.plain, PAGE, PAGE), PAGE);
    close(entry);
    reopen(&subject);
    assert_true(loads_right(&subject, PAGE, PAGE));
    subject_free(&subject);
}

TEST(a_damaged_section_gives_nothing_and_leaves_no_entry)
{
    struct subject subject = subject_new(*state, PACKED_WITH_ZLIB, USUAL_SIZE);
    subject.packed_bytes[subject.packed.bytes.size - 1] ^= 1;
    reopen(&subject);
    assert_false(paged_section_unpack(subject.section));
    assert_false(paged_section_load(subject.section, 0, 1));
    assert_int_equal(access(subject.path, F_OK), -1);
    subject_free(&subject);
}

TEST(a_run_that_ends_early_leaves_no_entry)
{
    struct subject subject = subject_new(*state, PACKED_WITH_ZSTD, USUAL_SIZE);
    reopen(&subject);
    subject.scene->binary_cache->abandoned = true;
    assert_false(paged_section_unpack(subject.section));
    assert_int_equal(access(subject.path, F_OK), -1);
    subject_free(&subject);
}

TEST(a_damaged_entry_that_is_met_as_the_run_ends_is_known_to_be_lost)
{
    struct subject subject = subject_new(*state, PACKED_WITH_ZSTD, USUAL_SIZE);
    fill_cache(&subject);
    assert_int_equal(truncate(subject.path, 0), 0);
    assert_false(paged_section_is_lost(subject.section));
    subject.scene->binary_cache->abandoned = true;
    assert_false(paged_section_load(subject.section, 0, 1));
    assert_true(paged_section_is_lost(subject.section));
    subject_free(&subject);
}

TEST(a_zstd_window_that_is_too_large_for_pieces_costs_only_the_entry)
{
    /* The magic number, no flags, a window of 2^31 bytes, and a last block of 3 bytes as they are. */
    static const uint8_t frame[] = {0x28, 0xb5, 0x2f, 0xfd, 0, (31 - 10) << 3, 3 << 3 | 1, 0, 0, 'a', 'b', 'c'};
    struct subject subject = subject_new(*state, PACKED_WITH_ZSTD, USUAL_SIZE);
    subject.packed = (struct packed_section){PACKED_WITH_ZSTD, {frame, sizeof frame}, 3};
    reopen(&subject);
    assert_true(paged_section_unpack(subject.section) && paged_section_load(subject.section, 0, 3));
    assert_memory_equal(subject.room, "abc", 3);
    assert_int_equal(access(subject.path, F_OK), -1);
    subject_free(&subject);
}

RUN_TESTS(SCENE_TEST(any_part_loads_right_and_a_later_run_needs_only_the_entry),
          SCENE_TEST(only_the_pages_of_a_string_are_loaded_for_it),
          SCENE_TEST(other_threads_load_while_the_section_is_unpacked),
          SCENE_TEST(an_entry_that_is_damaged_even_while_in_use_is_removed_and_done_without),
          SCENE_TEST(a_page_does_not_pass_in_anothers_place_even_with_its_checksum),
          SCENE_TEST(a_damaged_section_gives_nothing_and_leaves_no_entry),
          SCENE_TEST(a_run_that_ends_early_leaves_no_entry),
          SCENE_TEST(a_damaged_entry_that_is_met_as_the_run_ends_is_known_to_be_lost),
          SCENE_TEST(a_zstd_window_that_is_too_large_for_pieces_costs_only_the_entry))
