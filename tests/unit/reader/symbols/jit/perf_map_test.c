#include "symbols/jit/perf_map.h"

#include "unit.h"

static void read_map(struct perf_map *map, const char *text)
{
    perf_map_add(map, (struct bytes){(const uint8_t *)text, strlen(text)});
}

static const char *name_at(struct perf_map *map, uint64_t address)
{
    struct symbol_match match;
    return perf_map_find(map, address, &match) ? match.name : "none";
}

TEST(reads_lines_as_runtimes_write_them)
{
    struct perf_map map = {0};
    read_map(&map, "\xef\xbb\xbf"
                   "0x00000000000010A0 0x0000000000000010 int a.B.c(int, long)\r\n\nnonsense\n"
                   "2000\t8  JS:*f /a b.js:1  \n10000000000003000 8 too long\n4000 8\n5000 0 empty\n6000 8 f");
    assert_string_equal(name_at(&map, 0x10af), "int a.B.c(int, long)");
    assert_string_equal(name_at(&map, 0x10b0), "none");
    assert_string_equal(name_at(&map, 0x2000), "JS:*f /a b.js:1");
    for (uint64_t address = 0x3000; address <= 0x5000; address += 0x1000)
        assert_string_equal(name_at(&map, address), "none");
    assert_string_equal(name_at(&map, 0x6000), "f");
    perf_map_free(&map);
}

TEST(a_later_line_hides_an_earlier_one_whose_name_lasts)
{
    struct perf_map map = {0};
    read_map(&map, "1000 8 old\n2000 8 kept\n3000 8 hal");
    const char *before = name_at(&map, 0x1000);
    read_map(&map, "3000 8 half\n1000 8 new\n");
    assert_string_equal(before, "old");
    assert_string_equal(name_at(&map, 0x1000), "new");
    assert_string_equal(name_at(&map, 0x2000), "kept");
    assert_string_equal(name_at(&map, 0x3000), "half");
    perf_map_free(&map);
}

TEST(dropping_hidden_lines_changes_no_answer)
{
    enum { PLACES = 64 };
    uint64_t seed = 1;
    struct perf_map whole = {0};
    struct perf_map trimmed = {0};
    for (int line = 0; line < 2000; line++) {
        AUTO_FREE char *text =
            must_format("%x %x f%d\n", (int)random_below(&seed, PLACES), 1 + (int)random_below(&seed, 9), line);
        read_map(&whole, text);
        read_map(&trimmed, text);
        if (line % 37 == 0)
            perf_map_drop_hidden(&trimmed);
        for (uint64_t address = 0; address < PLACES; address++)
            assert_string_equal(name_at(&trimmed, address), name_at(&whole, address));
    }
    assert_true(trimmed.lines.count < 3 * PLACES);
    perf_map_free(&whole);
    perf_map_free(&trimmed);
}

RUN_TESTS(cmocka_unit_test(dropping_hidden_lines_changes_no_answer),
          cmocka_unit_test(reads_lines_as_runtimes_write_them),
          cmocka_unit_test(a_later_line_hides_an_earlier_one_whose_name_lasts))
