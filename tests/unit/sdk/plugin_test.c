/* The C SDK, on the real host. */
#include <perfhost/plugin.h>

/* After the SDK, since cmocka has a macro named fail. */
#include "hosted.h"
#include "unit.h"

static int start_host(void **state)
{
    *state = hosted_new((ph_script){0}, "");
    return 0;
}

static int stop_host(void **state)
{
    hosted_free(*state);
    return 0;
}

static void assert_printed(struct hosted *hosted, const char *expected)
{
    ph_print_char(hosted->host, '\0');
    assert_string_equal(hosted->output->buffer, expected);
    hosted->output->room.cursor = hosted->output->buffer;
}

TEST(numbers_print_as_printf_prints_them)
{
    struct hosted *hosted = *state;
    uint64_t seed = 5;
    uint64_t power = 1;
    for (int round = 0; round < 4000; round++, power *= round % 2 ? 1 : 10) {
        const uint64_t value = round < 40    ? power - round % 2
                               : round == 40 ? 1ULL << 63
                                             : random_next(&seed) >> round % 64;
        ph_print_unsigned(hosted->host, value);
        ph_print_signed(hosted->host, (int64_t)value);
        ph_print_hex(hosted->host, value);
        AUTO_FREE char *expected = must_format("%" PRIu64 "%" PRId64 "%" PRIx64, value, (int64_t)value, value);
        assert_printed(hosted, expected);
    }
}

static void assert_formats(uint64_t value)
{
    AUTO_FREE char *expected = must_format("%" PRIu64 "##", value);
    char room[1 + PH_NUMBER_SIZE + sizeof "##"];
    memset(room, '#', sizeof room);
    ph_format_unsigned(room + 1, value)[2] = '\0';
    assert_int_equal(room[0], '#');
    assert_string_equal(room + 1, expected);
}

TEST(a_number_of_any_length_is_written_with_nothing_around_it)
{
    for (uint64_t value = 0; value <= 10000; value++)
        assert_formats(value);
    for (uint64_t power = 1, digits = 1; digits <= PH_NUMBER_SIZE; power *= 10, digits++) {
        assert_formats(power - 1);
        assert_formats(power);
    }
    assert_formats(UINT64_MAX);
}

TEST(printf_takes_a_line_longer_than_the_buffer)
{
    struct hosted *hosted = *state;
    AUTO_FREE char *expected = must_format("%*s|", 5 * PH_OUTPUT_ROOM, "x");
    ph_printf(hosted->host, "%*s|", 5 * PH_OUTPUT_ROOM, "x");
    assert_printed(hosted, expected);
}

TEST(hostile_names_stay_text)
{
    struct hosted *hosted = *state;
    const struct {
        ph_escaping escaping;
        const char *name;
        const char *escaped;
    } cases[] = {
        {PH_AS_JSON, "a\"\\\n</é\xff", "\"a\\\"\\\\\\u000a\\u003c/é" PH_REPLACEMENT_CHARACTER "\""},
        {PH_AS_CSV, "plain name", "plain name"},
        {PH_AS_CSV, "=1,\"2\"", "\"'=1,\"\"2\"\"\""},
        {PH_AS_MARKUP, "<a b='&'>\xef\xbf\xbf", "&#60;a b=&#39;&#38;&#39;&#62;" PH_REPLACEMENT_CHARACTER},
        {PH_AS_LINE, "a\n\033[0m", "a??[0m"},
        {PH_AS_LINE, "\xc2\x9bm \xc2\xa0", "?m \xc2\xa0"},
        {PH_AS_UTF8, "\xc0\xaf😀\xf0", PH_REPLACEMENT_CHARACTER PH_REPLACEMENT_CHARACTER "😀" PH_REPLACEMENT_CHARACTER},
    };
    for (size_t at = 0; at < LENGTH_OF(cases); at++) {
        ph_print_escaped(hosted->host, cases[at].escaping, cases[at].name);
        assert_printed(hosted, cases[at].escaped);
    }
    assert_int_equal(ph_utf8_length("\xed\xa0\x80"), 0);
}

/* What stands for one ASCII character, by the rules at ph_escaping. The caller frees it. */
static char *plainly_escaped(ph_escaping escaping, int character)
{
    const bool is_control = character < ' ' || character == 0x7f;
    if (escaping == PH_AS_LINE && is_control)
        return must_copy("?");
    if (escaping == PH_AS_JSON && (is_control || character == '<'))
        return must_format("\\u%04x", character);
    if (escaping == PH_AS_JSON && strchr("\"\\", character))
        return must_format("\\%c", character);
    if (escaping == PH_AS_CSV && character == '"')
        return must_copy("\"\"");
    if (escaping == PH_AS_MARKUP && is_control)
        return must_copy(PH_REPLACEMENT_CHARACTER);
    return must_format(escaping == PH_AS_MARKUP && strchr("<>&\"'", character) ? "&#%d;" : "%c", character);
}

TEST(each_byte_is_escaped_wherever_it_stands_among_plain_text)
{
    struct hosted *hosted = *state;
    const char *const around[][2] = {{"", ""}, {"", "end"}, {"start", ""}, {"é", "😀"}};
    for (ph_escaping escaping = PH_AS_UTF8; escaping <= PH_AS_MARKUP; escaping++) {
        for (int byte = 1; byte <= UINT8_MAX; byte++) {
            AUTO_FREE char *middle =
                byte < 0x80 ? plainly_escaped(escaping, byte) : must_copy(PH_REPLACEMENT_CHARACTER);
            const bool is_csv = escaping == PH_AS_CSV;
            const char *quote = escaping == PH_AS_JSON || (is_csv && strchr("\",\r\n", byte)) ? "\"" : "";
            for (size_t at = 0; at < LENGTH_OF(around); at++) {
                const char *lead = is_csv && !*around[at][0] && strchr("=+-@\t\r", byte) ? "'" : "";
                AUTO_FREE char *name = must_format("%s%c%s", around[at][0], byte, around[at][1]);
                AUTO_FREE char *expected =
                    must_format("%s%s%s%s%s%s", quote, lead, around[at][0], middle, around[at][1], quote);
                ph_print_escaped(hosted->host, escaping, name);
                assert_printed(hosted, expected);
            }
        }
    }
}

TEST(a_dictionary_gives_each_key_one_dense_id)
{
    ph_host *host = ((struct hosted *)*state)->host;
    ph_dictionary dictionary = {0};
    for (uint32_t at = 0; at < 20000; at++) {
        const uint64_t key[] = {at % 10000, 7};
        assert_int_equal(ph_dictionary_id(host, &dictionary, key, 9 + at % 8), at % 10000);
    }
    assert_int_equal(ph_dictionary_name_id(host, &dictionary, ""), 10000);
    assert_int_equal(*(const uint64_t *)ph_dictionary_key(&dictionary, 1234), 1234);

    ph_dictionary_clear(&dictionary);
    assert_int_equal(ph_dictionary_name_id(host, &dictionary, "new"), 0);
    assert_int_equal(ph_dictionary_name_id(host, &dictionary, ""), 1);
    assert_string_equal(ph_dictionary_name(&dictionary, 0), "new");
}

TEST(sums_are_ranked_by_size_and_then_by_id_or_name)
{
    struct hosted *hosted = *state;
    ph_counts counts = {0};
    ph_counts_add(hosted->host, &counts, 900, 2);
    ph_counts_add(hosted->host, &counts, 5, 2);
    ph_counts_add(hosted->host, &counts, 40, 3);
    PH_EACH_LARGEST_FIRST(hosted->host, row, &counts)
        ph_printf(hosted->host, "%u:%u ", row->id, (unsigned)row->count);
    assert_printed(hosted, "40:3 5:2 900:2 ");

    ph_totals totals = {0};
    ph_totals_add(hosted->host, &totals, "b", 1);
    ph_totals_add(hosted->host, &totals, "a", 1);
    ph_totals_add(hosted->host, &totals, "c", 2);
    for (const ph_total *row = ph_totals_ranked(hosted->host, &totals); row->name; row++)
        ph_print(hosted->host, row->name);
    assert_printed(hosted, "cab");
}

TEST(a_text_can_take_a_part_of_itself_and_a_table_forgets_dropped_rows)
{
    ph_host *host = ((struct hosted *)*state)->host;
    ph_text text = {0};
    ph_text_add(host, &text, "ab");
    for (int round = 0; round < 18; round++)
        ph_text_write(host, &text, text.bytes, text.length);
    assert_int_equal(strspn(ph_text_string(host, &text), "ab"), 2 << 18);

    ph_counts counts = {0};
    ph_counts_add(host, &counts, 3, 7);
    counts.count = 0;
    assert_int_equal(*PH_ROW(host, &counts, 100) + counts.rows[3], 0);
}

TEST(totals_survive_a_save_and_every_cut_is_noticed)
{
    struct hosted *hosted = *state;
    ph_totals saved = {0};
    ph_totals_add(hosted->host, &saved, "large", UINT64_MAX - 1);
    ph_totals_add(hosted->host, &saved, "", 128);
    ph_save_totals(hosted->host, &saved);
    const struct bytes bytes = output_bytes(hosted->output);
    for (size_t size = 0; size <= bytes.size; size++) {
        ph_totals merged = {0};
        ph_totals_add(hosted->host, &merged, "large", 1);
        ph_reader reader = ph_reader_of(bytes.data, size);
        ph_read_totals(hosted->host, &reader, &merged);
        assert_int_equal(ph_reader_finish(hosted->host, &reader), size == bytes.size ? PH_CONTINUE : PH_ERROR);
        assert_true(size < bytes.size || (merged.sums.rows[0] == UINT64_MAX && merged.sums.rows[1] == 128));
    }
}

#define HOSTED(name) cmocka_unit_test_setup_teardown(name, start_host, stop_host)
RUN_TESTS(HOSTED(numbers_print_as_printf_prints_them),
          cmocka_unit_test(a_number_of_any_length_is_written_with_nothing_around_it),
          HOSTED(each_byte_is_escaped_wherever_it_stands_among_plain_text),
          HOSTED(printf_takes_a_line_longer_than_the_buffer), HOSTED(hostile_names_stay_text),
          HOSTED(a_text_can_take_a_part_of_itself_and_a_table_forgets_dropped_rows),
          HOSTED(a_dictionary_gives_each_key_one_dense_id), HOSTED(sums_are_ranked_by_size_and_then_by_id_or_name),
          HOSTED(totals_survive_a_save_and_every_cut_is_noticed))
