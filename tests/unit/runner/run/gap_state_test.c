#include "run/gap_state.h"

#include <endian.h>

#include "run/gap_summary.h"
#include "unit.h"

/* It frees the output. */
static struct gaps read_back(struct output *output, void (*read)(struct gaps *gaps, struct cursor *in))
{
    struct gaps gaps = {0};
    struct cursor in = cursor_over(output_bytes(output).data, output_bytes(output).size, BYTE_ORDER != LITTLE_ENDIAN);
    read(&gaps, &in);
    assert_false(in.overran || in.left);
    output_free(output);
    return gaps;
}

static struct gaps saved_again(struct gaps gaps)
{
    struct output *output = output_to_memory();
    gaps_write(&gaps, output);
    gaps_free(&gaps);
    return read_back(output, gaps_read);
}

static void assert_of_1_1(uint64_t kind, const char *pattern, uint64_t missed, const char *expected)
{
    const uint64_t numbers[] = {1, 100, 1, kind, 1, 7, 2, 9};
    struct output *output = output_to_memory();
    for (size_t at = 0; at < LENGTH_OF(numbers); at++)
        output_write(output, &(uint64_t){htole64(numbers[at])}, sizeof(uint64_t));
    output_write(output, pattern, strlen(pattern) + 1);
    output_write(output, "a", 2);
    struct gaps gaps = saved_again(read_back(output, gaps_read_of_1_1));
    AUTO_FREE char *text = gaps_describe(&gaps, true, &(struct settings){0});
    assert_string_equal(text, expected);
    assert_int_equal(gaps_missed_samples(&gaps), missed);
    assert_int_equal(gaps_exit_code(&gaps), kind == 1 ? EXIT_DAMAGED : EXIT_DONE);
    gaps_free(&gaps);
}

#define CURE "Record with a larger buffer (-m) or a lower rate (-F)."
#define DAMAGE "Damaged, so only the whole records were used. Copy it again, or record it again."

TEST(the_sentences_of_1_1_are_carried_and_its_losses_count)
{
    assert_of_1_1(1, DAMAGE, 0, "\na: " DAMAGE);
    assert_of_1_1(2, "Lost while recording: %n record%s in %n chunk%s; %n sample%s. " CURE, 9,
                  "\na: Lost while recording: 7 records in 2 chunks; 9 samples. " CURE);
    assert_of_1_1(2, "The kernel throttled sampling %n time%s, and took no samples meanwhile.", 70,
                  "\na: The kernel throttled sampling 7 times, and took no samples meanwhile.");
    assert_of_1_1(3, "100%%.so, in %p of the samples: none.", 0, "\na: 100%.so, in 7.0% of the samples: none.");
    assert_of_1_1(5, "%n %n %n %n %w %d %", 0, "\na: 7 2 9 n w d ");
}

TEST(a_gap_is_saved_whole)
{
    const struct gap gap = {GAP_NO_FILE, "owner", "subject", "detail", "place", 1, true, {2, 3, 4}, 5, 6, 7, "example"};
    struct gaps gaps = {.recordings = 8, .samples = 9};
    gaps_add(&gaps, &gap);
    gaps = saved_again(gaps);
    const struct gap *sum = gaps_add(&gaps, &(struct gap){GAP_NO_FILE, "owner", "subject", "detail", "place", 0, true});
    assert_true(gaps.list.count == 1 && gaps.recordings == 8 && gaps.samples == 9);
    assert_true(sum->samples == 1 && sum->is_counted && sum->circumstances == 5 && sum->buffer_size == 6 &&
                sum->recordings == 7);
    assert_memory_equal(sum->amounts, gap.amounts, sizeof gap.amounts);
    assert_string_equal(sum->example, "example");
    gaps_free(&gaps);
}

RUN_TESTS(cmocka_unit_test(the_sentences_of_1_1_are_carried_and_its_losses_count),
          cmocka_unit_test(a_gap_is_saved_whole))
