/* Answers that are added, saved and found again, against a function that makes each address's answer. */
#include "binary/dwarf/answers.h"
#include "reader/symbols/scene.h"

enum { SEED = 7, ADDRESSES = 300, THREADS = 4 };

#define ENTRY "binaries/answers.cached"

static char *entry_path(const struct scene *scene)
{
    return must_format("%s/" ENTRY, scene->binary_cache->cache_folder);
}

static struct answers *open_answers(const struct scene *scene, uint64_t seed)
{
    return answers_new((struct cache_entry){entry_path(scene), seed, scene->binary_cache});
}

/* As a new run does. */
static struct answers *save_and_reopen(const struct scene *scene, struct answers *answers)
{
    answers_save(answers);
    assert_false(answers_have_news(answers));
    answers_free(answers);
    return open_answers(scene, SEED);
}

/* Every hundredth address, and so the first, has the most levels. */
static struct answer answer_for(uint64_t address, bool has_lines, struct source_level levels[MAX_INLINE_DEPTH])
{
    static const char *const names[] = {"", "main", "_ZN4shop5tallyEv", "/src/a.c", "é\n\xff"};
    const size_t count = address % 100 ? address % 4 : MAX_INLINE_DEPTH;
    for (size_t at = 0; at < count; at++) {
        const uint64_t bits = hash_pair(address, at);
        levels[at] = (struct source_level){names[bits % LENGTH_OF(names)], ""};
        if (has_lines)
            levels[at] = (struct source_level){levels[at].function,    names[(bits >> 8) % LENGTH_OF(names)],
                                               (uint32_t)bits,         (uint32_t)(bits >> 8),
                                               (uint32_t)(bits >> 16), (uint32_t)(bits >> 32)};
    }
    return (struct answer){has_lines, true, count, levels};
}

static void add(struct answers *answers, uint64_t address, bool has_lines, bool may_be_saved)
{
    struct source_level levels[MAX_INLINE_DEPTH];
    struct answer answer = answer_for(address, has_lines, levels);
    answer.may_be_saved = may_be_saved;
    answers_add(answers, address, &answer);
}

/* An answer that is there must be right. */
static bool has(struct answers *answers, uint64_t address, bool with_lines)
{
    struct source_level expected[MAX_INLINE_DEPTH];
    struct source_level found[MAX_INLINE_DEPTH];
    struct answer answer = {with_lines, .levels = found};
    if (!answers_find(answers, address, &answer))
        return false;
    assert_int_equal(answer.count, answer_for(address, with_lines, expected).count);
    for (size_t at = 0; at < answer.count; at++) {
        assert_string_equal(found[at].function, expected[at].function);
        assert_string_equal(found[at].file, expected[at].file);
        assert_memory_equal(&found[at].line, &expected[at].line, 4 * sizeof(uint32_t));
    }
    return true;
}

TEST(later_runs_find_just_what_may_be_saved_and_lines_only_if_it_had_them)
{
    enum known { NOTHING, NAMES, LINES } known[ADDRESSES] = {NOTHING};
    uint64_t seed = 1;
    struct answers *answers = open_answers(*state, SEED);
    for (int step = 1; step < 6000; step++) {
        const size_t at = random_below(&seed, ADDRESSES);
        const uint64_t address = at % 2 ? UINT64_MAX - at / 2 : at;
        assert_int_equal(has(answers, address, false), known[at] >= NAMES);
        assert_int_equal(has(answers, address, true), known[at] == LINES);
        const enum known added = random_below(&seed, 8) ? NAMES : LINES;
        add(answers, address, added == LINES, at % 7);
        known[at] = MAX(known[at], added);
        if (step % 500)
            continue;
        answers = save_and_reopen(*state, answers);
        for (size_t unsaved = 0; unsaved < ADDRESSES; unsaved += 7)
            known[unsaved] = NOTHING;
    }
    answers_free(answers);
}

TEST(only_an_answer_that_an_entry_can_take_is_news)
{
    struct answers *answers = open_answers(*state, SEED);
    add(answers, 1, true, false);
    assert_false(answers_have_news(answers));
    add(answers, 2, true, true);
    assert_true(answers_have_news(answers));
    answers = save_and_reopen(*state, answers);
    assert_true(has(answers, 2, true));
    assert_false(answers_have_news(answers));
    answers_free(answers);

    answers = answers_new((struct cache_entry){0});
    add(answers, 2, true, true);
    assert_true(has(answers, 2, true));
    assert_false(answers_have_news(answers));
    answers_free(answers);
}

TEST(a_very_large_entry_keeps_only_what_the_latest_run_used)
{
    enum { DEEP_ANSWERS = 1100 };
    struct answers *answers = open_answers(*state, SEED);
    for (uint64_t at = 0; at < DEEP_ANSWERS; at++)
        add(answers, 100 * at, true, true);
    answers = save_and_reopen(*state, answers);
    assert_true(has(answers, 100, true));
    add(answers, 1, true, true);
    answers = save_and_reopen(*state, answers);
    assert_true(has(answers, 100, true) && has(answers, 1, true));
    assert_false(has(answers, 200, true));
    answers_free(answers);
}

enum { FEW = 3 };

/* An entry for the addresses from 1 to FEW. The caller frees it. */
static uint8_t *small_entry(const struct scene *scene, size_t *size)
{
    struct answers *answers = open_answers(scene, SEED);
    for (uint64_t address = 1; address <= FEW; address++)
        add(answers, address, true, true);
    answers_free(save_and_reopen(scene, answers));
    AUTO_FREE char *path = entry_path(scene);
    return (uint8_t *)read_text(path, size, NULL);
}

static struct answers *open_bytes(struct scene *scene, const uint8_t *bytes, size_t size, uint64_t seed)
{
    AUTO_FREE char *path = entry_path(scene);
    /* Some file systems flush a file that is written over. */
    unlink(path);
    put_file(scene, "/.cache/perfhost/" ENTRY, "w", (struct bytes){bytes, size});
    chmod(path, S_IRUSR | S_IWUSR);
    return open_answers(scene, seed);
}

static size_t count_believed(struct scene *scene, const uint8_t *bytes, size_t size, uint64_t seed)
{
    struct answers *answers = open_bytes(scene, bytes, size, seed);
    size_t count = 0;
    for (uint64_t address = 1; address <= FEW; address++)
        count += has(answers, address, true);
    answers_free(answers);
    return count;
}

TEST(an_entry_with_a_changed_byte_another_size_or_another_seed_is_not_believed)
{
    size_t size;
    AUTO_FREE uint8_t *entry = small_entry(*state, &size);
    assert_int_equal(count_believed(*state, entry, size, SEED), FEW);
    assert_int_equal(count_believed(*state, entry, size, SEED + 1), 0);
    assert_int_equal(count_believed(*state, entry, size + 1, SEED), 0);
    for (size_t at = 0; at < size; at++) {
        assert_int_equal(count_believed(*state, entry, at, SEED), 0);
        entry[at] ^= 1 << at % 8;
        assert_int_equal(count_believed(*state, entry, size, SEED), 0);
        entry[at] ^= 1 << at % 8;
    }
}

TEST(a_damaged_entry_whose_checksum_fits_leads_to_no_read_out_of_bounds)
{
    enum { ROUNDS = 1500 };
    size_t size;
    AUTO_FREE uint8_t *entry = small_entry(*state, &size);
    uint64_t seed = 3;
    size_t believed = 0;
    for (int round = 0; round < ROUNDS; round++) {
        AUTO_FREE uint8_t *changed = memcpy(must_allocate(size, 1), entry, size);
        changed[random_below(&seed, size)] = (uint8_t)random_below(&seed, round % 2 ? 8 : 256);
        *(uint64_t *)changed = hash_bytes(changed + sizeof(uint64_t), size - sizeof(uint64_t), SEED);
        struct answers *answers = open_bytes(*state, changed, size, SEED);
        struct source_level levels[MAX_INLINE_DEPTH];
        struct answer answer = {true, .levels = levels};
        believed += answers_find(answers, FEW, &answer);
        for (size_t at = 0; at < answer.count; at++)
            assert_true(strlen(levels[at].function) < size && strlen(levels[at].file) < size);
        add(answers, FEW + 2, true, true);
        answers = round % 10 ? answers : save_and_reopen(*state, answers);
        assert_true(has(answers, FEW + 2, false));
        answers_free(answers);
    }
    assert_uint_in_range(believed, 1, ROUNDS - 1);
}

static void add_what_is_missing(void *answers, size_t thread)
{
    for (uint64_t address = 0; address < 10 * (uint64_t)ADDRESSES; address++)
        if (!answers_find(answers, address, &(struct answer){.has_lines = thread == 1}))
            add(answers, address, thread == 1, true);
}

TEST(threads_that_add_at_once_lose_no_answer_and_no_lines)
{
    struct answers *answers = open_answers(*state, SEED);
    struct background *background = background_new(THREADS);
    background_share(background, THREADS, add_what_is_missing, answers);
    background_free(background);
    for (uint64_t address = 0; address < 10 * (uint64_t)ADDRESSES; address++)
        assert_true(has(answers, address, true));
    answers_free(answers);
}

RUN_TESTS(SCENE_TEST(later_runs_find_just_what_may_be_saved_and_lines_only_if_it_had_them),
          SCENE_TEST(only_an_answer_that_an_entry_can_take_is_news),
          SCENE_TEST(a_very_large_entry_keeps_only_what_the_latest_run_used),
          SCENE_TEST(an_entry_with_a_changed_byte_another_size_or_another_seed_is_not_believed),
          SCENE_TEST(a_damaged_entry_whose_checksum_fits_leads_to_no_read_out_of_bounds),
          SCENE_TEST(threads_that_add_at_once_lose_no_answer_and_no_lines))
