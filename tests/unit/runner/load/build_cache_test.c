#include "unit.h"

#include "load/build_cache.h"

static void assert_prerequisites(const char *makefile, const char *expected)
{
    AUTO_WORDS word_list paths = {0};
    read_prerequisites(makefile, &paths);
    AUTO_FREE char *line = words_joined(&paths);
    assert_string_equal(line, expected);
}

TEST(a_rule_gives_its_paths_without_their_escapes)
{
    assert_prerequisites("plugin: a.c my\\ b.h \\\n /c\\#$$.h\\\n d.h\n", "a.c 'my b.h' '/c#$.h' d.h");
}

TEST(only_the_first_rule_counts)
{
    assert_prerequisites("/my:\\ cache/x.d: x.rs y.rs\n\nlibx.so: z.rs\n", "x.rs y.rs");
}

TEST(a_rule_that_is_cut_short_is_read_as_far_as_it_goes)
{
    assert_prerequisites("", "");
    assert_prerequisites("plugin: ", "");
    assert_prerequisites("plugin: a\\", "'a\\'");
}

RUN_TESTS(cmocka_unit_test(a_rule_gives_its_paths_without_their_escapes), cmocka_unit_test(only_the_first_rule_counts),
          cmocka_unit_test(a_rule_that_is_cut_short_is_read_as_far_as_it_goes))
