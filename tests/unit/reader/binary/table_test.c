#include "binary/table.h"

#include <elf.h>

#include "unit.h"

#define SYMBOL(at, size, label, ...) \
    ((struct symbol){.start = (at), .length = (size), .linkage_name = (label), __VA_ARGS__})
#define TABLE(...) table_of((struct symbol[]){__VA_ARGS__}, LENGTH_OF(((struct symbol[]){__VA_ARGS__})))

static struct table *table_of(const struct symbol *symbols, size_t count)
{
    struct table *table = table_new(true);
    for (size_t at = 0; at < count; at++)
        table_add(table, symbols[at]);
    table_end_batch(table);
    table_finish(table);
    return table;
}

static const char *name_at(struct table *table, uint64_t address)
{
    struct symbol_match match;
    return table_find(table, address, &match) ? match.name : "none";
}

static void assert_chooses(struct table *table, const char *name)
{
    assert_string_equal(name_at(table, 16), name);
    table_free(table);
}

TEST(prefers_among_aliases_what_perf_prefers)
{
    assert_chooses(TABLE(SYMBOL(16, 0, "sizeless", .binding = STB_GLOBAL), SYMBOL(16, 4, "a", .binding = STB_WEAK)),
                   "a");
    assert_chooses(TABLE(SYMBOL(16, 4, "weak", .binding = STB_WEAK), SYMBOL(16, 4, "a")), "a");
    assert_chooses(TABLE(SYMBOL(16, 4, "local"), SYMBOL(16, 4, "__a", .binding = STB_GLOBAL)), "__a");
    assert_chooses(TABLE(SYMBOL(16, 4, "__longer"), SYMBOL(16, 4, "_a")), "_a");
    assert_chooses(TABLE(SYMBOL(16, 4, "a"), SYMBOL(16, 4, "longer")), "longer");
    assert_chooses(TABLE(SYMBOL(16, 4, "b"), SYMBOL(16, 4, "a")), "b");
    assert_chooses(TABLE(SYMBOL(16, 4, "SyS_read"), SYMBOL(16, 4, "sys_read")), "sys_read");
}

TEST(compares_aliases_by_their_demangled_names)
{
    assert_chooses(TABLE(SYMBOL(16, 4, "abc"), SYMBOL(16, 4, "_ZN1a1bEv")), "a::b");
}

TEST(a_symbol_without_a_size_ends_at_the_next_or_with_its_section)
{
    struct table *table =
        TABLE(SYMBOL(100, 0, "_init", .room = 20), SYMBOL(200, 0, "label", .room = 900), SYMBOL(300, 10, "last"));
    assert_string_equal(name_at(table, 119), "_init");
    assert_string_equal(name_at(table, 120), "none");
    assert_string_equal(name_at(table, 299), "label");
    table_free(table);
}

TEST(the_innermost_function_wins_but_not_a_label_inside_one)
{
    struct table *table =
        TABLE(SYMBOL(120, 10, "inner"), SYMBOL(100, 100, "outer"), SYMBOL(150, 0, "label", .room = 900));
    assert_string_equal(name_at(table, 125), "inner");
    assert_string_equal(name_at(table, 135), "outer");
    assert_string_equal(name_at(table, 160), "outer");
    table_free(table);
}

TEST(a_symbol_at_the_top_of_memory_does_not_wrap_round)
{
    struct table *table = TABLE(SYMBOL(UINT64_MAX - 1, 100, "top"));
    assert_string_equal(name_at(table, UINT64_MAX), "top");
    assert_string_equal(name_at(table, 5), "none");
    table_free(table);
}

RUN_TESTS(cmocka_unit_test(prefers_among_aliases_what_perf_prefers),
          cmocka_unit_test(compares_aliases_by_their_demangled_names),
          cmocka_unit_test(a_symbol_without_a_size_ends_at_the_next_or_with_its_section),
          cmocka_unit_test(the_innermost_function_wins_but_not_a_label_inside_one),
          cmocka_unit_test(a_symbol_at_the_top_of_memory_does_not_wrap_round))
